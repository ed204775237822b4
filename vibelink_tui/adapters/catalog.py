"""Adapters: everything that VibeLink knows about an agent, read from its adapter.toml."""

import os
import re
import shutil
import string
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from vibelink_tui.adapters.evidence import Source
from vibelink_tui.adapters.program import LaunchRules, Program
from vibelink_tui.adapters.rules import HookEvent, Refinement, ScreenRule, ScreenShape, TitleRule
from vibelink_tui.adapters.schema import SchemaError, Table
from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.wire.files import StrPath
from vibelink_tui.wire.paths import bundled

FORMAT_VERSION = 1
ADAPTER_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
_PROFILE_NAME = re.compile(r"[\w-]+")
ANSWER_FIELDS = (
    "vibelinkFinalResponse",
    "last_assistant_message",
    "prompt_response",
    "assistant_response",
)
# Where to look for what a waiting agent asks, most telling first.
DETAIL_FIELDS = (
    "vibelinkDetail",
    "tool_input.questions.0.question",
    "tool_input.command",
    "tool_input.file_path",
    "details.command",
    "tool_name",
    "message",
)


class AnswerSource(StrEnum):
    FIELD = "field"
    TRANSCRIPT = "transcript"


@dataclass(frozen=True, slots=True)
class PayloadRules:
    """The `[payload]` table. The defaults are the contract's, and serve agents with no adapter."""

    conversation: tuple[str, ...] = ("session_id",)
    turn: tuple[str, ...] = ("turn_id",)
    answer: tuple[str, ...] = ANSWER_FIELDS
    error: tuple[str, ...] = ()
    detail: tuple[str, ...] = DETAIL_FIELDS
    private: tuple[str, ...] = ()
    answer_order: tuple[AnswerSource, ...] = tuple(AnswerSource)
    answer_may_follow: bool = False
    transcripts: tuple[str, ...] = ()

    @classmethod
    def parse(cls, table: Table) -> Self:
        default = cls()
        for glob in table.strings("transcripts"):
            if os.path.isabs(glob) or not re.search(r"\{conversation8?\}", glob):
                raise table.error("transcripts", "must be relative and contain {conversation}")
        return cls(
            conversation=table.strings("conversation") + default.conversation,
            turn=table.strings("turn", default.turn),
            answer=table.strings("answer") + default.answer,
            error=table.strings("error"),
            detail=table.strings("detail") + default.detail,
            private=table.strings("private"),
            answer_order=table.choices("answer_order", AnswerSource, default.answer_order),
            answer_may_follow=table.get("answer_may_follow", bool, False),
            transcripts=table.strings("transcripts"),
        )


@dataclass(frozen=True, slots=True)
class Adapter:
    id: str
    name: str
    folder: Path
    tested: str
    homes: tuple[str, ...]
    active_profile: str
    program: Program
    launch: LaunchRules
    hook_events: tuple[HookEvent, ...]
    payload: PayloadRules
    refinements: tuple[Refinement, ...]
    ready_on: frozenset[Source]
    input_box: ScreenShape | None
    input_box_seconds: int
    idle_messages: tuple[re.Pattern[str], ...]
    titles: tuple[TitleRule, ...]
    screens: tuple[ScreenRule, ...]
    install: Mapping[str, Any]
    skills: Mapping[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not ADAPTER_ID.fullmatch(folder.name):
            raise SchemaError("its folder's name must be lower-case letters, digits, - and _")
        path = folder / "adapter.toml"
        table = Table(tomllib.loads(path.read_text(encoding="utf-8")))
        if (version := table.get("version", int)) > FORMAT_VERSION:
            raise NewerFormat(path, version, FORMAT_VERSION)
        events, ready = table.table("events"), table.table("ready")
        adapter = cls(
            id=folder.name,
            name=table.get("name", str, folder.name),
            folder=folder,
            tested=table.get("tested", str, ""),
            homes=table.strings("home") or (f"~/.{folder.name}",),
            active_profile=table.get("active_profile", str, ""),
            program=Program.parse(table.table("program"), folder.name),
            launch=LaunchRules.parse(table.table("launch")),
            hook_events=tuple(HookEvent.parse(events, name) for name in events.values),
            payload=PayloadRules.parse(table.table("payload")),
            refinements=tuple(map(Refinement.parse, table.tables("refine"))),
            ready_on=frozenset(ready.choices("on", Source, [Source.HOOK, Source.STATUS])),
            input_box=ScreenShape.parse(ready) if "rows" in ready.values else None,
            input_box_seconds=ready.get("seconds", int, 0),
            idle_messages=table.table("status").patterns("idle_messages"),
            titles=tuple(map(TitleRule.parse, table.tables("title"))),
            screens=tuple(map(ScreenRule.parse, table.tables("screen"))),
            install=table.get("install", dict, {}),
            skills=table.get("skills", dict, {}),
        )
        table.close()
        return adapter

    def home(self, env: Mapping[str, str]) -> Path:
        """The agent's own folder: the first of `home` whose variables are all set in `env`."""
        known = {name: value for name, value in env.items() if value}
        templates = [string.Template(home) for home in self.homes]
        usable = (t for t in templates if known.keys() >= set(t.get_identifiers()))
        path = next(usable, templates[-1]).safe_substitute(known)
        if path == "~" or path.startswith("~/"):
            path = (env.get("HOME") or os.path.expanduser("~")) + path[1:]
        return _in_profile(Path(path), self.active_profile) if self.active_profile else Path(path)

    def home_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        """The part of `env` that says where the agent keeps its conversations."""
        names = (name for home in self.homes for name in string.Template(home).get_identifiers())
        return {name: env[name] for name in names if env.get(name)}

    def is_on_this_machine(self, env: Mapping[str, str]) -> bool:
        return self.find_executable(env) is not None or os.path.isdir(self.home(env))

    def find_executable(self, env: Mapping[str, str]) -> str | None:
        search = env.get("PATH", os.defpath)
        found = (shutil.which(name, path=search) for name in self.program.executables)
        return next(filter(None, found), None)

    def launch_command(
        self, args: Sequence[str] = (), prompt: str | None = None, executable: str | None = None
    ) -> tuple[list[str], bool]:
        """The command that starts the agent, and whether it carries `prompt`."""
        words, passed = self.launch.start(args, prompt)
        return [executable or self.program.executables[0], *words], passed


def _in_profile(home: Path, naming_file: str) -> Path:
    try:
        name = (home / naming_file).read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return home
    profile = home / "profiles" / name
    return profile if _PROFILE_NAME.fullmatch(name) and os.path.isdir(profile) else home


def adapter_files(root: StrPath) -> list[Path]:
    return sorted(Path(root).glob("*/adapter.toml"))


class Adapters:
    """The bundled adapters and the user's own. A user's folder replaces one of the same name."""

    def __init__(self) -> None:
        self._by_id: dict[str, Adapter] = {}
        self.problems: tuple[str, ...] = ()

    @classmethod
    def load(cls, config_dir: Path) -> Self:
        """Read every adapter. A broken one is left out, and described in `problems`."""
        adapters = cls()
        adapters.reload(config_dir)
        return adapters

    def reload(self, config_dir: Path) -> None:
        """Read them again. One that a mistake has just broken stays as it was."""
        last_good = {adapter.folder: adapter for adapter in self}
        adapters, problems = [], []
        for path in (*adapter_files(bundled("adapters")), *adapter_files(config_dir / "adapters")):
            try:
                adapters.append(Adapter.read(path.parent))
            except (NewerFormat, OSError, ValueError, RecursionError) as error:
                names_the_file = isinstance(error, NewerFormat)
                problems.append(str(error) if names_the_file else f"{path} was skipped: {error}")
                if path.parent in last_good:
                    adapters.append(last_good[path.parent])
        self._by_id = {adapter.id: adapter for adapter in adapters}
        self.problems = tuple(problems)

    def __iter__(self) -> Iterator[Adapter]:
        return iter(self._by_id.values())

    def get(self, agent_id: str) -> Adapter | None:
        return self._by_id.get(agent_id)

    def recognise(self, argv: Sequence[str]) -> tuple[Adapter, tuple[str, ...]] | None:
        """The agent that a process with these arguments is, and the command that started it."""
        for adapter in self:
            if command := adapter.program.command_in(argv):
                return adapter, command
        return None

    def for_status_app(self, app: str) -> Adapter | None:
        return next((adapter for adapter in self if app in adapter.program.status_apps), None)

    def pane_environment(self) -> dict[str, str]:
        """Variables for every pane, so that they also reach an agent typed into a shell."""
        return {k: v for adapter in self for k, v in adapter.program.environment.items()}
