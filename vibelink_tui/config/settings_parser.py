"""`config.toml` to `Settings`: the schema's checks, and then those of the keys."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from vibelink_tui.base.schema import SchemaError, convert
from vibelink_tui.base.toml_file import reading_toml
from vibelink_tui.config.board_keymap import DEFAULT_BOARD_KEYS
from vibelink_tui.config.keymap import DEFAULT_KEYS
from vibelink_tui.config.review_keymap import DEFAULT_REVIEW_KEYS
from vibelink_tui.config.settings import FORMAT, Settings
from vibelink_tui.terminal import parse_key_name
from vibelink_tui.wire.errors import VibeLinkError

_TYPING_KEYS = ("escape", "enter", "tab", "space", "backspace")


def parse_settings(data: bytes, path: str, check_command: Callable[[str], object]) -> Settings:
    """`check_command` raises for a key binding that is no valid command line."""
    with reading_toml(data, path, FORMAT) as document:
        settings = convert(document, Settings)
        keys = _bindings(DEFAULT_KEYS, document.get("keys", {}), check_command, "keys")
        in_review = document.get("review", {}).get("keys", {})
        review_keys = _bindings(DEFAULT_REVIEW_KEYS, in_review, check_command, "review", "keys")
        review = replace(settings.review, keys=review_keys)
        on_board = document.get("board", {}).get("keys", {})
        board_keys = _bindings(DEFAULT_BOARD_KEYS, on_board, check_command, "board", "keys")
        board = replace(settings.board, keys=board_keys)
        prefix = _prefix(settings.prefix)
        direct = _direct_bindings(settings.direct_keys, prefix, check_command)
        return replace(
            settings, prefix=prefix, keys=keys, direct_keys=direct, review=review, board=board
        )


def _prefix(spelling: str) -> str:
    name = _key(spelling, "prefix")
    is_letter = len(name) == 1 and name.isalnum()
    if is_letter or name in _TYPING_KEYS:
        better = f"ctrl+{name if is_letter else 'a'}"
        raise SchemaError(f'would swallow every {name}. Try "{better}".', "prefix")
    return name


def _direct_bindings(
    table: Mapping[str, str], prefix: str, check_command: Callable[[str], object]
) -> dict[str, str]:
    for spelling in table:
        name = _key(spelling, "direct_keys", spelling)
        if len(name) == 1 or name in _TYPING_KEYS:
            problem = f'would swallow every {name}. Try "alt+{name}".'
            raise SchemaError(problem, "direct_keys", spelling)
        if name == prefix:
            raise SchemaError("is the prefix.", "direct_keys", spelling)
    return _bindings({}, table, check_command, "direct_keys")


def _bindings(
    defaults: Mapping[str, str],
    table: Mapping[str, str],
    check_command: Callable[[str], object],
    *heading: str,
) -> dict[str, str]:
    keys = dict(defaults)
    for spelling, command in table.items():
        place = (*heading, spelling)
        if spelling in Settings.__struct_fields__:
            raise SchemaError("is a setting. Move it above the first [table].", *place)
        key = _key(spelling, *place)
        if not command:
            keys.pop(key, None)
            continue
        try:
            check_command(command)
        except VibeLinkError as error:
            raise SchemaError(f"cannot be bound: {error}", *place) from None
        keys[key] = command
    return keys


def _key(spelling: str, *place: str) -> str:
    try:
        return parse_key_name(spelling)
    except ValueError:
        problem = f'{spelling!r} is not a key. Write it as in "x", "ctrl+a", "alt+enter" or "f5".'
        raise SchemaError(f"is wrong: {problem}", *place) from None
