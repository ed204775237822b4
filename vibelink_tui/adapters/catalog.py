"""Adapters: everything that VibeLink knows about an agent, read from its adapter.toml."""

import os
import re
import shutil
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from vibelink_tui.adapters.evidence import Meaning, Source
from vibelink_tui.adapters.input_rules import InputRules, ModeRule
from vibelink_tui.adapters.program import LaunchRules, Program
from vibelink_tui.adapters.rules import (
    HookEvent,
    MatchedEvent,
    ReadyRules,
    Refinement,
    ScreenRule,
    ScreenShape,
    StatusRules,
    TitleRule,
)
from vibelink_tui.adapters.usage_rules import LimitRules, RowRule, UsageRules
from vibelink_tui.base.schema import SchemaError, TomlTable, convert
from vibelink_tui.base.toml_file import reading_toml
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError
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


class PayloadRules(TomlTable, frozen=True):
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
    rows_at: str = ""  # if a transcript is one JSON document, the path of its list of rows
    background: str = ""  # a list of the work that goes on after an answer, each with an `id`

    def __post_init__(self) -> None:
        for glob in self.transcripts:
            if os.path.isabs(glob) or not re.search(r"\{conversation8?\}", glob):
                raise SchemaError("must be relative and contain {conversation}.", "transcripts")

    def with_usual_fields(self) -> Self:
        """An adapter's own fields are tried first, and then the contract's."""
        usual = PayloadRules()
        return replace(
            self,
            conversation=tuple(dict.fromkeys(self.conversation + usual.conversation)),
            answer=tuple(dict.fromkeys(self.answer + usual.answer)),
            detail=tuple(dict.fromkeys(self.detail + usual.detail)),
        )


class AdapterFile(TomlTable, frozen=True):
    """The keys of adapter.toml. `install` and `skills` are checked by the features they serve."""

    version: int
    name: str = ""
    tested: str = ""
    home: tuple[str, ...] = ()
    active_profile: str = ""
    program: Program = Program()
    launch: LaunchRules = LaunchRules()
    ready: ReadyRules = ReadyRules()
    events: Mapping[str, Meaning | MatchedEvent] = {}
    payload: PayloadRules = PayloadRules()
    refine: tuple[Refinement, ...] = ()
    status: StatusRules = StatusRules()
    title: tuple[TitleRule, ...] = ()
    screen: tuple[ScreenRule, ...] = ()
    mode: tuple[ModeRule, ...] = ()
    input: InputRules = InputRules()
    row: tuple[RowRule, ...] = ()
    usage: UsageRules = UsageRules()
    limit: LimitRules = LimitRules()
    install: Mapping[str, Any] = {}
    skills: Mapping[str, Any] = {}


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
    modes: tuple[ModeRule, ...]
    input: InputRules
    rows: tuple[RowRule, ...]
    usage: UsageRules
    limit: LimitRules
    install: Mapping[str, Any]
    skills: Mapping[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        agent_id, path = folder.name, folder / "adapter.toml"
        if not ADAPTER_ID.fullmatch(agent_id):
            problem = "Its folder's name must be lower-case letters, digits, - and _."
            raise InvalidArguments(f"{path}: {problem}")
        with reading_toml(path.read_bytes(), str(path), FORMAT_VERSION) as document:
            file = convert(document, AdapterFile)
            events = tuple(HookEvent.from_entry(*entry) for entry in file.events.items())
        program = replace(file.program, executables=file.program.executables or (agent_id,))
        if "status_apps" not in document.get("program", {}):
            program = replace(program, status_apps=(agent_id,))
        return cls(
            id=agent_id,
            name=file.name or agent_id,
            folder=folder,
            tested=file.tested,
            homes=file.home or (f"~/.{agent_id}",),
            active_profile=file.active_profile,
            program=program,
            launch=file.launch,
            hook_events=events,
            payload=file.payload.with_usual_fields(),
            refinements=file.refine,
            ready_on=file.ready.on,
            input_box=file.ready if file.ready.rows else None,
            input_box_seconds=file.ready.seconds,
            idle_messages=file.status.idle_messages,
            titles=file.title,
            screens=file.screen,
            modes=file.mode,
            input=file.input,
            rows=file.row,
            usage=file.usage,
            limit=file.limit,
            install=file.install,
            skills=file.skills,
        )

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
            except (VibeLinkError, OSError) as error:
                problems.append(f"An adapter was skipped. {error}")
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
