"""Turns the `[install]` table of an adapter into the files to change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.base.schema import SchemaError, TomlTable, convert, hint
from vibelink_tui.hooks.codex_trust import word_on_other_hooks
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


class InstallRules(TomlTable, frozen=True, kw_only=True):
    """The keys of `[install]` that every method has."""

    method: Method
    note: str = ""
    trust_file: str = ""

    def targets(self, adapter: Adapter, home: Path) -> tuple[Target, ...]:
        raise NotImplementedError


class HookRules(InstallRules, frozen=True, kw_only=True):
    """The keys of the methods that write a command for each event into the agent's file."""

    file: str
    expands_variables: bool = False
    timeout: int = 0
    event_timeouts: Mapping[str, int] = {}

    def handlers(self, adapter: Adapter) -> list[tuple[str, Fields, Fields]]:
        """For each hook event: its name, its matcher if it has one, and its command and timeout."""
        if not adapter.hook_events:
            raise SchemaError("needs an [events] table to install.", "install", "method")
        names = [event.name for event in adapter.hook_events]
        for name in self.event_timeouts:
            if name not in names:
                complaint = f"is not in [events]. {hint(name, names)}"
                raise SchemaError(complaint, "install", "event_timeouts", name)
        handlers: list[tuple[str, Fields, Fields]] = []
        for event in adapter.hook_events:
            command = hook_command(
                adapter.id, event.command, event.state, expanded=self.expands_variables
            )
            timeout = self.event_timeouts.get(event.name, self.timeout)
            handler = {"command": command, "timeout": timeout} if timeout else {"command": command}
            matcher = {"matcher": event.matcher} if event.matcher else {}
            handlers.append((event.name, matcher, handler))
        return handlers


class OffSwitch(TomlTable, frozen=True):
    """The setting with which a user turns all of an agent's hooks off."""

    key: str = ""
    value: bool = True


class JsonHookRules(HookRules, frozen=True, kw_only=True):
    layout: Layout = Layout.NESTED
    handler: Mapping[str, Any] = {}
    top_level: Mapping[str, Any] = {}
    allows_comments: bool = False
    off_switch: OffSwitch = OffSwitch()

    def targets(self, adapter: Adapter, home: Path) -> tuple[Target, ...]:
        editor = JsonHooks(
            adapter.id,
            [
                (event, self._entry(matcher, handler))
                for event, matcher, handler in self.handlers(adapter)
            ],
            top_level=self.top_level,
            allows_comments=self.allows_comments,
            off_switch=(switch.key, switch.value) if (switch := self.off_switch).key else None,
        )
        return (SharedFile(home / self.file, editor),)

    def _entry(self, matcher: Fields, handler: Fields) -> Entry:
        if self.layout is Layout.FLAT:
            return {**matcher, **self.handler, **handler}
        return {**matcher, "hooks": [{"type": "command", **self.handler, **handler}]}


class TomlHookRules(HookRules, frozen=True):
    def targets(self, adapter: Adapter, home: Path) -> tuple[Target, ...]:
        hooks = [
            {"event": event, **matcher, **handler}
            for event, matcher, handler in self.handlers(adapter)
        ]
        return (SharedFile(home / self.file, TomlHooks(adapter.id, hooks)),)


class DropInRules(InstallRules, frozen=True, kw_only=True):
    files: Mapping[str, str | tuple[str, ...]] = {}

    def targets(self, adapter: Adapter, home: Path) -> tuple[Target, ...]:
        if not self.files:
            raise SchemaError("is missing.", "install", "files")
        copies = []
        for name, destination in self.files.items():
            source = Path(os.path.normpath(adapter.folder / name))
            try:
                content = source.read_bytes()
            except OSError as error:
                complaint = f"cannot be read ({error.strerror})."
                raise SchemaError(complaint, "install", "files", name) from None
            places = [destination] if isinstance(destination, str) else destination
            copies += [DropIn(home / place, source, content) for place in places]
        return tuple(copies)


class HermesPluginRules(DropInRules, frozen=True, kw_only=True):
    file: str
    plugin: str

    def targets(self, adapter: Adapter, home: Path) -> tuple[Target, ...]:
        # Imported here so that only those who use Hermes pay for loading a YAML parser.
        from vibelink_tui.hooks.yaml_plugins import YamlPlugins

        config = SharedFile(home / self.file, YamlPlugins(self.plugin))
        return (*super().targets(adapter, home), config)


_RULES: Mapping[Method, type[InstallRules]] = {
    Method.JSON_HOOKS: JsonHookRules,
    Method.TOML_HOOKS: TomlHookRules,
    Method.DROP_IN: DropInRules,
    Method.HERMES_PLUGIN: HermesPluginRules,
}


def recipe_of(adapter: Adapter, env: Mapping[str, str]) -> Recipe:
    home = adapter.home(env).absolute()
    try:
        method = convert(adapter.install.get("method", ""), Method, "install", "method")
        rules = convert(adapter.install, _RULES[method], "install")
        targets = rules.targets(adapter, home)
    except SchemaError as mistake:
        raise InvalidArguments(f"In {adapter.folder / 'adapter.toml'}: {mistake}") from None
    if not rules.trust_file:
        return Recipe(targets, rules.note, None)
    trust_file = home / rules.trust_file
    return Recipe(targets, word_on_other_hooks(trust_file) + rules.note, trust_file)
