"""`vibelink review`: the agents' answers, for scripts and for other agents."""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import as_patch, table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.prompt import deliver, render_delivery
from vibelink_tui.commands.terminal import PaneFlag
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.hosts.items import json_with_host
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.review.export import CUT_NOTE, item_json, item_markdown
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item, Query, Status
from vibelink_tui.wire import envelope
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound

DEFAULT_LIMIT = 100
EXPORT_PAGE = 200

Id = Annotated[str, Positional("The item, as `review list` shows it")]
StatusFilter = Annotated[Status | None, Flag("Only items with this status")]
Search = Annotated[str, Flag("Only items whose answer or prompt holds all of these words")]
AgentFilter = Annotated[str | None, Flag("Only this agent's items")]
WorkspaceFilter = Annotated[str | None, Flag("Only this workspace's items (default: all)")]
PaneFilter = Annotated[str | None, Flag("Only this pane's items")]


def _render_list(items: Sequence[Mapping[str, Any]]) -> str:
    rows = (
        [
            " ".join(filter(None, [item.get("host"), item["id"]])),
            item["status"],
            item["agent"],
            item["workspaceName"],
            item["createdAt"][:19] + "Z",
            ("Failed: " if item["kind"] == "error" else "") + item["summary"],
        ]
        for item in items
    )
    return table(["id", "status", "agent", "workspace", "finished", "summary"], rows, "No items.")


def _render_item(item: Mapping[str, Any]) -> str:
    return f"{CUT_NOTE}\n\n{item['text']}" if item["payloadCut"] else str(item["text"])


def _render_diff(diff: Mapping[str, Any]) -> str:
    notes = "".join(f"# {printable(note)}\n" for note in diff["notes"])
    if not diff["patch"]:
        return notes + str(diff["unavailable"] or "No files changed.")
    return as_patch(diff["patch"], notes)


def _render_status(item: Mapping[str, Any]) -> str:
    return f"Item {item['id']} is {item['status']}."


@command(
    "review list",
    examples=["review list --status unread", "review list --search 'token refresh' --agent claude"],
    render=_render_list,
)
async def list_items(
    targets: Targets,
    inbox: Inbox,
    status: StatusFilter = None,
    search: Search = "",
    agent: AgentFilter = None,
    workspace: WorkspaceFilter = None,
    pane: PaneFilter = None,
    limit: Annotated[int, Flag("At most this many")] = DEFAULT_LIMIT,
    all_hosts: Annotated[bool, Flag("Also those of other hosts, with their ids there")] = False,
) -> Json:
    """List the agents' answers and failures, newest first."""
    if limit < 0:
        raise InvalidArguments("--limit cannot be negative.")
    query = await _query(targets, inbox, status, search, agent, workspace, pane)
    if all_hosts:
        return list(map(json_with_host, await inbox.store.find(replace(query, host=None), limit)))
    return [item_json(item) for item in await inbox.store.find(query, limit)]


@command("review show", examples=["review show 12"], render=_render_item)
async def show(inbox: Inbox, id: Id) -> Json:
    """Print an item's answer.

    With --json, also its prompt and the hook's payload. The item's status does not change.
    """
    store = inbox.store
    item, payload = await store.get(id), await store.payload(id)
    return {**item_json(item, text=True), "payload": payload.decode(errors="replace")}


@command(
    "review diff",
    examples=["review diff 12", "review diff 12 --since-done"],
    render=_render_diff,
    timeout=60,
)
async def diff(
    inbox: Inbox,
    diffs: Diffs,
    id: Id,
    since_done: Annotated[bool, Flag("Start after the pane's last item marked done")] = False,
) -> Json:
    """Print what an item's turn changed, as a unified diff."""
    item = await inbox.store.get(id)
    changes = await diffs.with_patch(await inbox.diff(item, since_done=since_done))
    return {**_diff_json(changes), "reverted": diffs.reverts.is_reverted(item.turn_id)}


@command("agent diff", examples=["agent diff --pane reviewer"], render=_render_diff, timeout=60)
async def diff_so_far(targets: Targets, diffs: Diffs, pane: PaneFlag = None) -> Json:
    """Print what an agent's open turn has changed so far, as a unified diff."""
    turn = targets.pane(pane, or_focused=True).turn
    return _diff_json(await diffs.with_patch(await diffs.so_far(turn.id if turn else None)))


def _diff_json(changes: TurnDiff) -> dict[str, object]:
    files = [
        {
            "path": file.path,
            "oldPath": file.old_path,
            "change": file.change,
            "added": file.added,
            "removed": file.removed,
            "omitted": file.omitted,
        }
        for file in changes.files
    ]
    return {
        "patch": changes.patch,
        "files": files,
        "notes": changes.notes,
        "unavailable": changes.unavailable,
        "root": changes.comparison and str(changes.comparison.root),
    }


@command(
    "review reply",
    examples=["review reply 12 --text 'Add a test for that'", "review reply 12 --text - --wait"],
    render=render_delivery,
    timeout=None,
)
async def reply(
    call: Call,
    targets: Targets,
    inbox: Inbox,
    delivery: Delivery,
    id: Id,
    text: Annotated[str, Flag("The prompt; - reads standard input", stdin=True)],
    wait: Annotated[bool, Flag("Wait for the answer to it, and print that")] = False,
) -> Json:
    """Send a prompt to the agent that gave an answer, as `agent prompt` does."""
    item = await inbox.store.get(id)
    pane = inbox.pane_to_reply_to(item.pane_id, item.agent)
    return await deliver(call, targets, inbox, delivery, pane, text, wait, item)


@command("review done", examples=["review done 12"], render=_render_status)
async def done(inbox: Inbox, id: Id) -> Json:
    """Mark an item as done."""
    return await _mark(inbox, id, Status.DONE)


@command("review read", examples=["review read 12"], render=_render_status)
async def read(inbox: Inbox, id: Id) -> Json:
    """Mark an item as read."""
    return await _mark(inbox, id, Status.READ)


@command("review unread", examples=["review unread 12"], render=_render_status)
async def unread(inbox: Inbox, id: Id) -> Json:
    """Mark an item as unread."""
    return await _mark(inbox, id, Status.UNREAD)


@command("review undo", examples=["review undo"], render=_render_list)
async def undo(inbox: Inbox) -> Json:
    """Take back the last marking as done."""
    if not (item_ids := await inbox.undo_done()):
        raise Conflict("There is nothing to undo. `vibelink review unread ID` reopens any item.")
    return [item_json(item) for item in await inbox.store.several(item_ids)]


@command(
    "review export",
    examples=["review export > answers.md", "review export 12 --diff --format json"],
    streams=True,
    timeout=None,
)
async def export(
    call: Call,
    targets: Targets,
    inbox: Inbox,
    diffs: Diffs,
    ids: Annotated[list[str], Positional("The items (default: all that match)", name="id")],
    format: Annotated[
        Literal["markdown", "json"] | None, Flag("Default: markdown, or json with --json")
    ] = None,
    diff: Annotated[bool, Flag("Include what each turn changed")] = False,
    status: StatusFilter = None,
    search: Search = "",
    agent: AgentFilter = None,
    workspace: WorkspaceFilter = None,
    pane: PaneFilter = None,
) -> Json:
    """Print items with their prompts and whole answers, newest first."""
    query = await _query(targets, inbox, status, search, agent, workspace, pane)
    as_json = format == "json" or (call.json and format is None)
    named = [await inbox.store.get(each) for each in ids or ()]  # fails before any output
    # There may be more than fits in memory, so the output is written item by item.
    shape = ["@"] if as_json else {"text": "@"}
    whole = envelope.success(shape) if call.json else '["@"]\n' if as_json else "@"
    opening, _, closing = whole.partition('"@"' if as_json else "@")
    await call.write(opening)
    first = True
    async for item in _exported(inbox, named, query):
        patch = (await diffs.with_patch(await inbox.diff(item))).patch if diff else ""
        if as_json:
            record = item_json(item, text=True) | ({"patch": patch} if diff else {})
            await call.write(("" if first else ",") + envelope.json_line(record)[:-1])
        else:
            text = ("" if first else "\n---\n\n") + printable(item_markdown(item, patch))
            await call.write(envelope.json_line(text)[1:-2] if call.json else text)
        first = False
    await call.write(closing)
    return None


async def _exported(inbox: Inbox, named: list[Item], query: Query) -> AsyncIterator[Item]:
    for item in named:
        yield item
    store, before = inbox.store, None
    while not named and (page := await store.find(query, EXPORT_PAGE, before)):
        for item in page:
            yield await store.get(item.id)
        before = page[-1].position


async def _mark(inbox: Inbox, item_id: str, status: Status) -> Json:
    await inbox.mark([item_id], status)
    (item,) = await inbox.store.several([item_id])
    return item_json(item)


async def _query(
    targets: Targets,
    inbox: Inbox,
    status: Status | None,
    words: str,
    agent: str | None,
    workspace: str | None,
    pane: str | None,
) -> Query:
    """Items outlive their workspaces and panes, so those need not exist any more."""
    workspace_id = await _workspace_id(targets, inbox, workspace) if workspace else None
    try:
        pane_id = targets.pane(pane).id if pane else None
    except NotFound:
        if not await inbox.store.find(Query(pane_id=pane), 1):
            raise
        pane_id = pane
    return Query(words, (status,) if status else tuple(Status), agent, workspace_id, pane_id, "")


async def _workspace_id(targets: Targets, inbox: Inbox, selector: str) -> str:
    try:
        return targets.workspace(selector).id
    except NotFound:
        for workspace_id, name in (await inbox.store.facets()).workspaces.items():
            if selector.casefold() in (workspace_id.casefold(), name.casefold()):
                return workspace_id
        raise
