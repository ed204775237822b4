"""Turns the `[install]` table of an adapter into the files to change."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.adapters.schema import SchemaError, Table
from vibelink_tui.hooks.command import hook_command
from vibelink_tui.hooks.json_hooks import Entry, JsonHooks
from vibelink_tui.hooks.targets import DropIn, SharedFile, Target
from vibelink_tui.hooks.toml_hooks import TomlHooks
from vibelink_tui.wire.errors import InvalidArguments

Fields = Mapping[str, Any]


class Method(StrEnum):
    JSON_HOOKS = "json-hooks"
    TOML_HOOKS = "toml-hooks"
    DROP_IN = "drop-in"
    HERMES_PLUGIN = "hermes-plugin"


class Layout(StrEnum):
    NESTED = "nested"  # Claude Code's: each event has groups, and each group has handlers
    FLAT = "flat"  # Cursor's: each event has handlers


@dataclass(frozen=True)
class Recipe:
    """`note` is what the user has to do after an install, such as restart the agent."""

    targets: tuple[Target, ...]
    note: str
    trust_file: Path | None


def recipe_of(adapter: Adapter, env: Mapping[str, str]) -> Recipe:
    table, home = Table(adapter.install, "install."), adapter.home(env).absolute()
    try:
        targets = _METHODS[table.choice("method", Method)](adapter, table, home)
        trust_file = table.get("trust_file", str, "")
        recipe = Recipe(
            targets, table.get("note", str, ""), home / trust_file if trust_file else None
        )
        table.close()
    except SchemaError as mistake:
        raise InvalidArguments(f"In {adapter.folder / 'adapter.toml'}: {mistake}") from None
    return recipe


def _handlers(adapter: Adapter, table: Table) -> list[tuple[str, Fields, Fields]]:
    """For each hook event: its name, its matcher if it has one, and its command and timeout."""
    if not adapter.hook_events:
        raise table.error("method", "needs an [events] table to install")
    expanded = table.get("expands_variables", bool, False)
    usual_timeout, timeouts = table.get("timeout", int, 0), table.table("event_timeouts")
    handlers: list[tuple[str, Fields, Fields]] = []
    for event in adapter.hook_events:
        command = hook_command(adapter.id, event.command, event.state, expanded=expanded)
        timeout = timeouts.get(event.name, int, usual_timeout)
        handler = {"command": command, "timeout": timeout} if timeout else {"command": command}
        handlers.append((event.name, {"matcher": event.matcher} if event.matcher else {}, handler))
    return handlers


def _json_hooks(adapter: Adapter, table: Table, home: Path) -> tuple[Target, ...]:
    layout = table.choice("layout", Layout) if "layout" in table.values else Layout.NESTED
    extra, switch = table.get("handler", dict, {}), table.table("off_switch")

    def entry(matcher: Fields, handler: Fields) -> Entry:
        if layout is Layout.FLAT:
            return {**matcher, **extra, **handler}
        return {**matcher, "hooks": [{"type": "command", **extra, **handler}]}

    editor = JsonHooks(
        adapter.id,
        [(event, entry(matcher, handler)) for event, matcher, handler in _handlers(adapter, table)],
        top_level=table.get("top_level", dict, {}),
        allows_comments=table.get("allows_comments", bool, False),
        off_switch=(switch.get("key", str), switch.get("value", bool)) if switch.values else None,
    )
    return (SharedFile(home / table.get("file", str), editor),)


def _toml_hooks(adapter: Adapter, table: Table, home: Path) -> tuple[Target, ...]:
    hooks = [
        {"event": event, **matcher, **handler}
        for event, matcher, handler in _handlers(adapter, table)
    ]
    return (SharedFile(home / table.get("file", str), TomlHooks(adapter.id, hooks)),)


def _drop_in(adapter: Adapter, table: Table, home: Path) -> tuple[Target, ...]:
    files, copies = table.table("files"), []
    if not files.values:
        raise table.error("files", "is missing")
    for name in files.values:
        path, source = home / files.get(name, str), Path(os.path.normpath(adapter.folder / name))
        try:
            copies.append(DropIn(path, source, source.read_bytes()))
        except OSError as error:
            raise files.error(name, f"cannot be read ({error.strerror})") from None
    return tuple(copies)


def _hermes_plugin(adapter: Adapter, table: Table, home: Path) -> tuple[Target, ...]:
    # Imported here so that only those who use Hermes pay for loading a YAML parser.
    from vibelink_tui.hooks.yaml_plugins import YamlPlugins

    config = SharedFile(home / table.get("file", str), YamlPlugins(table.get("plugin", str)))
    return (*_drop_in(adapter, table, home), config)


_METHODS: Mapping[Method, Callable[[Adapter, Table, Path], tuple[Target, ...]]] = {
    Method.JSON_HOOKS: _json_hooks,
    Method.TOML_HOOKS: _toml_hooks,
    Method.DROP_IN: _drop_in,
    Method.HERMES_PLUGIN: _hermes_plugin,
}
