"""Text attributes, and SGR in both directions."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

Rgb: TypeAlias = tuple[int, int, int]
Colour: TypeAlias = int | Rgb | None  # a palette index, a direct colour, or the default


class Style(NamedTuple):
    """How a cell looks."""

    fg: Colour = None
    bg: Colour = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: int = 0  # none, single, double, curly, dotted, dashed
    underline_colour: Colour = None
    blink: bool = False
    reverse: bool = False
    hidden: bool = False
    strike: bool = False
    overline: bool = False
    link: str | None = None


_FLAGS = {
    1: "bold",
    2: "dim",
    3: "italic",
    5: "blink",
    7: "reverse",
    8: "hidden",
    9: "strike",
    53: "overline",
}
_EXTENDED_COLOURS = {38: "fg", 48: "bg", 58: "underline_colour"}
_COLOUR_LENGTHS = {5: 1, 2: 3}  # how many numbers follow each kind of extended colour
_LAST_UNDERLINE = 5

_CHANGES: dict[int, dict[str, Any]] = {
    0: {name: value for name, value in Style()._asdict().items() if name != "link"},
    **{code: {name: True} for code, name in _FLAGS.items()},
    4: {"underline": 1},
    6: {"blink": True},
    21: {"underline": 2},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    24: {"underline": 0},
    25: {"blink": False},
    27: {"reverse": False},
    28: {"hidden": False},
    29: {"strike": False},
    55: {"overline": False},
    **{code + 1: {name: None} for code, name in _EXTENDED_COLOURS.items()},
    **{30 + index: {"fg": index} for index in range(8)},
    **{40 + index: {"bg": index} for index in range(8)},
    **{90 + index: {"fg": 8 + index} for index in range(8)},
    **{100 + index: {"bg": 8 + index} for index in range(8)},
}


def apply_sgr(style: Style, parameters: str) -> Style:
    """`style` after `CSI parameters m`."""
    return style._replace(**_changes(parameters))


def sets_background(parameters: str) -> bool:
    return _changes(parameters).get("bg") is not None


@lru_cache(maxsize=1024)
def _changes(parameters: str) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for code, *arguments in attributes(parameters):
        if code in _EXTENDED_COLOURS:
            if (colour := extended_colour(arguments)) is not None:
                changes[_EXTENDED_COLOURS[code]] = colour
        elif not arguments:
            changes.update(_CHANGES.get(code, ()))
        elif code == 4:
            changes["underline"] = arguments[0] if arguments[0] <= _LAST_UNDERLINE else 1
    return changes


def attributes(parameters: str) -> Iterator[list[int]]:
    """Each attribute's code and arguments, whether colons or semicolons join them."""
    fields = iter(parameters.split(";"))
    for field in fields:
        numbers = [int(part or 0) for part in field.split(":")]
        if len(numbers) == 1 and numbers[0] in _EXTENDED_COLOURS:
            kind = _leading_number(next(fields, ""))
            wanted = range(_COLOUR_LENGTHS.get(kind, 0))
            numbers += kind, *(_leading_number(f) for _, f in zip(wanted, fields, strict=False))
        yield numbers


def _leading_number(field: str) -> int:
    return int(field.partition(":")[0] or 0)


def extended_colour(arguments: list[int]) -> Colour:
    """The colour that the arguments of SGR 38, 48 or 58 name, or None if they are malformed."""
    match arguments:
        case [5, index] if index < 256:
            return index
        case [2, red, green, blue] | [2, _, red, green, blue, *_] if max(red, green, blue) < 256:
            return red, green, blue
    return None


def sgr_parameters(style: Style) -> str:
    """The SGR parameters that give `style`, whatever came before."""
    codes = ["0"]
    codes += (str(code) for code, name in _FLAGS.items() if getattr(style, name))
    if style.underline:
        codes.append("4" if style.underline == 1 else f"4:{style.underline}")
    for code, name in _EXTENDED_COLOURS.items():
        if (colour := getattr(style, name)) is not None:
            codes.append(colour_parameters(code, colour))
    return ";".join(codes)


def colour_parameters(code: int, colour: int | Rgb) -> str:
    """The shortest SGR that sets the foreground (38), background (48) or underline (58)."""
    if code == 58:
        # With colons, a terminal that lacks underline colours skips the whole attribute.
        return f"58:5:{colour}" if isinstance(colour, int) else "58:2::{}:{}:{}".format(*colour)
    if not isinstance(colour, int):
        return "{};2;{};{};{}".format(code, *colour)
    if colour < 8:
        return str(code - 8 + colour)
    return str(code + 44 + colour) if colour < 16 else f"{code};5;{colour}"
