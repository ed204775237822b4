"""The search for a turn's answer: a field, then a transcript, and never an earlier turn's."""

import asyncio
import math
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapter, AnswerSource
from vibelink_tui.adapters.evidence import Meaning
from vibelink_tui.agents import transcripts
from vibelink_tui.agents.reports import Report
from vibelink_tui.agents.transcripts import LastTurn

RETRY_SECONDS = 0.05
NO_ANSWER = "(No answer text: the agent finished this turn, but did not report what it said.)"
NO_REASON = "The turn failed, and the agent gave no reason."
REMEMBERED_LENGTH = 4096
MAX_REJOINED_LENGTH = 1_000_000

_JOINER = "\u200d"


@dataclass(frozen=True, slots=True)
class Answer:
    """What a search found, with enough of its origin to know it again in the next turn."""

    text: str = ""
    failed: bool = False
    prompt: str = ""
    turn: str = ""
    transcript: Path | None = None
    transcript_size: int = 0
    seen_before: bool = False  # the transcript still ends with the previous turn
    delegated: bool = False  # the transcript says that a subagent is at work

    def remembered(self) -> "Answer":
        return replace(self, text=_gist(self.text), prompt=_gist(self.prompt))

    @property
    def shown(self) -> str:
        return self.text or (NO_REASON if self.failed else NO_ANSWER)


@dataclass(frozen=True, slots=True)
class Search:
    report: Report
    adapters: Iterable[Adapter]
    env: Mapping[str, str]
    cwd: str
    prompt: str
    previous: Answer | None
    as_of: float = math.inf  # by the time a spooled report is read, later turns may have begun
    asked_at: float = 0.0  # Unix time, if a hook told of the prompt

    async def run(self, seconds: float) -> Answer:
        """Look until there is text or time is up: hooks can run before a transcript is flushed."""
        deadline = time.monotonic() + seconds
        while True:
            answer, final = await asyncio.to_thread(self._look)
            if final or time.monotonic() + RETRY_SECONDS > deadline:
                return answer
            await asyncio.sleep(RETRY_SECONDS)

    def _look(self) -> tuple[Answer, bool]:
        """The best answer so far, and whether waiting could not improve on it."""
        report, order = self.report, self.report.rules.answer_order
        failed = report.meaning is Meaning.FAILED
        field = report.answer if AnswerSource.FIELD in order else ""
        path = self._named_transcript()
        if AnswerSource.TRANSCRIPT not in order:  # it is still wanted for its tokens
            path = next(iter(self._candidates(path)), None)
        answer = Answer(
            report.error if failed else field,
            failed,
            self.prompt,
            report.turn or "",
            path,
            (path and transcripts.size_of(path)) or 0,
        )
        field_is_sound = failed or order[:1] == (AnswerSource.FIELD,) or self._is_ours(field)
        if (answer.text and field_is_sound) or AnswerSource.TRANSCRIPT not in order:
            return answer, True
        answer = replace(answer, text=answer.text.strip())
        expected = path is not None and not answer.text and self._may_yet_appear(path)
        for candidate in self._candidates(path):
            if turn := transcripts.read_last_turn(candidate, report.adapter, self.as_of):
                expected = True
                answer = self._with_turn(answer, candidate, turn)
                if (turn.answer or turn.error or turn.delegated) and not answer.seen_before:
                    return answer, True
        return answer, failed or not expected

    def _with_turn(self, answer: Answer, path: Path, turn: LastTurn) -> Answer:
        if self._is_earlier(path, turn):
            return replace(answer, seen_before=True, turn=answer.turn or turn.id)
        text = turn.error or ("" if answer.failed else _rejoin(turn.answer, answer.text))
        return Answer(
            text or answer.text,
            answer.failed or bool(turn.error),
            answer.prompt or turn.prompt,
            answer.turn or turn.id,
            path,
            transcripts.size_of(path) or 0,
            delegated=turn.delegated,
        )

    def _is_earlier(self, path: Path, turn: LastTurn) -> bool:
        """Whether the transcript has yet to catch up. Text alone never tells: turns may agree."""
        if not (turn.answer or turn.error) or (turn.id and turn.id == self.report.turn):
            return False
        asked, written = self.prompt.strip(), turn.prompt.strip()
        other_prompt = bool(asked and written) and asked not in written
        ended_before = 0 < turn.answered_at < self.asked_at
        if other_prompt and (ended_before or transcripts.unchanged_since(path, self.asked_at)):
            return True
        if (before := self.previous) is None:
            return False
        same_text = _gist(turn.answer or turn.error) == before.text
        if path == before.transcript and same_text and turn.answer_end <= before.transcript_size:
            return True
        if turn.id and turn.id == before.turn and path == before.transcript:
            return True
        return other_prompt and (same_text or _gist(written) == before.prompt)

    def _named_transcript(self) -> Path | None:
        named = self.report.payload.text("transcript_path")
        if named.startswith("~/") and "HOME" in self.env:
            named = self.env["HOME"] + named[1:]
        return Path(self.cwd, named) if named and "\0" not in named else None

    def _candidates(self, named: Path | None) -> Iterable[Path]:
        if named:
            yield named
        if conversation := self.report.conversation:
            adapters = [self.report.adapter] if self.report.adapter else self.adapters
            found = transcripts.find(conversation, adapters, self.env)
            if found and found != named:
                yield found

    def _is_ours(self, field: str) -> bool:
        """No agent garbles the field that only our own plugins and users' hooks write."""
        return field == self.report.payload.fields.get("vibelinkFinalResponse")

    @staticmethod
    def _may_yet_appear(path: Path) -> bool:
        try:
            return not path.exists() and path.parent.is_dir()
        except OSError:
            return False


def _gist(text: str) -> str:
    return text.strip()[:REMEMBERED_LENGTH]


def _rejoin(text: str, garbled: str) -> str:
    """Put back the zero-width joiners that Gemini strips from its transcript but not its field."""
    if not text or _JOINER not in garbled or len(garbled) > MAX_REJOINED_LENGTH:
        return text
    start = garbled.replace(_JOINER, "").find(text)
    if start < 0:
        return text
    offsets = [found.start() for found in re.finditer(f"[^{_JOINER}]", garbled)]
    return garbled[offsets[start] : offsets[start + len(text) - 1] + 1]
