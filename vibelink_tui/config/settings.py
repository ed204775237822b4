"""Everything that `config.toml` can set, with its default. `settings_parser` fills these in."""

import shlex
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta, field

from vibelink_tui.base.schema import SchemaError, TomlTable, TomlValue, convert
from vibelink_tui.config.board_keymap import DEFAULT_BOARD_KEYS
from vibelink_tui.config.keymap import DEFAULT_KEYS, DEFAULT_PREFIX
from vibelink_tui.config.review_keymap import DEFAULT_REVIEW_KEYS

FORMAT = 1


class Argv(tuple[str, ...], TomlValue):
    """A program and its arguments, written as a list or as one string of shell words."""

    __slots__ = ()

    @classmethod
    def from_toml(cls, value: object) -> Self:
        if not isinstance(value, str):
            return cls(convert(value, tuple[str, ...]))
        try:
            return cls(shlex.split(value))
        except ValueError as error:
            raise SchemaError(f"cannot be split: {error}. Write it as a list of words.") from None


class NotificationSettings(TomlTable, frozen=True):
    on_waiting: bool = True
    on_finished: bool = True
    toast: bool = True
    title: bool = True
    bell: bool = True
    desktop: bool = True
    command: Argv = Argv()
    merge_seconds: Annotated[float, Meta(ge=0, le=600)] = 2.0


class BrowserSettings(TomlTable, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 9332
    deny_sites: tuple[str, ...] = ()
    allow_file_pages: bool = False
    allow_uploads_outside_workspace: bool = False
    download_folder: str | None = None


class SnapshotSettings(TomlTable, frozen=True):
    enabled: bool = True
    max_age_days: Annotated[float, Meta(ge=0, le=3650)] | None = None
    max_megabytes: Annotated[int, Meta(ge=1, le=1_000_000)] = 1024


class TaskSettings(TomlTable, frozen=True):
    first_port: Annotated[int, Meta(ge=1024, le=60_000)] = 4010
    squash: bool = True
    land_from_own_pane: bool = False
    checks_at_once: Annotated[int, Meta(ge=1, le=64)] = 2
    check_minutes: Annotated[float, Meta(gt=0, le=1440)] = 30
    fix_rounds: Annotated[int, Meta(ge=0, le=20)] = 0
    agent: str = ""  # for a task that names none; else the first that is installed
    max_at_work: Annotated[int, Meta(ge=1, le=1000)] = 4
    max_unread: Annotated[int, Meta(ge=1, le=100_000)] = 10


class LimitSettings(TomlTable, frozen=True):
    continue_turn: bool = False  # by itself, after the reset
    continue_prompt: Annotated[str, Meta(pattern=r"\S")] = "Continue where you left off."


class ReviewSettings(TomlTable, frozen=True):
    keys: Mapping[str, str] = field(default_factory=lambda: dict(DEFAULT_REVIEW_KEYS))


class BoardSettings(TomlTable, frozen=True):
    keys: Mapping[str, str] = field(default_factory=lambda: dict(DEFAULT_BOARD_KEYS))


class Profile(TomlTable, frozen=True):
    """A named way to start an agent."""

    agent: str = ""  # an adapter's id
    command: Argv = Argv()  # in place of the adapter's own program
    args: Argv = Argv()
    env: Mapping[str, str] = {}


class Settings(TomlTable, frozen=True):
    version: int = FORMAT
    prefix: str = DEFAULT_PREFIX
    shell: Argv = Argv()  # empty means $SHELL
    theme: Literal["auto", "dark", "light"] = "auto"
    scrollback: Annotated[int, Meta(ge=0, le=1_000_000)] = 10_000
    mouse: bool = True
    keys: Mapping[str, str] = field(default_factory=lambda: dict(DEFAULT_KEYS))
    direct_keys: Mapping[str, str] = {}  # those that need no prefix
    notifications: NotificationSettings = NotificationSettings()
    browser: BrowserSettings = BrowserSettings()
    review: ReviewSettings = field(default_factory=ReviewSettings)
    board: BoardSettings = field(default_factory=BoardSettings)
    limits: LimitSettings = LimitSettings()
    snapshots: SnapshotSettings = SnapshotSettings()
    tasks: TaskSettings = TaskSettings()
    profiles: Mapping[str, Profile] = {}
