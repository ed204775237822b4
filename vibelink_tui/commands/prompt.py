"""`agent prompt` and `queue`: guarded prompts, and those that still wait for their agent."""

import asyncio
from typing import Annotated, Any

from vibelink_tui.base.text import iso_time, one_line
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag
from vibelink_tui.panes.pane import Pane
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.progress import PromptProgress
from vibelink_tui.prompts.queue import Prompt, PromptStatus
from vibelink_tui.review.export import item_json
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Query, Reason, Status
from vibelink_tui.wire.errors import Conflict, TimedOut, VibeLinkError

LISTED_CHARACTERS = 60
RECENT_ITEMS = 100

_PromptId = Annotated[str, Positional("A prompt's id, from `queue list`")]


def prompt_json(prompt: Prompt) -> dict[str, object]:
    return {
        "id": prompt.id,
        "paneId": prompt.pane_id,
        "status": prompt.status.value,
        "reason": prompt.reason or None,
        "paused": prompt.paused,
        "createdAt": iso_time(prompt.created_at),
        "text": prompt.text,
    }


def render_delivery(result: dict[str, Any]) -> str:
    if "text" in result:
        return str(result["text"])
    if result["delivery"] == PromptStatus.DELIVERED:
        return "Delivered."
    reason = f": {result['reason']}" if result["reason"] else ""
    return f"Prompt {result['promptId']} is {result['delivery']}{reason}."


def _render_queue(prompts: list[dict[str, Any]]) -> str:
    rows = [
        [p["id"], p["paneId"], p["status"], p["reason"], one_line(p["text"], LISTED_CHARACTERS)]
        for p in prompts
    ]
    return table(["id", "pane", "status", "why", "text"], rows, "No prompt is waiting.")


def _delivery_json(prompt: Prompt) -> dict[str, object]:
    in_flight = prompt.status is PromptStatus.SENDING
    return {
        "delivery": (PromptStatus.UNCONFIRMED if in_flight else prompt.status).value,
        "promptId": prompt.id,
        "paneId": prompt.pane_id,
        "reason": "it is still going in" if in_flight else prompt.reason or None,
    }


async def _answer(progress: PromptProgress, inbox: Inbox) -> str:
    """The turn's item may have been filed from the spool, before its caller was back."""
    try:
        return await progress.answer()
    except VibeLinkError:
        for item in await inbox.store.find(Query(pane_id=progress.prompt.pane_id), RECENT_ITEMS):
            has_result = item.reason in (None, Reason.FAILED, Reason.LIMIT)
            if progress.turn_id and item.turn_id == progress.turn_id and has_result:
                return item.id
        raise


async def deliver(
    call: Call,
    targets: Targets,
    inbox: Inbox,
    delivery: Delivery,
    pane: Pane,
    text: str,
    wait: bool,
    reply_to: Item | None = None,
) -> Json:
    """How `text` fared or, with `wait`, the Review item of the turn that it started."""
    if wait and pane is targets.calling_pane and pane.status and pane.status.busy:
        raise Conflict("An agent cannot wait for its own answer. Give --pane another pane.")
    async with delivery.submit(
        pane, text, wants_answer=wait, reply_to=reply_to, request_id=call.request.invocation
    ) as progress:
        # Only now, since a prompt that is refused must change nothing.
        if reply_to and reply_to.status is Status.UNREAD:
            await inbox.mark([reply_to.id], Status.READ)
        if not wait:
            return _delivery_json(await progress.at_rest(call.timeout))
        try:
            item_id = await asyncio.wait_for(_answer(progress, inbox), call.timeout)
        except TimeoutError:
            where = render_delivery(_delivery_json(progress.prompt))
            if progress.prompt.status is PromptStatus.DELIVERED:
                where = "The prompt was delivered, and its answer will be in Review."
            raise TimedOut(f"No answer came in {call.timeout:g} s. {where}") from None
    item = await inbox.store.get(item_id)
    return {**item_json(item, text=True), "delivery": PromptStatus.DELIVERED.value}


@command(
    "agent prompt",
    examples=[
        "agent prompt --pane reviewer --text 'Now run the tests'",
        "agent prompt --pane reviewer --wait --text - < task.md",
    ],
    render=render_delivery,
    timeout=None,
)
async def prompt(
    call: Call,
    targets: Targets,
    inbox: Inbox,
    delivery: Delivery,
    text: Annotated[str, Flag("The prompt", stdin=True)],
    pane: PaneFlag = None,
    wait: Annotated[bool, Flag("Print the answer of the turn that it starts")] = False,
) -> Json:
    """Give an agent a prompt, as soon as it is safe to.

    It waits in a queue while the agent starts, works or asks something, and while you have a
    half-typed draft in its pane. It is never typed into a dialog or a shell.
    """
    return await deliver(call, targets, inbox, delivery, targets.pane(pane), text, wait)


@command(
    "agent continue",
    examples=["agent continue --pane reviewer"],
    render=render_delivery,
)
async def continue_turn(targets: Targets, delivery: Delivery, pane: PaneFlag = None) -> Json:
    """Continue a cut-off turn.

    During a limit it waits for the reset. It is dropped if the agent goes on by itself.
    """
    return _delivery_json(await delivery.continue_turn(targets.pane(pane, or_focused=True)))


@command("queue list", examples=["queue list --pane reviewer"], render=_render_queue)
async def list_(
    targets: Targets,
    delivery: Delivery,
    pane: Annotated[str | None, Flag("Only those for this pane")] = None,
) -> Json:
    """List the prompts that are queued or unconfirmed, and why."""
    pending = delivery.pending(targets.pane(pane).id if pane else None)
    return [prompt_json(prompt) for prompt in pending]


@command("queue cancel", examples=["queue cancel 4"], render=lambda p: f"Cancelled {p['id']}.")
async def cancel(delivery: Delivery, id: _PromptId) -> Json:
    """Take a prompt out of the queue."""
    return prompt_json(await delivery.cancel(id))


@command("queue release", examples=["queue release --pane reviewer"], render=_render_queue)
async def release(targets: Targets, delivery: Delivery, pane: PaneFlag = None) -> Json:
    """Let a pane's paused prompts go in.

    It also tells VibeLink that the pane's input box holds no draft.
    """
    released = await delivery.release(targets.pane(pane).id)
    return [prompt_json(prompt) for prompt in released]


@command(
    "queue resend",
    examples=["queue resend 4", "queue resend 4 --pane reviewer"],
    render=lambda prompt: f"Prompt {prompt['id']} is queued again.",
)
async def resend(
    targets: Targets,
    delivery: Delivery,
    id: _PromptId,
    pane: Annotated[str | None, Flag("Send it to this pane instead")] = None,
) -> Json:
    """Queue an unconfirmed prompt again. Look at its pane first: the agent may have it."""
    return prompt_json(await delivery.resend(id, targets.pane(pane) if pane else None))
