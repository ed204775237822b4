"""A style without its link, packed into one integer: its look.

SGR only assigns, so what a sequence does to any look is a pair of masks: the bits that it keeps,
and the bits that it sets. Without an underline colour, a look fits in a machine word.
"""

from typing import Final, TypeAlias

from vibelink_tui.terminal.style import Colour, Style, attributes, extended_colour

Change: TypeAlias = tuple[int, int]  # the bits kept, the bits set

_BOLD: Final = 1
_DIM: Final = 2
_ITALIC: Final = 4
_BLINK: Final = 8
_REVERSE: Final = 16
_HIDDEN: Final = 32
_STRIKE: Final = 64
_OVERLINE: Final = 128
_FLAG_CODES: Final = (1, 2, 3, 5, 7, 8, 9, 53)  # in the order of their bits

# Where each field starts.
_UNDERLINE: Final = 8
_FOREGROUND: Final = 11
_BACKGROUND: Final = 36
_UNDERLINE_COLOUR: Final = 61

_UNDERLINE_KINDS: Final = 7
_LAST_UNDERLINE: Final = 5
# A colour is 0 for the default, a palette index plus one, or `DIRECT` plus red, green and blue.
DIRECT: Final = 1 << 24
_ANY_COLOUR: Final = 2 * DIRECT - 1
BACKGROUND_BITS: Final = _ANY_COLOUR << _BACKGROUND

_COLOUR_FIELDS: Final = {38: _FOREGROUND, 48: _BACKGROUND, 58: _UNDERLINE_COLOUR}
_NO_CHANGE: Final = (-1, 0)


def _colour(field: int, colour: int) -> Change:
    return ~(_ANY_COLOUR << field), colour << field


def _underline(kind: int) -> Change:
    return ~(_UNDERLINE_KINDS << _UNDERLINE), kind << _UNDERLINE


_CHANGES: Final[dict[int, Change]] = {
    0: (0, 0),
    **{code: (-1, 1 << bit) for bit, code in enumerate(_FLAG_CODES)},
    4: _underline(1),
    6: (-1, _BLINK),
    21: _underline(2),
    22: (~(_BOLD | _DIM), 0),
    23: (~_ITALIC, 0),
    24: _underline(0),
    25: (~_BLINK, 0),
    27: (~_REVERSE, 0),
    28: (~_HIDDEN, 0),
    29: (~_STRIKE, 0),
    55: (~_OVERLINE, 0),
    **{code + 1: _colour(field, 0) for code, field in _COLOUR_FIELDS.items()},
    **{30 + index: _colour(_FOREGROUND, index + 1) for index in range(8)},
    **{40 + index: _colour(_BACKGROUND, index + 1) for index in range(8)},
    **{90 + index: _colour(_FOREGROUND, index + 9) for index in range(8)},
    **{100 + index: _colour(_BACKGROUND, index + 9) for index in range(8)},
}
_CHANGE_BY_CODE: Final = [_CHANGES.get(code, _NO_CHANGE) for code in range(max(_CHANGES) + 1)]
_NUMERALS: Final = [str(number) for number in range(256)]


def change_of(parameters: str) -> Change:
    """What `CSI parameters m` does."""
    kept, put = _NO_CHANGE
    for code, *arguments in attributes(parameters):
        keeps, puts = _change_of_attribute(code, arguments)
        kept, put = kept & keeps, put & keeps | puts
    return kept, put


def _change_of_attribute(code: int, arguments: list[int]) -> Change:
    if code in _COLOUR_FIELDS:
        colour = extended_colour(arguments)
        return _NO_CHANGE if colour is None else _colour(_COLOUR_FIELDS[code], _packed(colour))
    if not arguments:
        return _CHANGES.get(code, _NO_CHANGE)
    if code == 4:
        return _underline(arguments[0] if arguments[0] <= _LAST_UNDERLINE else 1)
    return _NO_CHANGE


def with_attribute(look: int, code: int) -> int:
    """`look` after an attribute that takes no arguments."""
    if code >= len(_CHANGE_BY_CODE):
        return look
    kept, put = _CHANGE_BY_CODE[code]
    return look & kept | put


def with_foreground(look: int, colour: int) -> int:
    return look & ~(_ANY_COLOUR << _FOREGROUND) | colour << _FOREGROUND


def with_background(look: int, colour: int) -> int:
    return look & ~BACKGROUND_BITS | colour << _BACKGROUND


def look_of(style: Style) -> int:
    flags = style.bold, style.dim, style.italic, style.blink, style.reverse, style.hidden
    return (
        sum(on << bit for bit, on in enumerate([*flags, style.strike, style.overline]))
        | style.underline << _UNDERLINE
        | _packed(style.fg) << _FOREGROUND
        | _packed(style.bg) << _BACKGROUND
        | _packed(style.underline_colour) << _UNDERLINE_COLOUR
    )


def style_of(look: int, link: str | None) -> Style:
    return Style(
        fg=_unpacked(look >> _FOREGROUND & _ANY_COLOUR),
        bg=_unpacked(look >> _BACKGROUND & _ANY_COLOUR),
        bold=bool(look & _BOLD),
        dim=bool(look & _DIM),
        italic=bool(look & _ITALIC),
        underline=look >> _UNDERLINE & _UNDERLINE_KINDS,
        underline_colour=_unpacked(look >> _UNDERLINE_COLOUR),
        blink=bool(look & _BLINK),
        reverse=bool(look & _REVERSE),
        hidden=bool(look & _HIDDEN),
        strike=bool(look & _STRIKE),
        overline=bool(look & _OVERLINE),
        link=link,
    )


def _packed(colour: Colour) -> int:
    if colour is None:
        return 0
    if isinstance(colour, int):
        return colour + 1
    return DIRECT | colour[0] << 16 | colour[1] << 8 | colour[2]


def _unpacked(colour: int) -> Colour:
    if colour >= DIRECT:
        return colour >> 16 & 255, colour >> 8 & 255, colour & 255
    return colour - 1 if colour else None


def sgr_parameters(look: int) -> str:
    """The SGR parameters that give `look`, whatever came before."""
    text = "0"
    if look & 255:
        for bit, code in enumerate(_FLAG_CODES):
            if look >> bit & 1:
                text += f";{_NUMERALS[code]}"
    if underline := look >> _UNDERLINE & _UNDERLINE_KINDS:
        text += ";4" if underline == 1 else f";4:{underline}"
    if colour := look >> _FOREGROUND & _ANY_COLOUR:
        text = f"{text};{_colour_parameters(38, colour)}"
    if colour := look >> _BACKGROUND & _ANY_COLOUR:
        text = f"{text};{_colour_parameters(48, colour)}"
    if colour := look >> _UNDERLINE_COLOUR:
        text = f"{text};{_colour_parameters(58, colour)}"
    return text


def colour_parameters(code: int, colour: Colour) -> str:
    """The shortest SGR that sets the foreground (38), background (48) or underline (58)."""
    return _colour_parameters(code, _packed(colour))


def _colour_parameters(code: int, colour: int) -> str:
    # With colons, a terminal that lacks underline colours skips the whole attribute.
    if colour >= DIRECT:
        red, green = _NUMERALS[colour >> 16 & 255], _NUMERALS[colour >> 8 & 255]
        blue = _NUMERALS[colour & 255]
        if code == 58:
            return f"58:2::{red}:{green}:{blue}"
        return f"{_NUMERALS[code]};2;{red};{green};{blue}"
    index = colour - 1
    if code == 58:
        return f"58:5:{index}"
    if index < 16:
        return _NUMERALS[code - 8 + index if index < 8 else code + 44 + index]
    return f"{_NUMERALS[code]};5;{_NUMERALS[index]}"
