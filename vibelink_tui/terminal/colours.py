"""The outer terminal's colours: learning them, reporting them, and fitting its depth."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from vibelink_tui.terminal.look import colour_parameters
from vibelink_tui.terminal.pen import SGR
from vibelink_tui.terminal.style import Rgb, attributes, extended_colour

_SPECIFICATION = re.compile(r"rgba?:" + "/".join([r"([0-9a-fA-F]{1,4})"] * 3))
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
_BASIC: tuple[Rgb, ...] = (
    (0, 0, 0), (205, 0, 0), (0, 205, 0), (205, 205, 0),
    (0, 0, 238), (205, 0, 205), (0, 205, 205), (229, 229, 229),
    (127, 127, 127), (255, 0, 0), (0, 255, 0), (255, 255, 0),
    (92, 92, 255), (255, 0, 255), (0, 255, 255), (255, 255, 255),
)  # fmt: skip
XTERM_PALETTE: tuple[Rgb, ...] = (
    *_BASIC,
    *((r, g, b) for r in _CUBE_LEVELS for g in _CUBE_LEVELS for b in _CUBE_LEVELS),
    *((grey, grey, grey) for grey in range(8, 248, 10)),
)


@dataclass(frozen=True, slots=True)
class ColourReport:
    """A terminal's answer to OSC 10, 11 or 12, or to OSC 4 for one palette `index`."""

    code: int
    colour: Rgb
    index: int = 0


@dataclass(frozen=True, slots=True)
class Colours:
    """What is known of the outer terminal's colours."""

    foreground: Rgb | None = None
    background: Rgb | None = None
    cursor: Rgb | None = None
    palette: Mapping[int, Rgb] = field(default_factory=dict)

    @property
    def dark(self) -> bool:
        """Whether the background is dark, which is assumed until it is known."""
        red, green, blue = self.background or (0, 0, 0)
        return 0.299 * red + 0.587 * green + 0.114 * blue < 128

    def with_report(self, report: ColourReport) -> "Colours":
        match report.code:
            case 10:
                return replace(self, foreground=report.colour)
            case 11:
                return replace(self, background=report.colour)
            case 12:
                return replace(self, cursor=report.colour)
        return replace(self, palette={**self.palette, report.index: report.colour})

    def lookup(self, code: int, index: int = 0) -> Rgb | None:
        """The answer to OSC 4, 10, 11 or 12, if it is known."""
        if code != 4:
            cursor = self.cursor or self.foreground
            return {10: self.foreground, 11: self.background, 12: cursor}.get(code)
        # Themes change the first sixteen colours; the others are the same everywhere.
        standard = XTERM_PALETTE[index] if len(_BASIC) <= index < len(XTERM_PALETTE) else None
        return self.palette.get(index, standard)


def parse_colour(specification: str) -> Rgb | None:
    """Read X11's `rgb:RRRR/GGGG/BBBB`, with one to four digits a channel."""
    match = _SPECIFICATION.match(specification)
    if match is None:
        return None
    red, green, blue = (round(int(x, 16) * 255 / (16 ** len(x) - 1)) for x in match.groups())
    return red, green, blue


def format_colour(colour: Rgb) -> str:
    return "rgb:" + "/".join(f"{channel:02x}" * 2 for channel in colour)


def downgrade_colours(text: str, depth: int) -> str:
    """Rewrite the SGR in `text` for a terminal with 16 or 256 colours."""
    return SGR.sub(lambda match: _downgrade(match[0], depth), text)


@lru_cache(maxsize=2048)
def _downgrade(sequence: str, depth: int) -> str:
    kept = []
    for code, *arguments in attributes(sequence[2:-1]):
        if code not in (38, 48, 58):
            kept.append(":".join(map(str, (code, *arguments))))
        elif (colour := extended_colour(arguments)) is not None and (code != 58 or depth > 16):
            kept.append(colour_parameters(code, _nearest(colour, depth)))
    return f"\x1b[{';'.join(kept)}m" if kept else ""


def _nearest(colour: int | Rgb, depth: int) -> int:
    if isinstance(colour, int) and colour < depth:
        return colour
    rgb = XTERM_PALETTE[colour] if isinstance(colour, int) else colour
    if depth > len(_BASIC):
        red, green, blue = (0 if x < 48 else max(1, (x - 35) // 40) for x in rgb)
        grey = min(23, max(0, (sum(rgb) // 3 - 3) // 10))
        candidates = [16 + 36 * red + 6 * green + blue, 232 + grey]
    else:
        candidates = list(range(len(_BASIC)))

    def distance(index: int) -> int:
        return sum((a - b) ** 2 for a, b in zip(rgb, XTERM_PALETTE[index], strict=True))

    return min(candidates, key=distance)
