"""Everything that `config.toml` can set, with its default. `settings_parser` fills these in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from vibelink_tui.config.keymap import DEFAULT_KEYS, DEFAULT_PREFIX

FORMAT = 1


class Range(NamedTuple):
    least: float
    most: float


class Command:
    """Marks a program and its arguments, written as a list or as one string of shell words."""


Argv = Annotated[tuple[str, ...], Command]


@dataclass(frozen=True, slots=True)
class NotificationSettings:
    on_waiting: bool = True
    on_finished: bool = True
    toast: bool = True
    title: bool = True
    bell: bool = True
    desktop: bool = True
    command: Argv = ()
    merge_seconds: Annotated[float, Range(0, 600)] = 2.0


@dataclass(frozen=True, slots=True)
class BrowserSettings:
    port: Annotated[int, Range(0, 65535)] = 9332
    deny_sites: tuple[str, ...] = ()
    allow_file_pages: bool = False
    allow_uploads_outside_workspace: bool = False


@dataclass(frozen=True, slots=True)
class SnapshotSettings:
    enabled: bool = True
    max_age_days: Annotated[float, Range(0, 3650)] = 14
    max_megabytes: Annotated[int, Range(1, 1_000_000)] = 1024


@dataclass(frozen=True, slots=True)
class Profile:
    """A named way to start an agent."""

    agent: str = ""  # an adapter's id
    command: Argv = ()  # in place of the adapter's own program
    args: Argv = ()
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Settings:
    version: int = FORMAT
    prefix: str = DEFAULT_PREFIX
    shell: Argv = ()  # empty means $SHELL
    theme: Literal["auto", "dark", "light"] = "auto"
    scrollback: Annotated[int, Range(0, 1_000_000)] = 10_000
    mouse: bool = True
    keys: Mapping[str, str] = field(default_factory=lambda: dict(DEFAULT_KEYS))
    notifications: NotificationSettings = NotificationSettings()
    browser: BrowserSettings = BrowserSettings()
    snapshots: SnapshotSettings = SnapshotSettings()
    profiles: Mapping[str, Profile] = field(default_factory=dict)
