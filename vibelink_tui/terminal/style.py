"""Text attributes, and the grammar of SGR."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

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


_EXTENDED_COLOURS = (38, 48, 58)
_COLOUR_LENGTHS = {5: 1, 2: 3}  # how many numbers follow each kind of extended colour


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
