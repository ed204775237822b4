"""One way in for all prompts: those for a host's panes go to its outbox."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.events import EventBus
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hosts.items import own_item_id
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.progress import PromptProgress
from vibelink_tui.prompts.queue import Prompt
from vibelink_tui.review.items import Item
from vibelink_tui.wire.errors import InvalidArguments


class DeliveryToAnyHost(Delivery):
    def __init__(
        self,
        hosts: Hosts,
        data_dir: Path,
        events: EventBus,
        panes: Panes,
        agents: Agents,
        adapters: Adapters,
        diffs: Diffs,
        configuration: Configuration,
    ) -> None:
        super().__init__(data_dir, events, panes, agents, adapters, diffs, configuration)
        self._hosts = hosts

    @asynccontextmanager
    async def submit(
        self,
        pane: Pane,
        text: str,
        *,
        wants_answer: bool,
        request_id: str = "",
        reply_to: Item | None = None,
    ) -> AsyncIterator[PromptProgress]:
        if (owner := self._hosts.owner_of(pane.id)) is None:
            async with super().submit(
                pane, text, wants_answer=wants_answer, request_id=request_id, reply_to=reply_to
            ) as progress:
                yield progress
            return
        if wants_answer:
            raise InvalidArguments(f"To wait for an answer there, use --host {owner.host.name}.")
        agent = pane.status.agent if pane.status else ""
        item_id = own_item_id(reply_to.turn_id) if reply_to else None
        prompt = await owner.outbox.add(pane.id, agent, text, item_id)
        progress = PromptProgress(prompt, wants_answer=False)
        progress.close(prompt.id)  # the outbox takes it from here
        yield progress

    def pending(self, pane_id: str | None = None) -> list[Prompt]:
        elsewhere = (prompt for followed in self._hosts for prompt in followed.outbox.pending())
        return [*super().pending(pane_id), *(p for p in elsewhere if pane_id in (None, p.pane_id))]

    async def cancel(self, prompt_id: str) -> Prompt:
        if (owner := self._hosts.owner_of(prompt_id)) is None:
            return await super().cancel(prompt_id)
        return await owner.outbox.cancel(prompt_id)

    async def resend(self, prompt_id: str, pane: Pane | None = None) -> Prompt:
        if (owner := self._hosts.owner_of(prompt_id)) is None:
            return await super().resend(prompt_id, pane)
        if pane is not None:
            raise InvalidArguments(f"That prompt is for {owner.host.name}, so it keeps its pane.")
        return await owner.outbox.resend(prompt_id)

    async def release(self, pane_id: str) -> list[Prompt]:
        if (owner := self._hosts.owner_of(pane_id)) is None:
            return await super().release(pane_id)
        await owner.outbox.release(pane_id)
        return self.pending(pane_id)
