"""The branch of each folder on show, for code that must not wait for the disk."""

import asyncio

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.git.checkout import Checkout
from vibelink_tui.panes.events import FocusChanged, LayoutChanged, TurnEnded
from vibelink_tui.panes.pane import PaneOutput
from vibelink_tui.wire.errors import VibeLinkError

# Nothing is polled. A branch is looked up again this long after a sign of activity.
_RECHECK_SECONDS = 1.0
_MAX_FOLDERS = 200


class Branches:
    def __init__(self, events: EventBus) -> None:
        self._events = events
        self._known: dict[str, str | None] = {}  # the one asked for longest ago first
        self._recheck: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        for activity in (PaneOutput, TurnEnded, FocusChanged):
            self._events.subscribe(activity, self._on_activity)

    async def stop(self) -> None:
        if self._recheck:
            self._recheck.cancel()

    def of(self, folder: str) -> str | None:
        """The branch as last seen. `LayoutChanged` follows when it turns out to be another."""
        if folder not in self._known:
            spawn(self._update([folder]))
        branch = self._known[folder] = self._known.pop(folder, None)
        if len(self._known) > _MAX_FOLDERS:
            del self._known[next(iter(self._known))]
        return branch

    async def read(self, folder: str) -> str | None:
        """The branch right now."""
        return await asyncio.to_thread(_branch_of, folder)

    def _on_activity(self, _: object) -> None:
        if self._recheck is None and self._known:
            self._recheck = asyncio.get_running_loop().call_later(
                _RECHECK_SECONDS, lambda: spawn(self._update_all())
            )

    async def _update_all(self) -> None:
        self._recheck = None
        await self._update(list(self._known))

    async def _update(self, folders: list[str]) -> None:
        found = await asyncio.to_thread(lambda: {folder: _branch_of(folder) for folder in folders})
        changes = {f: branch for f, branch in found.items() if self._known.get(f, branch) != branch}
        if changes:
            self._known.update(changes)
            self._events.publish(LayoutChanged())


def _branch_of(folder: str) -> str | None:
    try:
        checkout = Checkout.around(folder)
        branch = checkout.branch() if checkout else None
    except (OSError, VibeLinkError):
        return None
    return branch and branch.encode(errors="replace").decode()
