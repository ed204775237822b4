"""Finds an agent's transcript and reads its last turn. All of it blocks: call it in a thread."""

import itertools
import json
import math
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.agents.payload import dig
from vibelink_tui.agents.transcript_rows import (
    Row,
    TranscriptEntry,
    TranscriptStep,
    entry_of,
    time_of,
)

BLOCK_BYTES = 256 * 1024
MAX_ROW_BYTES = 17 * 1024 * 1024  # room for an answer as large as a payload
# Reading stops here once there is an answer: what lies further back can only supply the prompt.
MAX_PROMPT_SEARCH_BYTES = 4 * 1024 * 1024
MAX_ROWS = 20_000
HEADER_BYTES = 4096

# Safe both in a glob and as a program's argument.
CONVERSATION_ID = re.compile(r"\w[\w.:-]{0,199}", re.ASCII)


@dataclass(frozen=True, slots=True)
class LastTurn:
    prompt: str = ""
    id: str = ""
    answer: str = ""
    error: str = ""
    answer_end: int = 0  # the offset in the file at which the answer's row ends
    answered_at: float = 0.0  # Unix time of that row, if it says
    delegated: bool = False  # it is waiting for a subagent


class _Placed(NamedTuple):
    entry: TranscriptEntry
    end: int
    time: float


@dataclass(frozen=True, slots=True)
class TurnRows:
    rows: list[Row]  # oldest first
    end: int  # the offset at which the last one ends
    has_ended: bool  # in an answer or an error


def find(conversation: str, adapters: Iterable[Adapter], env: Mapping[str, str]) -> Path | None:
    """The transcript that a conversation id names, if exactly one file does."""
    if not CONVERSATION_ID.fullmatch(conversation):
        return None
    found = set()
    for adapter in adapters:
        for template in adapter.payload.transcripts:
            pattern = template.replace("{conversation}", conversation)
            pattern = pattern.replace("{conversation8}", conversation[:8])
            for path in adapter.home(env).glob(pattern):
                if "{conversation}" in template or _header_names(path, conversation):
                    found.add(path.resolve())
    return found.pop() if len(found) == 1 else None


def size_of(path: Path) -> int | None:
    """None unless `path` is a regular file. Merely opening a FIFO or a device can have effects."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def unchanged_since(path: Path, time: float) -> bool:
    try:
        return path.stat().st_mtime < time
    except OSError:
        return False


def read_last_turn(
    path: Path, adapter: Adapter | None = None, as_of: float = math.inf
) -> LastTurn | None:
    """The last turn begun by Unix time `as_of`, or None if the transcript cannot be read."""
    if (size := size_of(path)) is None:
        return None
    try:
        return _replay(reversed(_entries_back_to_prompt(path, size, as_of, adapter)))
    except OSError:
        return None


def rows_of_last_turn(path: Path, adapter: Adapter, as_of: float, after: int) -> TurnRows | None:
    """All rows of the last turn begun by `as_of`, as far as they lie beyond the offset `after`."""
    if (size := size_of(path)) is None:
        return None
    after = after if after <= size else 0  # the file was written afresh
    found: list[tuple[Row, TranscriptEntry | None, int]] = []
    try:
        for line, end in _rows_backwards(path, size, adapter):
            if end <= after:
                break
            if not (row := _parse(line)):
                continue
            entry = entry_of(row, adapter.rows)
            if not (entry and entry.step is TranscriptStep.PROMPT):
                found.append((row, entry, end))
            elif time_of(row) > as_of:
                found.clear()
            else:
                break
    except OSError:
        return None
    last_step = next((entry.step for _, entry, _ in found if entry), None)
    return TurnRows(
        [row for row, _, _ in reversed(found)],
        found[0][2] if found else after,
        has_ended=last_step in (TranscriptStep.ANSWER, TranscriptStep.CONFIRM, TranscriptStep.FAIL),
    )


def _header_names(path: Path, conversation: str) -> bool:
    if size_of(path) is None:
        return False
    try:
        with path.open("rb") as file:
            return f'"{conversation}"'.encode() in file.readline(HEADER_BYTES)
    except OSError:
        return False


def _entries_back_to_prompt(
    path: Path, size: int, as_of: float, adapter: Adapter | None
) -> list[_Placed]:
    entries: list[_Placed] = []
    rules = adapter.rows if adapter else ()
    read, budget = 0, MAX_ROW_BYTES
    for line, end in _rows_backwards(path, size, adapter):
        if read > budget:
            break
        read += len(line) + 1
        if not (entry := entry_of(row := _parse(line), rules)):
            continue
        entries.append(_Placed(entry, end, time_of(row)))
        if entry.step is not TranscriptStep.PROMPT:
            budget = min(budget, read + MAX_PROMPT_SEARCH_BYTES)
        elif time_of(row) > as_of:
            entries.clear()
        else:
            break
    return entries


def _parse(line: bytes) -> Row:
    try:
        row = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):  # half written, as a rule
        return {}
    return row if isinstance(row, dict) else {}


def _rows_backwards(path: Path, size: int, adapter: Adapter | None) -> Iterator[tuple[bytes, int]]:
    """Each row with where it ends: its offset, or within a document its number."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        if adapter and (rows_at := adapter.payload.rows_at):
            rows = dig(_parse(os.read(descriptor, MAX_ROW_BYTES)), rows_at)
            numbered = reversed(list(enumerate(rows if isinstance(rows, list) else [], 1)))
            yield from ((json.dumps(row).encode(), number) for number, row in numbered)
        else:
            yield from itertools.islice(_lines_before(descriptor, size), MAX_ROWS)
    finally:
        os.close(descriptor)


def _lines_before(descriptor: int, size: int) -> Iterator[tuple[bytes, int]]:
    """Each line with the offset of its end, last first, as far back as any overlong one."""
    position = end = size
    pieces: list[bytes] = []
    while position > 0 and end - position <= MAX_ROW_BYTES:
        length = min(BLOCK_BYTES, position)
        position -= length
        first, *rest = os.pread(descriptor, length, position).split(b"\n")
        for piece in reversed(rest):
            line = b"".join([piece, *reversed(pieces)])
            pieces.clear()
            yield line, end
            end -= len(line) + 1
        pieces.append(first)
    if position == 0:
        yield b"".join(reversed(pieces)), end


def _replay(entries: Iterable[_Placed]) -> LastTurn:
    latest = {placed.entry.row or placed.end: placed for placed in entries}
    turn, draft, message = LastTurn(), "", ""
    for entry, end, time in latest.values():
        turn = replace(turn, delegated=entry.step is TranscriptStep.DELEGATE)
        match entry.step:
            case TranscriptStep.PROMPT:
                turn = LastTurn(entry.text, entry.turn)
            case TranscriptStep.ANSWER if entry.text.strip():
                same_message = entry.message and entry.message == message and turn.answer
                text = f"{turn.answer}\n\n{entry.text}" if same_message else entry.text
                turn, message = replace(turn, answer=text, error="", answer_end=end), entry.message
            case TranscriptStep.DRAFT:
                draft += entry.text
            case TranscriptStep.CONFIRM:
                turn, draft = replace(turn, answer=draft, answer_end=end), ""
            case TranscriptStep.DISCARD:
                turn, draft = replace(turn, answer=""), ""
            case TranscriptStep.FAIL:
                turn = replace(turn, answer="", error=entry.text, answer_end=end)
        if turn.answer_end == end:
            turn = replace(turn, answered_at=time)
    return turn
