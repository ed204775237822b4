"""The control socket's file, for as long as this server holds the lock."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress

from vibelink_tui.wire import daemon
from vibelink_tui.wire.client import ShortAddress
from vibelink_tui.wire.paths import Paths

BACKLOG = 1024


class Listener:
    """HookMonitor queue from the moment that it is made, and are answered from `serve` on."""

    _server: asyncio.Server
    _new_peer: Callable[[], asyncio.Protocol]

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._socket = _bind(paths.socket)

    async def serve(self, new_peer: Callable[[], asyncio.Protocol]) -> None:
        self._new_peer = new_peer
        loop = asyncio.get_running_loop()
        self._server = await loop.create_unix_server(new_peer, sock=self._socket, backlog=BACKLOG)

    async def heal(self) -> None:
        """Put back a socket that was deleted, since nothing else leads to the running panes."""
        if not os.path.exists(self._paths.socket) and self._holds_the_lock():
            self._server.close()  # open connections live on
            self._socket = _bind(self._paths.socket)
            await self.serve(self._new_peer)

    def remove(self) -> None:
        if self._holds_the_lock():
            with suppress(OSError):
                os.unlink(self._paths.socket)

    def _holds_the_lock(self) -> bool:
        """False once the data folder has been deleted; its name may be another server's by now."""
        return daemon.running_pid(self._paths) == os.getpid()


def _bind(path: str) -> socket.socket:
    """Only the holder of the lock calls this, so a socket that is already there is stale."""
    with suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
    with ShortAddress(path) as address:
        listener.bind(address)
    os.chmod(path, 0o600)
    listener.listen(BACKLOG)
    return listener
