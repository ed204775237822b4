"""One lasting name for the ssh agent, whose socket has a new name after every login."""

import os
from pathlib import Path

KEPT_LOGINS = 8
_MAX_ADDRESS = 100  # sun_path holds 104 bytes on macOS and 108 on Linux


class AgentLink:
    """A symbolic link to the socket of the latest login that still has one."""

    def __init__(self, link: Path) -> None:
        self._link = link
        self._sockets: list[str] = []  # the latest first

    def offer(self, socket: str | None) -> None:
        if socket and socket != str(self._link) and os.path.isabs(socket):
            older = (each for each in self._sockets if each != socket)
            self._sockets = [socket, *older][:KEPT_LOGINS]
            self.refresh()

    def refresh(self) -> None:
        """Follow logins as they end: sshd removes a login's socket with it."""
        target = next(filter(_is_socket, self._sockets), None)
        if target is None or os.path.realpath(target) == os.path.realpath(self._link):
            return
        fresh = self._link.with_suffix(".new")
        try:
            fresh.unlink(missing_ok=True)
            fresh.symlink_to(os.path.realpath(target))
            fresh.replace(self._link)
        except OSError:
            self._sockets.clear()  # new panes get the socket's own name

    @property
    def path(self) -> str | None:
        """For SSH_AUTH_SOCK. None while it leads nowhere, since rc files then start an agent."""
        fits = len(os.fsencode(self._link)) <= _MAX_ADDRESS
        return str(self._link) if fits and _is_socket(str(self._link)) else None


def _is_socket(path: str) -> bool:
    return os.path.exists(path) and Path(path).is_socket()
