"""Makes each change to a task all or nothing, whether it fails or the server dies in it."""

import asyncio
import os
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.git.command import Git
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.capture import QUIET
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.closing import Closer
from vibelink_tui.tasks.forecast import checkout_at
from vibelink_tui.tasks.journal import MARKER_VARIABLE, Operation, OperationJournal
from vibelink_tui.tasks.saved_work import SavedWork, put_back
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Task, TaskStatus
from vibelink_tui.wire.errors import Conflict, VibeLinkError
from vibelink_tui.worktrees.merged import changed_paths
from vibelink_tui.worktrees.removal import delete_folder, trash_in

GRACE_SECONDS = 3.0  # for a git that is moving the base, and then for one that was told to end


class Operations:
    def __init__(
        self,
        journal: OperationJournal,
        tasks: Tasks,
        surveyor: Surveyor,
        checks: Checks,
        closer: Closer,
        panes: Panes,
    ) -> None:
        self.journal = journal
        self.turns: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)  # by repository
        self._tasks = tasks
        self._surveyor = surveyor
        self._checks = checks
        self._closer = closer
        self._panes = panes
        self._running: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        await self._recover_all()
        if not self.journal.task_ids():  # what a server was still deleting when it ended
            folders = {task.path.parent for task in self._tasks if task.path}
            for trash in await asyncio.to_thread(trash_in, folders):
                spawn(asyncio.to_thread(delete_folder, trash))

    async def _recover_all(self) -> None:
        for task in filter(None, map(self._tasks.get, self.journal.task_ids())):
            try:
                await self._recover(task)
            except (VibeLinkError, OSError) as error:
                report_failure(f"recovering {task.branch}", error)

    async def stop(self) -> None:
        for running in self._running:
            running.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self._recover_all()

    async def run(
        self, task: Task, doing: str, work: Callable[[Operation], Awaitable[None]]
    ) -> None:
        """It goes on if the caller goes away."""
        if task.busy:
            raise Conflict(f"{task.branch} is {task.busy}. Wait until that is over.")
        self._tasks.update(task, busy=doing)
        running = asyncio.create_task(self._run_and_measure(task, work))
        self._running.add(running)
        running.add_done_callback(self._running.discard)
        await asyncio.shield(running)

    async def record(self, operation: Operation, **changes: Any) -> None:
        """On disk first, so that a step that could not be announced counts as not begun."""
        await asyncio.to_thread(self.journal.write, replace(operation, **changes))
        for name, value in changes.items():
            setattr(operation, name, value)

    async def _run_and_measure(
        self, task: Task, work: Callable[[Operation], Awaitable[None]]
    ) -> None:
        try:
            await self._run(task, work)
        except VibeLinkError:
            await self._surveyor.refresh([task])
            raise
        await self._surveyor.refresh([task])

    async def _run(self, task: Task, work: Callable[[Operation], Awaitable[None]]) -> None:
        operation = Operation(task.id, secrets.token_hex(8))
        try:
            await self._checks.cancel(task)
            await self._recover(task)
            try:
                await work(operation)
            except Exception:
                await self._settle(task, operation)
                raise
            await self._finish(task, operation)
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise Conflict(f"{task.branch}: {error.strerror}{place}. Nothing is lost.") from None
        finally:
            if task.status is TaskStatus.LANDING:
                self._tasks.update(task, status=TaskStatus.OPEN)
            self._tasks.update(task, busy="")

    async def _recover(self, task: Task) -> None:
        if (operation := await asyncio.to_thread(self.journal.read, task.id)) is None:
            return
        await asyncio.to_thread(_end_processes, operation)
        for pane in self._panes:
            if pane.launch.env.get(MARKER_VARIABLE) == operation.marker:
                await self._panes.close(pane)
        if operation.saved and not operation.removal:
            await asyncio.to_thread(_remove_locks, task)
        await self._settle(task, operation)

    async def _settle(self, task: Task, operation: Operation) -> None:
        """Go on to the state after, if the deciding step was taken. Else go back."""
        if operation.removal and not operation.removal.trash.exists():
            operation.removal = None  # it had not begun, and there may be new work by now
        if operation.removal:
            await self._closer.remove(task, operation)
        elif operation.restoring:
            if self._tasks.of_folder(str(operation.restoring.path)) is None:
                await asyncio.to_thread(operation.restoring.carry_out)
        elif operation.landing and await asyncio.to_thread(_has_landed, task, operation):
            await self._closer.after_landing(task, operation)
        elif operation.saved:
            await self._undo(task, operation, operation.saved)
        await self._finish(task, operation)

    async def _undo(self, task: Task, operation: Operation, saved: SavedWork) -> None:
        checkout = checkout_at(task.path)
        head = await asyncio.to_thread(checkout.reader.text, "rev-parse", "HEAD")
        if operation.result not in (None, head) and not operation.undoing:
            return  # someone has committed on top of the result, which now is theirs
        with suppress(OSError):  # a full disk is no reason to stay half way
            await self.record(operation, undoing=True)
        paths = await asyncio.to_thread(_touched, checkout.reader, operation, saved)
        index = self.journal.index_of(operation)
        await asyncio.to_thread(put_back, checkout, task.branch, saved, index, paths)

    async def _finish(self, task: Task, operation: Operation) -> None:
        if operation.removal or operation.restoring:
            await self._tasks.save()
        await asyncio.to_thread(self.journal.close, operation)
        if removal := operation.removal or operation.restoring:
            spawn(asyncio.to_thread(removal.empty_trash))
        if task.has_worktree and (operation.saved or operation.restoring):
            git = Git(checkout_at(task.path).root, QUIET)
            await asyncio.to_thread(git.run, "update-ref", "-d", task.saved_ref)
        if operation.landing:
            spawn(self._surveyor.refresh(self._tasks.beside(task), files=False))


def _has_landed(task: Task, operation: Operation) -> bool:
    ancestry = ("--is-ancestor", str(operation.result), f"refs/heads/{task.base}")
    git = checkout_at(task.path).reader
    return git.holds("show-ref", "--quiet", ancestry[-1]) and git.holds("merge-base", *ancestry)


def _touched(git: Git, operation: Operation, saved: SavedWork) -> set[bytes]:
    """The files that the operation may have changed."""
    if operation.result:
        return changed_paths(git, operation.result, saved.files)
    onto = operation.onto or saved.head
    names = ("log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature")
    paths = set(git.paths(*names, f"{saved.files}...{onto}", "--"))
    return paths.union(*(changed_paths(git, each, saved.files) for each in ("HEAD", onto)))


def _end_processes(operation: Operation) -> None:
    """Those of a server that has died. Git removes its locks when it is asked to end."""
    marked = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARKER_VARIABLE) == operation.marker
        and process.pid != os.getpid()
    ]
    if operation.landing:
        _, marked = psutil.wait_procs(marked, GRACE_SECONDS)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in marked:
            with suppress(psutil.Error):
                end(process)
        _, marked = psutil.wait_procs(marked, GRACE_SECONDS)


def _remove_locks(task: Task) -> None:
    """There were none when the operation began, and its processes have ended."""
    checkout = checkout_at(task.path)
    for lock in (
        *checkout.git_dir.glob("*.lock"),
        task.repository / f"refs/heads/{task.branch}.lock",
    ):
        with suppress(FileNotFoundError, NotADirectoryError):
            lock.unlink()
