"""The backgrounds of changed lines and words, mixed from the terminal's own background."""

from dataclasses import dataclass

from rich.color import Color
from rich.style import Style

from vibelink_tui.terminal.colours import Colours
from vibelink_tui.terminal.style import Rgb

_GREEN, _RED = (46, 190, 80), (248, 70, 70)
_SHARES = {True: (0.17, 0.40), False: (0.14, 0.38)}  # of a line and of a word, by darkness


@dataclass(frozen=True, slots=True)
class Tint:
    sign: str
    gutter: Style
    line: Style
    word: Style


@dataclass(frozen=True, slots=True)
class Tints:
    removed: Tint
    added: Tint

    @classmethod
    def on(cls, colours: Colours, *, dark: bool) -> "Tints":
        known = colours.background if colours.dark == dark else None
        ground = known or ((24, 24, 24) if dark else (255, 255, 255))

        def tint(sign: str, name: str, ink: Rgb) -> Tint:
            line, word = (Style(bgcolor=_mixed(ground, ink, share)) for share in _SHARES[dark])
            # Bold too, for a terminal with too few colours to tell the two backgrounds apart.
            return Tint(sign, line + Style(color=name), line, word + Style(bold=True, dim=False))

        return cls(tint("-", "red", _RED), tint("+", "green", _GREEN))


CONTEXT = Tint(" ", Style(dim=True), Style(), Style())


def _mixed(ground: Rgb, ink: Rgb, share: float) -> Color:
    return Color.from_rgb(*(round(a + (b - a) * share) for a, b in zip(ground, ink, strict=True)))
