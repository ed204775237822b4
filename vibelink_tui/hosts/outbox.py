"""Replies to a host's agents. They are kept here until the host says that they went in.

One is stored as `sending` before it leaves. If the link or the server then dies, it comes back as
`unconfirmed`, and goes again only at the user's word. So it is never lost, and never sent twice.
"""

import secrets
import time

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import own_id, qualified
from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.record import HostFileStore, HostReply
from vibelink_tui.hosts.results import HostDelivery, HostPrompt, HostResult
from vibelink_tui.prompts.queue import Prompt, PromptStatus, clean_text
from vibelink_tui.prompts.stored_queue import QueueChanged
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound, VibeLinkError

_IN_DOUBT = "the link was lost while it was on its way"
MAX_REASON = 200


class Outbox:
    def __init__(self, host: Host, store: HostFileStore, events: EventBus) -> None:
        self._host = host
        self._store = store
        self._events = events
        self._replies = store.record.replies
        for reply in self._replies:
            if reply.status is PromptStatus.SENDING:
                reply.status, reply.reason = PromptStatus.UNCONFIRMED, _IN_DOUBT

    def pending(self) -> list[Prompt]:
        return [self._as_prompt(reply) for reply in self._replies]

    async def add(self, pane_id: str, agent: str, text: str, item_id: str | None) -> Prompt:
        reply_id = qualified(self._host.name, secrets.token_hex(3))
        reply = HostReply(reply_id, own_id(pane_id), agent, clean_text(text), time.time(), item_id)
        self._replies.append(reply)
        try:
            await self._changed(reply)
        except VibeLinkError:  # the caller is told, and still has the text
            self._replies.remove(reply)
            raise
        self._host.catch_up_soon()
        return self._as_prompt(reply)

    async def cancel(self, reply_id: str) -> Prompt:
        reply = self._at_rest(reply_id)
        if reply.prompt_id:
            await self._host.ask(["queue", "cancel", reply.prompt_id], HostResult)
        return await self._finish(reply, PromptStatus.CANCELLED)

    async def resend(self, reply_id: str) -> Prompt:
        reply = self._at_rest(reply_id)
        if reply.prompt_id:
            await self._host.ask(["queue", "resend", reply.prompt_id], HostResult)
        reply.status, reply.reason, reply.paused = PromptStatus.QUEUED, "", False
        await self._changed(reply)
        self._host.catch_up_soon()
        return self._as_prompt(reply)

    async def release(self, pane_id: str) -> None:
        waiting = [reply for reply in self._replies if reply.pane_id == own_id(pane_id)]
        if any(reply.prompt_id for reply in waiting):
            await self._host.ask(["queue", "release", "--pane", own_id(pane_id)], list[HostResult])
        for reply in waiting:
            if reply.paused and not reply.prompt_id:
                await self.resend(reply.id)

    async def catch_up(self) -> None:
        if any(reply.prompt_id for reply in self._replies):
            await self._follow_hosts_queue()
        blocked: set[str] = set()  # panes, whose later replies keep their order
        for reply in list(self._replies):
            if reply.prompt_id is None and reply in self._replies:
                is_due = reply.status is PromptStatus.QUEUED and not reply.paused
                if not (is_due and reply.pane_id not in blocked and await self._send(reply)):
                    blocked.add(reply.pane_id)

    async def _send(self, reply: HostReply) -> bool:
        """Whether the host took it."""
        reply.status = PromptStatus.SENDING
        # Given the item, the host holds the reply back from a conversation that never asked.
        to_pane = ["agent", "prompt", "--pane", reply.pane_id]
        words = [*(["review", "reply", reply.item_id] if reply.item_id else to_pane), "--text", "-"]
        try:
            await self._changed(reply)
            sent = await self._host.ask(words, HostDelivery, reply.text.encode())
        except (Conflict, InvalidArguments, NotFound) as refusal:
            reply.item_id = None  # the item may be gone, and a release means "to that pane"
            reply.status, reply.reason, reply.paused = PromptStatus.QUEUED, str(refusal), True
            await self._changed(reply)
            return False
        except BaseException:  # also when cancelled; on disk it stays `sending`, which means this
            reply.status, reply.reason = PromptStatus.UNCONFIRMED, _IN_DOUBT
            self._events.publish(self._event(reply))
            raise
        if sent.delivery == PromptStatus.DELIVERED:
            await self._finish(reply, PromptStatus.DELIVERED)
        else:
            reply.prompt_id = sent.prompt_id
            await self._take(reply, HostPrompt(sent.prompt_id, sent.delivery, sent.reason))
        return True

    async def _follow_hosts_queue(self) -> None:
        queue = {
            each.id: each for each in await self._host.ask(["queue", "list"], list[HostPrompt])
        }
        for reply in [reply for reply in self._replies if reply.prompt_id]:
            if reply.prompt_id in queue:
                await self._take(reply, queue[reply.prompt_id])
            else:
                await self._finish(reply, PromptStatus.DELIVERED)

    async def _take(self, reply: HostReply, there: HostPrompt) -> None:
        in_doubt = there.status == PromptStatus.UNCONFIRMED
        status = PromptStatus.UNCONFIRMED if in_doubt else PromptStatus.QUEUED
        now = (status, one_line(there.reason or "", MAX_REASON), there.paused)
        if now != (reply.status, reply.reason, reply.paused):
            reply.status, reply.reason, reply.paused = now
            await self._changed(reply)

    async def _finish(self, reply: HostReply, status: PromptStatus) -> Prompt:
        reply.status = status
        self._replies[:] = [each for each in self._replies if each is not reply]
        await self._changed(reply)
        return self._as_prompt(reply)

    async def _changed(self, reply: HostReply) -> None:
        await self._store.save()
        self._events.publish(self._event(reply))

    def _event(self, reply: HostReply) -> QueueChanged:
        prompt = self._as_prompt(reply)
        return QueueChanged(prompt.pane_id, prompt)

    def _at_rest(self, reply_id: str) -> HostReply:
        if (reply := next((each for each in self._replies if each.id == reply_id), None)) is None:
            raise NotFound(f"There is no prompt {reply_id!r}. `vibelink queue list` shows them.")
        if reply.status is PromptStatus.SENDING:
            raise Conflict(f"Prompt {reply_id} is on its way to {self._host.name}.")
        return reply

    def _as_prompt(self, reply: HostReply) -> Prompt:
        host = self._host
        waits = reply.status is PromptStatus.QUEUED and not host.connected
        return Prompt(
            reply.id,
            qualified(host.name, reply.pane_id),
            reply.agent,
            reply.text,
            reply.created_at,
            reply.status,
            reply.reason or (f"{host.name} is offline" if waits else ""),
            reply.paused,
        )
