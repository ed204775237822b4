"""`task`: what is in flight in the workspace's repository."""

import asyncio
import os
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from vibelink_tui.base.text import iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import as_patch, fields, table
from vibelink_tui.commands.engine.services import PerCall
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import WorkspaceFlag
from vibelink_tui.git.command import Git
from vibelink_tui.panes.pane import Pane
from vibelink_tui.tasks.changed_files import changed_files
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Task, TaskProgress
from vibelink_tui.wire.errors import Conflict, InvalidArguments
from vibelink_tui.worktrees.repository import Repository

MAX_PATCH_BYTES = 32 * 1024 * 1024
MAX_LISTED_PROMPT = 4000  # characters

BranchWord = Annotated[
    str | None, Positional("The task's branch or id; by default the calling pane's")
]


@dataclass(frozen=True)
class TaskTargets(PerCall):
    """Which task a caller means."""

    _call: Call
    _targets: Targets
    _tasks: Tasks

    @property
    def own(self) -> Task | None:
        pane = self._targets.calling_pane
        if pane:
            pane.check_foreground()
        return self._tasks.of_pane(pane) if pane else None

    def caller_in(self, task: Task) -> Pane | None:
        """The task's own pane, if a program there is asking."""
        own = not self._call.from_keys and self.own is task
        return self._targets.calling_pane if own else None

    def folder(self, workspace: str | None) -> str:
        own = self.own if workspace is None else None
        return str(own.path) if own else self._targets.workspace(workspace).folder

    async def task(self, branch: str | None, workspace: str | None) -> Task:
        if branch is not None:
            return self._tasks.get(branch) or await self._tasks.find(self.folder(workspace), branch)
        if (own := self.own) is None:
            raise InvalidArguments("Which task? Give a branch from `vibelink task list`.")
        await self._tasks.in_repository(str(own.path))
        return own


def task_json(task: Task, tasks: Tasks) -> dict[str, object]:
    check = task.check and {
        "state": task.check_state,
        "command": task.check.command,
        "summary": task.check.summary,
        "exitCode": task.check.exit_code,
        "startedAt": iso_time(task.check.started_at),
        "seconds": round(task.check.seconds, 1),
        "output": task.check.output,
    }
    progress = asdict(task.progress or TaskProgress())
    del progress["tree"]
    return {
        "id": task.id,
        "title": task.title,
        "branch": task.branch,
        "base": task.base,
        "guessed": task.guessed,
        "path": task.path and str(task.path),
        "workspaceId": task.workspace_id,
        "paneIds": [pane.id for pane in tasks.panes_of(task)],
        "status": task.status.value,
        **progress,
        "conflicts": [{"with": each.other, "files": list(each.files)} for each in task.conflicts],
        "check": check,
        "port": task.port,
        "url": task.url,
        "race": task.race,
        "note": task.setback.summary if task.setback else task.note or None,
        "createdAt": iso_time(task.created_at),
        "hasWorktree": task.has_worktree,
        "busy": task.busy or None,
        "setback": task.setback and task.setback.summary,
    }


def queued_json(task: Task, tasks: Tasks, queue: TaskQueue) -> dict[str, object]:
    """With what the queue knows of it."""
    queued = queue.entry_of(task)
    return {
        **task_json(task, tasks),
        "waitsFor": queued and queue.reason_to_wait(queued),
        "queued": queued
        and {
            "agent": queued.agent,
            "prompt": queued.prompt[:MAX_LISTED_PROMPT],
            "problem": queued.problem or None,
        },
    }


def _base(task: dict[str, Any]) -> str:
    return f"{task['base']} (a guess)" if task["guessed"] else str(task["base"])


def _size(task: dict[str, Any]) -> str:
    return f"{task['files']} +{task['additions']} -{task['deletions']}"


def _render_list(tasks: list[dict[str, Any]]) -> str:
    rows = [
        [
            *(task["branch"], _base(task), task["status"], _size(task)),
            task["check"] and task["check"]["state"],
            ", ".join(clash["with"] for clash in task["conflicts"]) or None,
            task["title"],
        ]
        for task in tasks
    ]
    empty = "No tasks. `vibelink agent start claude --worktree BRANCH` starts one."
    return table(["branch", "base", "status", "files", "check", "clashes", "title"], rows, empty)


def render_task(task: dict[str, Any]) -> str:
    clashes = (f"with {each['with']} in {', '.join(each['files'])}" for each in task["conflicts"])
    check = task["check"]
    shown = {
        **{name: task[name] for name in ("title", "branch", "status", "path", "port")},
        "base": f"{_base(task)}: {task['ahead']} ahead, {task['behind']} behind",
        "files": _size(task),
        "panes": " ".join(task["paneIds"]),
        "conflicts": "; ".join(clashes),
        "check": check and f"{check['state']}: {check['command']}",
        "url": task["url"],
        "note": task["note"],
    }
    lines = fields({name: value for name, value in shown.items() if value})
    return f"{lines}\n\n{check['output']}" if check and check["state"] == "failed" else lines


@command("task list", examples=["--json task list"], render=_render_list, timeout=None)
async def list_tasks(
    which: TaskTargets,
    tasks: Tasks,
    queue: TaskQueue,
    surveyor: Surveyor,
    workspace: WorkspaceFlag = None,
    all: Annotated[bool, Flag("Those of every repository")] = False,
    quick: Annotated[bool, Flag("As last measured, without a look at their files")] = False,
) -> Json:
    """List the tasks of the workspace's repository, the oldest first."""
    found = list(tasks) if all else await tasks.in_repository(which.folder(workspace))
    if not quick:
        await surveyor.refresh(found)
    return [queued_json(task, tasks, queue) for task in found]


@command("task show", examples=["task show fix-login"], render=render_task, timeout=None)
async def show(
    which: TaskTargets,
    tasks: Tasks,
    surveyor: Surveyor,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Show a task's size, its check and what it would conflict with."""
    task = await which.task(branch, workspace)
    await surveyor.refresh(tasks.beside(task))
    return task_json(task, tasks)


@command(
    "task rename", examples=["task rename fix-login --title 'Fix the race'"], render=render_task
)
async def rename(
    which: TaskTargets,
    tasks: Tasks,
    title: Annotated[str, Flag("The new title")],
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Give a task another title."""
    task = await which.task(branch, workspace)
    tasks.rename(task, title)
    await tasks.save()
    return task_json(task, tasks)


@command("task base", examples=["task base fix-login --base release"], render=render_task)
async def set_base(
    which: TaskTargets,
    tasks: Tasks,
    surveyor: Surveyor,
    base: Annotated[str, Flag("The branch that it will land on")],
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Name the branch that a task will land on. No commit moves."""
    task = await which.task(branch, workspace)
    await asyncio.to_thread(lambda: Repository.at(task.repository).choose_base(base))
    if base == task.branch:
        raise InvalidArguments(f"{base} cannot be its own base.")
    if task.busy:
        raise Conflict(f"{task.branch} is {task.busy}. Wait until that is over.")
    tasks.update(task, base=base, guessed=False)
    await tasks.save()
    await surveyor.refresh([task])
    return task_json(task, tasks)


@command(
    "task diff",
    examples=["task diff fix-login"],
    render=lambda diff: as_patch(diff["patch"]) if diff["patch"] else "No changes.",
    timeout=None,
)
async def diff(
    which: TaskTargets,
    surveyor: Surveyor,
    branch: BranchWord = None,
    workspace: WorkspaceFlag = None,
) -> Json:
    """Print a task's commits and uncommitted work as one diff, against the merge base."""
    git, old, new, root = await surveyor.trees(await which.task(branch, workspace))
    return {**await asyncio.to_thread(_diff_json, git, old, new), "root": str(root)}


def _diff_json(git: Git, old: str, new: str) -> dict[str, object]:
    compare = ("-c", "core.quotePath=false", "diff-tree", "-r", "-M", "-p", old, new)
    patch = git.head(MAX_PATCH_BYTES + 1, *compare, scratch=git.folder)
    files = [
        {
            "path": os.fsdecode(file.path),
            "oldPath": file.old_path and os.fsdecode(file.old_path),
            "change": file.change,
            "added": file.added,
            "removed": file.removed,
        }
        for file in changed_files(git, old, new)
    ]
    text = patch[:MAX_PATCH_BYTES].decode(errors="replace")
    return {"patch": text, "files": files, "cut": len(patch) > MAX_PATCH_BYTES}
