"""`task add`, `start` and `wait`: tasks that begin when their turn comes."""

import asyncio
from contextlib import ExitStack
from typing import Annotated, Any

from vibelink_tui.adapters.state import State
from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.task import BranchWord, TaskTargets, queued_json, task_json
from vibelink_tui.commands.terminal import WorkspaceFlag
from vibelink_tui.panes.events import PaneClosed, PaneExited, TurnEnded
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Query, Status
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import TaskChanged, TaskStatus
from vibelink_tui.wire.errors import Conflict


def _render(task: dict[str, Any]) -> str:
    return f"{task['branch']}: {task['waitsFor'] or 'started'}"


@command(
    "task add",
    examples=[
        "task add --prompt 'Paginate /orders' --branch paginate",
        "task add --prompt 'Document pagination' --agent codex --after paginate",
    ],
    render=_render,
    timeout=None,
)
async def add(
    call: Call,
    targets: Targets,
    tasks: Tasks,
    queue: TaskQueue,
    prompt: Annotated[str, Flag("What the agent is to do", stdin=True)],
    agent: Annotated[str | None, Flag("The agent or profile; by default `tasks.agent`")] = None,
    branch: Annotated[str, Flag("Its branch; by default one named after the prompt")] = "",
    after: Annotated[str | None, Flag("Start once the task on this branch has landed")] = None,
    base: Annotated[str | None, Flag("The branch that it starts from and lands on")] = None,
    title: Annotated[str | None, Flag("By default the prompt's first line")] = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Queue a task. It starts in a worktree of its own when a slot is free."""
    async with targets.workspace_for_new_pane(workspace, None) as place:
        earlier = await tasks.find(place.folder, after) if after is not None else None
        if earlier and earlier.status is TaskStatus.DISCARDED:
            raise Conflict(f"{after} was discarded, so it will not land. Restore it first.")
        task = await queue.add(
            prompt,
            agent,
            place,
            place.folder,
            branch=branch,
            base=base,
            title=title,
            after=earlier,
            caller_env=call.caller_env,
        )
    return queued_json(task, tasks, queue)


@command("task start", examples=["task start paginate"], render=_render, timeout=None)
async def start(
    which: TaskTargets,
    tasks: Tasks,
    queue: TaskQueue,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Start a queued task now, whatever it waits for."""
    task = await which.task(branch, workspace)
    await queue.start_now(task)
    return queued_json(task, tasks, queue)


@command(
    "task wait",
    examples=["task wait paginate --timeout 900"],
    render=lambda task: task["answer"] or task["state"],
    timeout=None,
)
async def wait(
    which: TaskTargets,
    tasks: Tasks,
    queue: TaskQueue,
    inbox: Inbox,
    events: EventBus,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Wait until a task has started and its agent has stopped working, and give its answer."""
    task = await which.task(branch, workspace)
    if task is which.own:
        raise Conflict("That is the task of this pane, so the wait would never end.")
    news = asyncio.Event()
    with ExitStack() as subscriptions:
        for cue in (TaskChanged, StatusChanged, TurnEnded, PaneExited, PaneClosed):
            subscriptions.callback(events.subscribe(cue, lambda _: news.set()))
        while queue.is_pending(task) or _is_working(tasks.agent_pane(task)):
            await news.wait()
            news.clear()
    if (queued := queue.entry_of(task)) is not None:
        raise Conflict(f"{task.branch} {queue.reason_to_wait(queued)}")
    pane = tasks.agent_pane(task)
    items = await inbox.store.find(Query(pane_id=pane.id), 1) if pane else []
    item = await inbox.store.get(items[0].id) if items else None
    if item and item.status is Status.UNREAD:  # else it would hold up the caller's queue
        await inbox.mark([item.id], Status.READ)
    result = {"state": _state(pane), "itemId": item and item.id, "answer": item and item.text}
    return {**task_json(task, tasks), **result}


def _is_working(pane: Pane | None) -> bool:
    if pane is None or pane.status is None or pane.status.state is State.WAITING:
        return False
    return pane.status.busy or pane.turn is not None  # it stays open until its answer is filed


def _state(pane: Pane | None) -> str:
    return pane.status.label.split()[0] if pane and pane.status else "stopped"
