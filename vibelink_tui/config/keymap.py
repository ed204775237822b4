"""What each key does after the prefix. A binding is a command line, as a script would write it."""

DEFAULT_PREFIX = "ctrl+b"

_DIRECTIONS = {"left": "h", "down": "j", "up": "k", "right": "l"}
_LAYOUTS = ("even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled")

DEFAULT_KEYS: dict[str, str] = {
    "a": "view new-agent",
    "r": "view review",
    "t": "view board",
    "o": "view next",
    "C": "agent continue",
    "c": "terminal create",
    "n": "tab next",
    "p": "tab previous",
    **{str(number): f"tab select {number}" for number in range(1, 10)},
    "tab": "tab last",
    ",": "view rename",
    ".": "view move-tab",
    "%": "terminal split --direction right",
    "v": "terminal split --direction right",
    '"': "terminal split --direction down",
    "-": "terminal split --direction down",
    **{
        key: f"terminal focus --direction {direction}"
        for direction, letter in _DIRECTIONS.items()
        for key in (letter, direction)
    },
    **{
        key: f"terminal resize --direction {direction}"
        for direction, letter in _DIRECTIONS.items()
        for key in (letter.upper(), f"shift+{direction}")
    },
    ";": "terminal last",
    "z": "terminal zoom",
    "{": "terminal swap --direction previous",
    "}": "terminal swap --direction next",
    "!": "terminal break",
    "@": "terminal join",
    "space": "tab next-layout",
    **{f"alt+{number}": f"tab layout {name}" for number, name in enumerate(_LAYOUTS, 1)},
    "*": "tab sync",
    "`": "terminal popup",
    "x": "view close",
    "[": "view copy",
    "]": "view paste",
    "/": "view search",
    "f": "view search-all",
    "u": "view links",
    "w": "view workspaces",
    "b": "view sidebar",
    "i": "view connect",
    "B": "view browser",
    "P": "browser pause",
    "S": "view skills",
    "m": "view messages",
    ":": "view palette",
    "d": "view detach",
    "?": "view help",
}
