"""Keeps settings and adapters in step with their files. After a mistake, the last good stay."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapters, adapter_files
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.settings import Settings
from vibelink_tui.config.settings_parser import parse_settings
from vibelink_tui.ptys.pty import find_program
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError

MAX_CONFIG_BYTES = 1024 * 1024


@dataclass(frozen=True, slots=True)
class SettingsChanged:
    """config.toml has been read again."""


def load_settings(path: str, check_command: Callable[[str], object]) -> Settings:
    return parse_settings(_read(path), path, check_command)


def configured_shell(
    settings: Settings, path: str, cwd: str, env: Mapping[str, str]
) -> tuple[str, ...] | None:
    """The `shell` setting of the file at `path`. Raises if its program is not there."""
    if not settings.shell:
        return None
    name = os.path.expanduser(settings.shell[0])
    try:
        find_program(name, cwd, env)
    except VibeLinkError as error:
        raise InvalidArguments(f"`shell` in {path}: {error}") from None
    return (name, *settings.shell[1:])


class Configuration:
    def __init__(self, path: str, check_command: Callable[[str], object], events: EventBus) -> None:
        self.path = path
        self._events = events
        self._check_command = check_command
        self._stamp: object = ()
        self.settings = Settings()
        self.problem: str | None = None
        self.was_ever_good = False  # else `settings` are mere defaults
        self.refresh()

    def refresh(self) -> None:
        """Read the file again if it has changed."""
        if (stamp := _stamp_of(Path(self.path))) == self._stamp:
            return
        self._stamp = stamp
        try:
            self.settings, self.problem = load_settings(self.path, self._check_command), None
            self.was_ever_good = True
        except VibeLinkError as error:
            self.problem = str(error)
        self._events.publish(SettingsChanged())


class AdapterFolder:
    def __init__(self, config_dir: Path, events: EventBus) -> None:
        self._events = events
        self._config_dir = config_dir
        self._stamps: object = None
        self.adapters = Adapters()
        self.refresh()

    def refresh(self) -> None:
        """Read the adapters again if one of the user's has changed."""
        folder = self._config_dir / "adapters"
        files = adapter_files(folder) if os.path.isdir(folder) else []
        if (stamps := {path: _stamp_of(path) for path in files}) == self._stamps:
            return
        self._stamps = stamps
        self.adapters.reload(self._config_dir)
        for problem in self.adapters.problems:
            self._events.publish(Notice(problem, "error"))


def _stamp_of(path: Path) -> object:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _read(path: str) -> bytes:
    file = Path(path)
    try:
        if not file.exists():
            return b""
        if not file.is_file() or file.stat().st_size > MAX_CONFIG_BYTES:
            raise InvalidArguments(f"{path} must be a plain file of at most 1 MB.")
        return file.read_bytes()
    except OSError as error:
        raise InvalidArguments(f"{path} cannot be read: {error.strerror}.") from None
