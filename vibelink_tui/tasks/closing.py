"""The end of a task: its panes close, and its worktree and branch go."""

import asyncio
from dataclasses import replace

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.git.command import Git
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.capture import QUIET
from vibelink_tui.tasks.forecast import checkout_at
from vibelink_tui.tasks.ignored_files import IgnoredFiles
from vibelink_tui.tasks.journal import Operation, OperationJournal
from vibelink_tui.tasks.saved_work import save_work
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task, TaskStatus
from vibelink_tui.tasks.workbench import ready_checkout
from vibelink_tui.wire.errors import Conflict
from vibelink_tui.worktrees.removal import Removal
from vibelink_tui.worktrees.service import Worktrees
from vibelink_tui.worktrees.unsaved import beyond_git, listed, uncommitted


def refuse_while_working(tasks: Tasks, task: Task, caller: Pane | None = None) -> None:
    for pane in tasks.panes_of(task):
        if pane is not caller and pane.status and pane.status.busy:
            doing = f"{pane.status.agent} is {pane.status.state} in {task.branch}"
            raise Conflict(f"{doing}. Wait for its answer, or stop it.")


class Closer:
    def __init__(
        self,
        journal: OperationJournal,
        ignored_files: IgnoredFiles,
        tasks: Tasks,
        worktrees: Worktrees,
        panes: Panes,
        events: EventBus,
    ) -> None:
        self._journal = journal
        self.ignored_files = ignored_files
        self._tasks = tasks
        self._worktrees = worktrees
        self._panes = panes
        self._events = events

    async def after_landing(self, task: Task, operation: Operation) -> None:
        """The base has `operation.result`. Whatever was written since then is not lost."""
        for other in self._tasks.beside(task):
            if other.base == task.branch:
                self._tasks.update(other, base=task.base)
        self._tasks.update(task, status=TaskStatus.LANDED, setback=None, conflicts=(), note="")
        if operation.keep:
            return
        try:
            refuse_while_working(self._tasks, task)  # such as an agent that has landed itself
            new_files = await asyncio.to_thread(_new_files, task, operation.result)
            removal = await asyncio.to_thread(self._plan, task)
            if await self._close_panes(task):
                new_files = await asyncio.to_thread(_new_files, task, operation.result)
        except Conflict as reason:
            message = f"{task.branch} has landed, and its worktree is kept. {reason}"
            self._tasks.update(task, note=message)
            self._events.publish(Notice(message, "warning"))
            return
        checkout = checkout_at(task.path)
        if new_files:  # most often what its check wrote
            await asyncio.to_thread(save_work, checkout, task.saved_ref, as_on_disk=True)
            note = f"Not landed, and kept for `task restore`: {listed(new_files)}."
            self._tasks.update(task, note=note)
        await self._begin_removal(task, operation, removal)
        if not new_files:
            git = Git(task.repository, QUIET, {"GIT_DIR": "."})
            await asyncio.to_thread(git.run, "update-ref", "-d", task.saved_ref)

    async def discard(self, task: Task, operation: Operation) -> None:
        await asyncio.to_thread(self._plan, task)
        checkout = checkout_at(task.path)
        saved = await asyncio.to_thread(save_work, checkout, task.saved_ref, as_on_disk=True)
        if await self._close_panes(task):  # their programs may have written until they ended
            saved = await asyncio.to_thread(save_work, checkout, task.saved_ref, as_on_disk=True)
        removal = await asyncio.to_thread(self._plan, task)
        too_large = await asyncio.to_thread(self.ignored_files.keep, task.id, checkout.reader)
        operation.discarding = True
        await self._begin_removal(task, operation, replace(removal, head=saved.head))
        if too_large:
            self._tasks.update(task, note=f"Ignored, and too large to keep: {listed(too_large)}.")

    async def remove(self, task: Task, operation: Operation) -> None:
        assert operation.removal
        await self._close_panes(task)
        async with self._worktrees.lock:
            await asyncio.to_thread(operation.removal.carry_out)
            status = TaskStatus.DISCARDED if operation.discarding else TaskStatus.LANDED
            self._tasks.update(task, status=status, has_worktree=False, conflicts=())

    async def _begin_removal(self, task: Task, operation: Operation, removal: Removal) -> None:
        await asyncio.to_thread(self._journal.write, replace(operation, removal=removal))
        operation.removal = removal
        await self.remove(task, operation)

    def _plan(self, task: Task) -> Removal:
        checkout = ready_checkout(task)
        beyond_git(checkout.reader).refuse(checkout.root)
        is_a_base = any(other.base == task.branch for other in self._tasks.beside(task))
        branch = task.branch if task.owns_branch and not is_a_base else None
        head = checkout.reader.text("rev-parse", "HEAD")
        return Removal.plan(task.repository, checkout.root, branch, head)

    async def _close_panes(self, task: Task) -> bool:
        """Returns whether there were any, once their programs have ended."""
        for pane in self._panes:
            pane.check_foreground()
        return bool(await asyncio.gather(*map(self._panes.close, self._tasks.panes_of(task))))


def _new_files(task: Task, landed: str | None) -> list[bytes]:
    """Raises if anything else has changed since `landed`."""
    git = checkout_at(task.path).reader
    if git.text("rev-parse", "HEAD") != landed:
        raise Conflict("It has new commits.")
    changes = uncommitted(git)
    if changes and (
        edited := git.paths("diff", "-z", "--name-only", "--ignore-submodules", "HEAD")
    ):
        raise Conflict(f"Files were edited meanwhile ({listed(edited)}).")
    return changes
