"""Copies of a host's Review items in our own database, with their statuses kept in step.

So listing, counting and searching never wait for the network, and work while a host is lost.
"""

import asyncio
import time
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from msgspec.structs import asdict

from vibelink_tui.base.host_ids import host_of, own_id, qualified
from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.host import Host, TooOld
from vibelink_tui.hosts.record import HostFileStore
from vibelink_tui.hosts.results import HostItem
from vibelink_tui.review.export import item_json
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Kind, NewItem, Query, Reason, Status
from vibelink_tui.review.usage import Usage
from vibelink_tui.wire.errors import NotFound

E = TypeVar("E", bound=StrEnum)

LATEST = 100  # that a new host brings, besides its unread ones
MAX_FOLLOWED = 2000  # the newest, whose statuses are kept in step
FETCHED_TOGETHER = 3  # an answer may take 16 MB
MAX_NAME = 80
LONGEST_LIMIT_SECONDS = 366 * 24 * 3600


class ItemCopies:
    def __init__(self, host: Host, store: HostFileStore, inbox: Inbox) -> None:
        self._host = host
        self._store = store
        self._compared = store.record.statuses
        self._inbox = inbox

    async def catch_up(self) -> None:
        before = dict(self._compared)
        copies = await self._copies()
        for key, copy in copies.items():
            await self._send_status(key, copy)
        listed = await self._list(copies)
        known = copies.keys() | self._compared.keys()  # also those that were deleted here
        await self._copy([item for key, item in reversed(listed.items()) if key not in known])
        copies = await self._copies()  # the user may have marked some meanwhile
        for key in listed.keys() & copies.keys():
            await self._take_status(key, copies[key], listed[key])
            # An agent may record its tokens after its answer.
            if (usage := _usage_of(listed[key])) and usage != copies[key].usage:
                await self._inbox.set_usage(copies[key].id, usage)
        for key in self._compared.keys() - copies.keys() - listed.keys():
            del self._compared[key]
        if self._compared != before:
            await self._store.save()

    async def has_news(self) -> bool:
        """Whether a status has changed here that the host is yet to hear of."""
        copies = (await self._copies()).items()
        return any(self._compared.get(key, (c.status,))[0] != c.status for key, c in copies)

    async def delete_all(self) -> None:
        await self._inbox.delete(await self._inbox.store.ids_matching(Query(host=self._host.name)))

    async def _copies(self) -> dict[str, Item]:
        found = await self._inbox.store.find(Query(host=self._host.name), MAX_FOLLOWED)
        return {str(item.turn_id): item for item in found}

    async def _list(self, copies: dict[str, Item]) -> dict[str, HostItem]:
        """Newest first, and back to where we left off."""

        async def ask(limit: int, *filters: str) -> dict[str, HostItem]:
            words = ["review", "list", "--limit", str(limit), *filters]
            items = await self._host.ask(words, list[HostItem])
            return {self._key(item): item for item in items[:limit]}

        latest, unread = await asyncio.gather(
            ask(LATEST), ask(MAX_FOLLOWED // 2, "--status=unread")
        )
        out_of_sight = copies.keys() - latest.keys() - unread.keys()
        has_gap = self._compared and self._compared.keys().isdisjoint(latest)
        read_there = any(self._compared.get(k, ("", ""))[1] == Status.UNREAD for k in out_of_sight)
        if len(latest) == LATEST and (has_gap or read_there):
            latest = await ask(MAX_FOLLOWED // 2)
        return latest | unread

    async def _copy(self, items: list[HostItem]) -> None:
        for start in range(0, len(items), FETCHED_TOGETHER):
            ids = [item.id for item in items[start : start + FETCHED_TOGETHER]]
            for item in (await self._host.ask(["review", "export", *ids], list[HostItem]))[
                : len(ids)
            ]:
                new = self._as_new(item)
                await self._inbox.file(new, quietly=new.status is not Status.UNREAD)
                self._compared[self._key(item)] = (new.status, item.status)

    async def _send_status(self, key: str, copy: Item) -> None:
        here, there = self._compared.get(key, (copy.status, copy.status))
        if copy.status != here:
            try:
                await self._host.ask(["review", copy.status, own_item_id(copy.turn_id)], HostItem)
                there = copy.status
            except (TooOld, NotFound):
                pass  # the first release has no `review read`, so there it stays unread
        self._compared[key] = (copy.status, there)

    async def _take_status(self, key: str, copy: Item, item: HostItem) -> None:
        here, there = self._compared.get(key, (copy.status, ""))
        if copy.status == here and item.status != there:
            status = _member(Status, item.status, copy.status)
            self._compared[key] = (status, item.status)
            await self._inbox.set_statuses({copy.id: status})

    def _key(self, item: HostItem) -> str:
        """With its time, as a host whose database was lost counts from 1 again."""
        return qualified(self._host.name, f"{item.id}@{item.created_at.timestamp():.3f}")

    def _as_new(self, item: HostItem) -> NewItem:
        name = self._host.name
        pane_id = qualified(name, item.pane_id)
        kind = _member(Kind, item.kind, Kind.ANSWER)
        created_at = min(max(0.0, item.created_at.timestamp()), time.time())  # clocks differ
        latest = created_at + LONGEST_LIMIT_SECONDS
        resets_at = min(max(0.0, item.resets_at.timestamp()), latest) if item.resets_at else None
        # No `cwd` and no `resume`: either would make something here act on a host's word.
        return NewItem(
            key=f"{pane_id}/{self._key(item)}",
            turn_id=self._key(item),
            kind=kind,
            reason=_member(Reason, item.reason, Reason.FAILED) if kind is Kind.ERROR else None,
            status=_member(Status, item.status, Status.READ),
            workspace_id=qualified(name, item.workspace_id),
            workspace_name=qualified(name, one_line(item.workspace_name, MAX_NAME)),
            pane_id=pane_id,
            agent=one_line(item.agent, MAX_NAME),
            branch=item.branch and one_line(item.branch, MAX_NAME),
            prompt=item.prompt,
            text=item.text,
            created_at=created_at,
            started_at=item.duration_seconds and created_at - item.duration_seconds,
            payload_cut=item.payload_cut,
            resets_at=resets_at,
            usage=_usage_of(item),
        )


def own_item_id(turn_id: str | None) -> str:
    """Of a copy, as its host knows it."""
    return own_id(str(turn_id)).partition("@")[0]


def json_with_host(item: Item) -> dict[str, object]:
    """With the ids that `--host` takes."""
    if (host := host_of(item.pane_id)) is None:
        return {**item_json(item), "host": None}
    return {
        **item_json(item),
        "host": host,
        "id": own_item_id(item.turn_id),
        "workspaceId": own_id(item.workspace_id),
        "workspaceName": own_id(item.workspace_name),
        "paneId": own_id(item.pane_id),
    }


def _usage_of(item: HostItem) -> Usage | None:
    if item.usage is None:
        return None
    model = item.usage.model and one_line(item.usage.model, MAX_NAME)
    return replace(Usage(**asdict(item.usage)), model=model)


def _member(kind: type[E], value: str | None, otherwise: E) -> E:
    """A newer release may have more of them."""
    return next((member for member in kind if member == value), otherwise)
