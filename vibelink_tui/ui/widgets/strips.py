"""A pane's lines, and our own text, as the strips that Textual draws."""

from functools import lru_cache

from rich.color import Color
from rich.console import Console
from rich.segment import Segment
from rich.style import Style as RichStyle
from rich.text import Text
from textual.strip import Strip

from vibelink_tui.terminal import Line, Style

_CONSOLE = Console(color_system="truecolor", markup=False, emoji=False, highlight=False)


def strip_of(line: Line) -> Strip:
    return Strip([Segment(text, _rich_style(style)) for text, style in line.runs()])


def strip_of_text(text: Text, width: int) -> Strip:
    """One line, cut or padded to `width`."""
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    base = _CONSOLE.get_style(text.style)
    segments = Segment.apply_style(text.render(_CONSOLE), base)
    return Strip([Segment(part.text, part.style or RichStyle()) for part in segments], width)


def wrap(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_CONSOLE, max(1, width)))


@lru_cache(maxsize=4096)
def _rich_style(style: Style) -> RichStyle:
    return RichStyle(
        color=_rich_colour(style.fg),
        bgcolor=_rich_colour(style.bg),
        bold=style.bold,
        dim=style.dim,
        italic=style.italic,
        underline=bool(style.underline),
        blink=style.blink,
        reverse=style.reverse,
        conceal=style.hidden,
        strike=style.strike,
    )


def _rich_colour(colour: int | tuple[int, int, int] | None) -> Color | None:
    if colour is None:
        return None
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.from_rgb(*colour)
