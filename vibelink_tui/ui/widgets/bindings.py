"""The key bindings as people read them. Hints, help and the palette all come from here."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

from vibelink_tui.commands.engine.parsing import parse_binding, split_words
from vibelink_tui.commands.engine.table import find
from vibelink_tui.config.settings import Settings

_SYMBOLS = {"left": "←", "down": "↓", "up": "↑", "right": "→", "escape": "esc"}
_MAX_LISTED_VARIANTS = 2  # a command bound in more ways than this gets one row of help


def key_label(name: str) -> str:
    modifiers, _, key = name.rpartition("+") if name != "+" else ("", "", name)
    if modifiers == "ctrl" and len(key) == 1:
        return f"^{key.upper()}"
    key = _SYMBOLS.get(key, key)
    return f"⇧{key}" if modifiers == "shift" else f"{modifiers}+{key}" if modifiers else key


def bound_key(settings: Settings, command: str) -> str | None:
    """The first key whose command line is, or begins with, `command`."""
    for key, line in settings.keys.items():
        if line == command or line.startswith(command + " "):
            return key
    return None


def key_for(settings: Settings, command: str) -> str | None:
    """With the prefix: `^B r`."""
    key = bound_key(settings, command)
    return f"{key_label(settings.prefix)} {key_label(key)}" if key else None


def hint_for(line: str) -> str:
    command = find(split_words(line))
    return (command.hint or command.name) if command else line


def repeats(line: str) -> bool:
    command = find(split_words(line))
    return command is not None and command.repeats


def help_rows(keymap: Mapping[str, str]) -> list[tuple[str, str]]:
    """Keys and what they do, in the order of the keymap."""
    by_command: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, line in keymap.items():
        by_command[parse_binding(line).command.name][line].append(key_label(key))
    rows = []
    for variants in by_command.values():
        invocations = {line: parse_binding(line) for line in variants}
        summary = next(iter(invocations.values())).command.summary
        if len(variants) > _MAX_LISTED_VARIANTS and len(set(map(len, variants.values()))) == 1:
            rows.append(
                (" ".join(map(_run_of_keys, zip(*variants.values(), strict=True))), summary)
            )
            continue
        for line, keys in variants.items():
            given = invocations[line].arguments.values()
            parts = (value if isinstance(value, list | tuple) else [value] for value in given)
            words = " ".join(word for word in chain(*parts) if isinstance(word, str))
            rows.append((" ".join(keys), f"{summary}: {words}" if words else summary))
    return rows


def _run_of_keys(labels: tuple[str, ...]) -> str:
    if all(label.startswith("⇧") for label in labels):
        return "⇧" + "".join(label[1:] for label in labels)
    if all(label.startswith("alt+") for label in labels):
        return "alt+" + _run_of_keys(tuple(label.removeprefix("alt+") for label in labels))
    joined = "".join(labels)
    if len(joined) != len(labels):
        return " ".join(labels)
    return f"{joined[0]}-{joined[-1]}" if joined in "0123456789" else joined
