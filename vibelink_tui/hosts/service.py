"""All the hosts: adding and removing them, and keeping what each has among our own."""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.notices import Notice
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.hosts.host import Host, HostChanged
from vibelink_tui.hosts.items import ItemCopies
from vibelink_tui.hosts.outbox import Outbox
from vibelink_tui.hosts.record import HostFileStore, HostRecord
from vibelink_tui.hosts.remote_panes import PanesOfHost, RemotePane
from vibelink_tui.hosts.windows import SHOWS, Windows
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.elsewhere import RemotePaneChanged
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import FocusChanged, LayoutChanged
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.events import ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.wire.errors import Conflict, NotFound, VibeLinkError
from vibelink_tui.wire.files import private_directory


class FollowedHost:
    """A host, with what we keep of it."""

    def __init__(
        self, host: Host, store: HostFileStore, items: ItemCopies, events: EventBus
    ) -> None:
        self.host = host
        self.store = store
        self.items = items
        self.panes = PanesOfHost(host, events)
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
        audience: Audience,
        inbox: Inbox,
    ) -> None:
        self.folder = data_dir / "hosts"
        self._events = events
        self._environment = environment
        self._panes = panes
        self._audience = audience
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
        return self._by_name.get(host_of(any_id) or "")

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
        async def catch_up() -> None:
            await asyncio.gather(followed.panes.catch_up(), followed.items.catch_up())
            self._tidy_windows(followed)
            await followed.outbox.catch_up()

        followed.following = spawn(followed.host.follow(catch_up))

    async def remove(self, name: str) -> None:
        """Its server and its panes go on. Our copies of its items are deleted."""
        removed = self._by_name.pop(self[name].host.name)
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

    def _make(self, store: HostFileStore) -> FollowedHost:
        host = Host(store.record.address, self.folder, self._environment, self._events)
        items = ItemCopies(host, store, self._inbox, self._is_in_view)
        made = self._by_name[host.name] = FollowedHost(host, store, items, self._events)
        return made

    def _is_in_view(self, pane_id: str) -> bool:
        window = self._windows.find(pane_id)
        return window is not None and self._audience.is_looking_at(window.id)

    def _tidy_windows(self, followed: FollowedHost) -> None:
        for window in self._windows.of(followed.host.name):
            if followed.panes.get(window.launch.env[SHOWS]) is None:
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
                followed.host.catch_up_soon()

        for followed in self:
            if followed.host.connected:
                spawn(pass_on(followed))
