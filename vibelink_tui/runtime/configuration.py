"""Keeps the settings in step with `config.toml`. After a mistake, the last good ones stay."""

from collections.abc import Callable
from pathlib import Path

from vibelink_tui.core.settings import Settings
from vibelink_tui.core.settings_parser import parse_settings
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError

MAX_CONFIG_BYTES = 1024 * 1024


def load_settings(path: str, check_command: Callable[[str], object]) -> Settings:
    return parse_settings(_read(path), path, check_command)


class Configuration:
    def __init__(self, path: str, check_command: Callable[[str], object]) -> None:
        self._path = path
        self._check_command = check_command
        self._stamp: object = ()
        self.settings = Settings()
        self.problem: str | None = None

    def refresh(self) -> bool:
        """Read the file again if it has changed, and say whether it had."""
        try:
            stat = Path(self._path).stat()
            stamp: object = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        try:
            self.settings, self.problem = load_settings(self._path, self._check_command), None
        except VibeLinkError as error:
            self.problem = str(error)
        return True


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
