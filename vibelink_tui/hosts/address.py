"""How a host is reached."""

import re
from dataclasses import dataclass

from vibelink_tui.wire.errors import InvalidArguments

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,31}")
_DESTINATION = re.compile(r"[\w\[][\w@:./%\[\]+=-]*")


@dataclass(frozen=True, slots=True)
class HostAddress:
    name: str
    destination: str
    program: str | None = None  # `vibelink` there, if it is in no usual place
    options: tuple[str, ...] = ()  # for ssh

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InvalidArguments(
                f"{self.name!r} cannot name a host. Use up to 32 letters, digits, dots and dashes."
            )
        if not _DESTINATION.fullmatch(self.destination):
            raise InvalidArguments(
                f"{self.destination!r} is not an ssh destination, such as devbox or me@devbox. "
                "Options for ssh go after `--`."
            )
