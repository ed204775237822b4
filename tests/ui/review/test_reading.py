"""Answers as rows of text, and moving about in them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.text import Text

from vibelink_tui.terminal import Terminal
from vibelink_tui.ui.document import markdown
from vibelink_tui.ui.document.markdown import markdown_pieces
from vibelink_tui.ui.document.viewport import Viewport
from vibelink_tui.ui.review.live import live_rows

MEGABYTE = 2**20


async def pieces_of(text):
    return [piece async for piece in markdown_pieces(text)]


def drawn(pieces, width=40):
    return [row.plain.rstrip() for piece in pieces for row in piece.draw(width)]


def targets(pieces):
    return list(dict.fromkeys(piece.target for piece in pieces if piece.target))


async def test_markdown_is_laid_out():
    source = """\
# Title
Some **bold** `code`
and a [link](https://example.org/a).

1. one
   - nested
   -
2. two

> quoted

```python
x = 1
```
| 이름 | n |
|---|--:|
| 토큰 값 | 10 |
"""
    assert drawn(await pieces_of(source)) == [
        *["Title", "", "Some bold code", "and a link (https://example.org/a).", ""],
        *["1. one", "   • nested", "   •", "2. two", "", "▎ quoted", "", "│ x = 1", ""],
        *["이름    │  n", "────────┼───", "토큰 값 │ 10"],
    ]


@pytest.mark.parametrize(
    "text", ["[bold]a[/]", "Vec<T> <b>x</b>", "pkg/__init__.py", "[ERROR]: failed", "2*3*4 2**3**4"]
)
async def test_markup_of_other_kinds_shows_as_text(text):
    assert drawn(await pieces_of(f"{text}\n\nEnd")) == [text, "", "End"]


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| `int | None` | z |", ["int | None", "z"]),
        ("| x | y | z |", ["x", "y | z"]),
        ("| `x \\| y` | z |", ["x | y", "z"]),
    ],
)
async def test_a_bar_in_a_table_cell_loses_no_text(row, cells):
    shown = drawn(await pieces_of(f"| a | b |\n|-|-|\n{row}"))[-1]
    assert [cell.strip() for cell in shown.split("│")] == cells


@pytest.mark.parametrize(
    "frame", ["{}", "```\n{}", "`{}`", "|{}|\n|-|", "![{}]](a)", "&#27; [a](%1b) {}"]
)
async def test_escape_sequences_never_reach_the_terminal(frame):
    shown = "".join(drawn(await pieces_of(frame.format("\x1b[2J\x9b"))))
    assert "␛[2J" in shown
    assert shown.isprintable()


async def test_code_is_highlighted_from_the_ansi_palette():
    (piece,) = await pieces_of("```python\nreturn 'x'\n```")
    (row,) = piece.draw(40)
    colours = {row.plain[start:end]: str(style) for start, end, style in row.spans}
    assert (colours["return"], colours["x"]) == ("magenta", "cyan")


async def test_a_table_with_too_many_columns_keeps_every_cell():
    cells = [f"value-{number}" for number in range(12)]
    source = f"|{'|'.join('abcdefghijkl')}|\n{'|-' * 12}|\n|{'|'.join(cells)}|"
    assert drawn(await pieces_of(source))[-2:] == ["k: value-10", "l: value-11"]


DOCUMENT = (
    "Intro\n\n```py\n{code}```\n\n1. item\n\n   ```\n{nested}   ```\n2. next\n\n"
    "| a | b |\n|---|---|\n{rows}\n{items}\nEnd\n"
).format(
    code="".join(f"x{n} = {n}\n\n# not a heading\n" for n in range(30)),
    nested="".join(f"   - line {n}\n" for n in range(30)),
    rows="".join(f"| {n} | row |\n" for n in range(40)),
    items="".join(f"- item {n}\n" for n in range(40)),
)


async def test_windows_leave_no_seams(monkeypatch):
    whole = await pieces_of(DOCUMENT)
    for size in range(45, 140, 2):
        monkeypatch.setattr(markdown, "WINDOW_CHARACTERS", size)
        windowed = await pieces_of(DOCUMENT)
        assert drawn(windowed) == drawn(whole), size
        blocks = [[(each.line, each.text) for each in targets(one)] for one in (windowed, whole)]
        assert blocks[0] == blocks[1], size


@pytest.mark.parametrize(
    ("opening", "unit"),
    [
        ("", "word "),
        ("", "x"),
        ("```js\n", "let a = 1;\n"),
        ("```\n", "y"),
        ("a|b\n-|-\n", "1|2\n"),
    ],
    ids=["line", "word", "code", "code line", "table"],
)
async def test_one_huge_block_is_many_small_pieces_and_copies_whole(opening, unit):
    body = unit * (MEGABYTE // 16 // len(unit))
    pieces = await pieces_of(opening + body)
    (target,) = targets(pieces)
    assert target.text.strip() == (body if "```" in opening else opening + body).strip()
    assert max(len(piece.draw(80)) for piece in pieces[:3] + pieces[-3:]) < 300
    assert len(target.place.quote) < 1000


async def test_an_answer_of_too_many_blocks_goes_on_as_plain_text(monkeypatch):
    monkeypatch.setattr(markdown, "FINE_PIECES", 100)
    pieces = await pieces_of("".join(f"*{number}*\n\n" for number in range(5000)))
    rows = [row for row in drawn(pieces, 100) if row and "as it was written" not in row]
    assert [row.strip("*") for row in rows] == [str(number) for number in range(5000)]
    assert (rows[0], rows[-1]) == ("0", "*4999*")
    assert len(pieces) < 400
    last = targets(pieces)[-1]
    assert last.text.startswith(f"*{(last.line - 1) // 2}*")


def test_a_live_pane_is_folded_between_words_and_wide_characters():
    terminal = Terminal(40, 5)
    terminal.feed(f"rm -r dist build\r\nx가나다라마바사\r\n{'yes':<35}esc".encode())
    cells = [(row.cells.start, row.cells.stop) for row in live_rows(terminal, 12)]
    assert cells == [(0, 11), (11, 16), (0, 11), (11, 15), (0, 4), (28, 39)]


FRAGMENTS = [
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "> ",
    "```",
    "|",
    "|-|\n",
    "#",
    "    ",
    "*",
    "__",
    "한 ",
    "a",
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60), st.integers(4, 40))
async def test_any_text_draws_within_its_width(fragments, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markdown, "WINDOW_CHARACTERS", window)
        pieces = await pieces_of("".join(fragments))
    for piece in pieces:
        rows = piece.draw(200)
        assert rows
        assert all(row.cell_len <= 200 and "\n" not in row.plain for row in rows)


async def viewport_of(text, height):
    viewport = Viewport(lambda target, width: [Text("note")] if target.text == "last" else [])
    viewport.pieces += await pieces_of(text)
    viewport.resize(40, height)
    return viewport


def on_screen(viewport):
    return [row.plain for _, row in viewport.visible()]


@pytest.mark.parametrize("direction", [1, -1])
async def test_stepping_skips_no_row_of_a_block_taller_than_the_screen(direction):
    code = [f"line {number}" for number in range(20)]
    viewport = await viewport_of("first\n```\n" + "\n".join(code) + "\n```\nlast", height=5)
    if direction < 0:
        viewport.go_to_end()
    seen = set(on_screen(viewport))
    for _ in range(12):
        viewport.step(direction)
        seen.update(on_screen(viewport))
    assert seen == {"first", "", "last", "note", *(f"│ {line}" for line in code)}
    assert viewport.target.text == ("last" if direction > 0 else "first")


async def test_paging_takes_the_cursor_along_and_stops_at_the_ends():
    viewport = await viewport_of("\n".join(f"- {number}" for number in range(30)), height=10)
    viewport.page(1)
    assert (on_screen(viewport)[0], viewport.target.text) == ("• 8", "- 8")
    viewport.page(9)
    assert (on_screen(viewport)[0], viewport.progress) == ("• 20", 100)
    viewport.page(-9)
    assert (on_screen(viewport)[0], viewport.target.text) == ("• 0", "- 9")
