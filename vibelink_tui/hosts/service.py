"""All the hosts: adding and removing them, and keeping what each has among our own."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of, qualified
from vibelink_tui.base.notices import Notice
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.hosts.cues import Stale
from vibelink_tui.hosts.diffs import PatchTrees
from vibelink_tui.hosts.host import CONNECTING, Host, HostChanged
from vibelink_tui.hosts.items import ItemCopies
from vibelink_tui.hosts.outbox import Outbox
from vibelink_tui.hosts.record import HostFileStore, HostRecord
from vibelink_tui.hosts.remote_panes import PanesOfHost, RemotePane
from vibelink_tui.hosts.tasks import TasksOfHost
from vibelink_tui.hosts.turns import TurnsOfHost
from vibelink_tui.hosts.windows import Windows
from vibelink_tui.panes.elsewhere import RemotePaneChanged, shown_in
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import FocusChanged, LayoutChanged
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item
from vibelink_tui.wire.errors import Conflict, NotFound, VibeLinkError
from vibelink_tui.wire.files import private_directory


class FollowedHost:
    """A host, with what we keep of it."""

    def __init__(
        self, host: Host, store: HostFileStore, inbox: Inbox, trees: PatchTrees, events: EventBus
    ) -> None:
        self.host = host
        self.store = store
        self.items = ItemCopies(host, store, inbox)
        self.turns = TurnsOfHost(host, trees)
        self.panes = PanesOfHost(host, events)
        self.tasks = TasksOfHost(host, self.panes, trees, events)
        self.outbox = Outbox(host, store, events)
        self.following: asyncio.Task[None] | None = None

    async def stop(self, *, log_out: bool) -> None:
        if self.following:
            self.following.cancel()
            await asyncio.wait([self.following])
        await self.host.close(log_out=log_out)


class Hosts:
    def __init__(
        self,
        data_dir: Path,
        events: EventBus,
        environment: Environment,
        panes: Panes,
        workspaces: Workspaces,
        inbox: Inbox,
    ) -> None:
        self.folder = data_dir / "hosts"
        self._events = events
        self._environment = environment
        self._panes = panes
        self._trees = PatchTrees(self.folder)
        self._inbox = inbox
        self._windows = Windows(panes, workspaces)
        self._by_name: dict[str, FollowedHost] = {}

    async def start(self) -> None:
        self._events.subscribe(HostChanged, self._on_host_changed)
        self._events.subscribe(ItemsChanged, self._on_items_changed)
        self._events.subscribe(RemotePaneChanged, self._redraw)
        self._events.subscribe(FocusChanged, self._windows.stream_those_in_view)
        for path in sorted(self.folder.glob("*.json")):
            try:
                if store := HostFileStore.load(path):
                    self.follow(self._make(store))
            except (VibeLinkError, OSError) as error:
                self._events.publish(Notice(f"The host {path.stem} is left out: {error}", "error"))

    async def stop(self) -> None:
        await asyncio.gather(*(each.stop(log_out=False) for each in self))

    def __iter__(self) -> Iterator[FollowedHost]:
        return iter(list(self._by_name.values()))

    def __getitem__(self, name: str) -> FollowedHost:
        if name not in self._by_name:
            raise NotFound(f"There is no host {name!r}. `vibelink host list` shows them.")
        return self._by_name[name]

    def owner_of(self, any_id: str | None) -> FollowedHost | None:
        """None also if its host has been removed."""
        return self._by_name.get(host_of(any_id) or "")

    def workspace_name(self, workspace_id: str) -> str:
        """As in `devbox:api`. Empty for one of this machine."""
        owner = self.owner_of(workspace_id)
        if owner and (workspace := owner.panes.workspaces.get(workspace_id)):
            return qualified(owner.host.name, workspace.name)
        return host_of(workspace_id) or ""

    def offline(self) -> list[str]:
        """The names of those that are lost. One that has yet to be tried is not."""
        return [each.host.name for each in self if each.host.error not in (None, CONNECTING)]

    def acting_for(self, any_id: str | None) -> FollowedHost | None:
        """None only for what is this machine's. Ask this before acting on anything."""
        return self[name] if (name := host_of(any_id)) else None

    async def diff_of(self, item: Item, since_done: bool) -> TurnDiff:
        if (owner := self.owner_of(item.pane_id)) is None:
            return TurnDiff(unavailable="Its host has been removed.")
        return await owner.turns.diff(item, since_done)

    def propose(self, address: HostAddress) -> FollowedHost:
        """A host that is not yet kept. `keep` or `remove` must follow."""
        if address.name in self._by_name or os.path.exists(self.folder / f"{address.name}.json"):
            raise Conflict(f"There is already a host named {address.name}.")
        private_directory(self.folder)
        return self._make(HostFileStore(self.folder, HostRecord(address)))

    async def keep(self, added: FollowedHost) -> None:
        await added.store.save()
        self.follow(added)
        self._events.publish(HostChanged(added.host.name))

    def follow(self, followed: FollowedHost) -> None:
        parts = {
            Stale.PANES: followed.panes.catch_up,
            Stale.TASKS: followed.tasks.catch_up,
            Stale.ITEMS: followed.items.catch_up,
        }

        async def catch_up(stale: Stale) -> None:
            await asyncio.gather(*(parts[part]() for part in stale))
            self._tidy_windows(followed)
            await followed.outbox.catch_up()

        followed.following = spawn(followed.host.follow(catch_up))

    async def remove(self, name: str) -> None:
        """Its server and its panes go on. Our copies of its items are deleted."""
        removed = self._by_name.pop(self[name].host.name)
        self._redraw()
        await asyncio.gather(*map(self._panes.close, self._windows.of(name)))
        await removed.stop(log_out=True)
        removed.host.connected = False
        removed.panes.forget_states()
        await removed.store.delete()
        await removed.items.delete_all()
        self._events.publish(HostChanged(name))

    # What `Panes` asks about the panes that are elsewhere

    def remote_panes(self) -> list[Pane]:
        return [pane for followed in self for pane in followed.panes]

    def remote_pane(self, pane_id: str) -> RemotePane | None:
        owner = self.owner_of(pane_id)
        return owner.panes.get(pane_id) if owner else None

    def window_on(self, pane: Pane) -> Pane:
        return self._windows.open(self[host_of(pane.id) or ""].host, pane)

    def window_id(self, pane_id: str) -> str:
        """The id under which a pane is on screen."""
        window = self._windows.find(pane_id) if host_of(pane_id) else None
        return window.id if window else pane_id

    def _make(self, store: HostFileStore) -> FollowedHost:
        host = Host(store.record.address, self.folder, self._environment, self._events)
        made = FollowedHost(host, store, self._inbox, self._trees, self._events)
        self._by_name[host.name] = made
        return made

    def _tidy_windows(self, followed: FollowedHost) -> None:
        for window in self._windows.of(followed.host.name):
            if followed.panes.get(str(shown_in(window))) is None:
                self._panes.close(window)

    def _on_host_changed(self, event: HostChanged) -> None:
        if followed := self._by_name.get(event.name):
            if followed.host.connected:
                self._windows.reopen(event.name)
            else:
                followed.panes.forget_states()
        self._redraw()

    def _redraw(self, _: object = None) -> None:
        """The counts and lists on screen are made afresh on this cue."""
        self._events.publish(LayoutChanged())

    def _on_items_changed(self, _: ItemsChanged) -> None:
        async def pass_on(followed: FollowedHost) -> None:
            if await followed.items.has_news():
                followed.host.catch_up_soon(Stale.ITEMS)

        for followed in self:
            if followed.host.connected:
                spawn(pass_on(followed))
