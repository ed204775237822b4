"""An answer as pieces.

markdown-it needs about a second for a megabyte, so it is given one window of the text at a time.
The last block in a window may be cut short, and is parsed again at the start of the next. A block
that fills a whole window cannot be. It is shown as far as it goes, and the next window begins with
the lines that reopen it: a code block's fence, or a table's header.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.text import Text

from vibelink_tui.ui.document import highlight
from vibelink_tui.ui.document.inline import PRESET, inline_text
from vibelink_tui.ui.document.pieces import (
    BLANK,
    FINE_PIECES,
    Piece,
    Target,
    end_of_slice,
    hang,
    note,
    shown,
    slices,
    wrap,
)
from vibelink_tui.ui.document.tables import MarkdownTable, whole_cells

WINDOW_CHARACTERS = 6000
MAX_WINDOW_CELLS = 10_000

Draw = Callable[[int], list[Text]]

# Inline markup waits until a piece is drawn. A link definition would hide "[ERROR]: failed".
_BLOCKS = MarkdownIt(PRESET).disable(["inline", "reference"])
_BLOCKS_BUT_TABLES = MarkdownIt(PRESET).disable(["inline", "reference", "table"])
_LEAVES = {"paragraph_open", "heading_open", "fence", "code_block", "table_open", "hr"}
_HEADINGS = {"h1": "bold underline blue", "h2": "bold blue"}
_QUOTE_BAR = "▎ "
_PLAIN_NOTE = "! The answer is too long to lay out. The rest is shown as it was written."


@dataclass(frozen=True, slots=True)
class _Window:
    tokens: list[Token]
    lines: list[str]
    start: int  # where in the whole answer its own text begins
    first_line: int  # the number, in the whole answer, of `lines[0]`
    continues: bool  # whether its first block began in the window before
    after_blank: bool  # whether the line before it is blank


async def markdown_pieces(text: str) -> AsyncIterator[Piece]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    builder = _Builder()
    count = 0
    for window in _windows(text):
        if count > FINE_PIECES:
            for piece in _plain_pieces(text, window.start):
                yield piece
            return
        async for piece in builder.pieces(window):
            count += 1
            yield piece
        await asyncio.sleep(0)  # a window of bare quote marks, say, gives no piece to pause at
    if not count:
        yield note(text[:WINDOW_CHARACTERS].strip() or "(empty)")


def _plain_pieces(text: str, start: int) -> Iterator[Piece]:
    yield from (BLANK, note(_PLAIN_NOTE, "bold"), BLANK)
    line = text.count("\n", 0, start) + 1
    for part in slices(text[start:]):
        yield replace(note(part.removesuffix("\n"), ""), target=Target(line, [part]))
        line += part.count("\n")


def _windows(text: str) -> Iterator[_Window]:
    start, line, reopening, continues = 0, 1, "", False
    while start < len(text):
        end = end_of_slice(text, start, WINDOW_CHARACTERS)
        source = reopening + text[start:end]
        lines = source.split("\n")
        # Short rows are filled up with empty cells, so a small text can be an enormous table.
        cells = len(lines) * max(each.count("|") for each in lines)
        parser = _BLOCKS if cells <= MAX_WINDOW_CELLS else _BLOCKS_BUT_TABLES
        tokens = parser.parse(source)
        cut = _last_fresh_start(tokens) if end < len(text) else None
        if cut is not None:
            end -= len("\n".join(lines[_span(tokens[cut]).start :]))
        after_blank = text.endswith("\n\n", 0, start)
        first_line = line - reopening.count("\n")
        yield _Window(tokens[:cut], lines, start, first_line, continues, after_blank)
        unfinished = _reopening(tokens, lines) if cut is None else None
        reopening, continues = unfinished or "", unfinished is not None
        line += text.count("\n", start, end)
        start = end


def _span(token: Token) -> slice:
    first, last = token.map or (0, 0)
    return slice(first, last)


def _last_fresh_start(tokens: list[Token]) -> int | None:
    """The last outermost block or list item, unless the window starts with it."""
    for index in reversed(range(len(tokens))):
        token = tokens[index]
        outermost = token.level == (1 if token.type == "list_item_open" else 0)
        if outermost and _span(token).start:
            return index
    return None


def _reopening(tokens: list[Token], lines: list[str]) -> str | None:
    """The lines that reopen the window's last block, or None if that block is finished."""
    leaf = next((token for token in reversed(tokens) if token.type in _LEAVES), None)
    if leaf is None or (span := _span(leaf)).stop < len(lines) - (not lines[-1]):
        return None
    if leaf.type == "table_open":
        return "".join(line.lstrip() + "\n" for line in lines[span][:2])
    if leaf.type == "fence" and leaf.content.count("\n") >= len(lines) - span.start - 2:
        # Within a list, stand-in markers put the fence back at the depth of its lines.
        depth = lines[span.start].index(leaf.markup)
        markers = (
            " " * depth if depth < 2 else "1. " * (depth % 2) + "- " * (depth // 2 - depth % 2)
        )
        return f"{markers}{leaf.markup}{leaf.info}\n"
    return "" if lines[-1] else None


class _Builder:
    """Turns block tokens into pieces, each with the bullets and bars of the blocks around it."""

    def __init__(self) -> None:
        self._margins: list[tuple[str, str]] = []  # per container: before its first row, and after
        self._target: Target | None = None
        self._table: MarkdownTable | None = None

    async def pieces(self, window: _Window) -> AsyncIterator[Piece]:
        self._margins.clear()
        continues = window.continues
        for index, token in enumerate(window.tokens):
            if token.type == "list_item_open":
                marker = f"{token.info}{token.markup} " if token.info else "• "
                indent = " " * len(marker)
                self._margins.append((indent if continues else marker, indent))
                if window.tokens[index + 1].type == "list_item_close":
                    yield self._piece(BLANK.draw)
            elif token.type == "blockquote_open":
                self._margins.append((_QUOTE_BAR, _QUOTE_BAR))
            elif token.type in ("list_item_close", "blockquote_close"):
                self._margins.pop()
            elif token.type in _LEAVES:
                if not continues and self._target and _stands_apart(token, window):
                    yield BLANK
                async for piece in self._leaf(window, index, continues):
                    yield piece
                continues = False

    async def _leaf(self, window: _Window, index: int, continues: bool) -> AsyncIterator[Piece]:
        token = window.tokens[index]
        span = _span(token)
        if self._target is None or not continues:
            self._target = Target(window.first_line + span.start)
        lines = window.lines[span]
        if token.type in ("fence", "code_block"):
            self._target.source.append(token.content)
            highlighter = await highlight.for_language(next(iter(token.info.split()), ""))
            for code in filter(None, slices(token.content)):
                yield self._piece(partial(_draw_code, highlighter, code))
            return
        if token.type == "table_open" and continues:
            del lines[:2]
        self._target.source.append("\n".join(lines) + "\n" * (span.stop < len(window.lines)))
        if token.type == "table_open":
            for draw in self._table_rows(window, index, continues):
                yield self._piece(draw)
        elif token.type == "hr":
            yield self._piece(lambda width: [Text("─" * width, "dim")])
        else:
            source = window.tokens[index + 1].content
            heading = token.type == "heading_open"
            style = _HEADINGS.get(token.tag, "bold") if heading else ""
            yield self._piece(partial(_draw_prose, source, style), "" if heading else None)

    def _table_rows(self, window: _Window, index: int, continues: bool) -> list[Draw]:
        rows: list[list[str]] = []
        alignments, line = [], ""
        for token in window.tokens[index:]:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
                line = window.lines[_span(token).start]
            elif token.type == "tr_close" and len(rows) > 1:
                rows[-1] = whole_cells(line, rows[-1])
            elif token.type == "th_open":
                alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
            elif token.type == "inline":
                rows[-1].append(token.content)
        draws: list[Draw] = []
        if self._table is None or not continues:
            self._table = MarkdownTable(rows[0], alignments)
            draws.append(self._table.draw_header)
        for cells in rows[1:]:
            self._table.measure(cells)
            draws.append(partial(self._table.draw_row, cells))
        return draws

    def _piece(self, draw: Draw, landmark: str | None = None) -> Piece:
        if self._margins:
            first, rest = map("".join, zip(*self._margins, strict=True))
            self._margins = [(margin, margin) for _, margin in self._margins]
            draw = partial(_draw_indented, draw, first, rest)
        return Piece(draw, self._target, landmark)


def _stands_apart(leaf: Token, window: _Window) -> bool:
    """Whether a blank row goes above a block. Tight lists stay tight."""
    if leaf.level == 0:
        return True
    start = _span(leaf).start
    return not window.lines[start - 1].strip("> ") if start else window.after_blank


def _draw_prose(source: str, style: str, width: int) -> list[Text]:
    text = inline_text(source)
    text.stylize_before(style)
    return wrap(text, width)


def _draw_indented(draw: Draw, first: str, rest: str, width: int) -> list[Text]:
    room = max(1, min(len(first), width // 2))
    return hang(draw(width - room), Text(first[-room:], "dim"), Text(rest[-room:], "dim"))


def _draw_code(highlighter: highlight.Highlighter, code: str, width: int) -> list[Text]:
    rows = []
    for line in highlighter.lines(shown(code.removesuffix("\n"))):
        rows += hang(wrap(line, width - 2), Text("│ ", "dim"), Text("┆ ", "dim"))
    return rows
