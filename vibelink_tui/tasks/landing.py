"""Landing, syncing, discarding and restoring a task."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from vibelink_tui.config.configuration import Configuration
from vibelink_tui.git.command import GitRefused
from vibelink_tui.panes.pane import Pane
from vibelink_tui.tasks.base_branch import fast_forward, folder_of_base
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.closing import Closer, refuse_while_working
from vibelink_tui.tasks.fix_prompts import for_failed_check
from vibelink_tui.tasks.forecast import base_tips, checkout_at
from vibelink_tui.tasks.git_in_pane import GitInPane
from vibelink_tui.tasks.journal import MARKER_VARIABLE, Operation
from vibelink_tui.tasks.operations import Operations
from vibelink_tui.tasks.saved_work import SavedWork, save_work, unpack
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.tasks.task import Setback, Task, TaskStatus
from vibelink_tui.tasks.workbench import AgentCanFix, Workbench, ready_checkout
from vibelink_tui.wire.errors import CheckFailed, Conflict, InvalidArguments, NotFound
from vibelink_tui.worktrees.project_file import ProjectCommand
from vibelink_tui.worktrees.removal import Removal
from vibelink_tui.worktrees.repository import OwnershipMark, Repository
from vibelink_tui.worktrees.service import Worktrees
from vibelink_tui.worktrees.unsaved import BeyondGit, beyond_git

MAX_ATTEMPTS = 3  # if someone else keeps moving the base while the check runs
MAX_MESSAGE = 30_000  # characters; it is passed as an argument


class Landings:
    def __init__(
        self,
        tasks: Tasks,
        operations: Operations,
        surveyor: Surveyor,
        checks: Checks,
        closer: Closer,
        worktrees: Worktrees,
        tab: GitInPane,
        configuration: Configuration,
    ) -> None:
        self._tasks = tasks
        self._operations = operations
        self._surveyor = surveyor
        self._checks = checks
        self._closer = closer
        self._worktrees = worktrees
        self._tab = tab
        self._configuration = configuration

    async def message_for(self, task: Task) -> str:
        """A lone commit's own message. Else the title, with the subjects that are squashed."""
        if not self._configuration.settings.tasks.squash:
            return task.title

        def read() -> list[str]:
            checkout = checkout_at(task.path)
            log = ("log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B")
            own = ("HEAD", "--not", *base_tips(checkout, task.base), "--")
            return [m.decode(errors="replace").strip() for m in checkout.reader.paths(*log, *own)]

        messages = await asyncio.to_thread(read)
        subjects = "".join("\n- " + message.partition("\n")[0] for message in messages)
        whole = messages[0] if len(messages) == 1 else f"{task.title}\n{subjects}"
        return whole.strip()[:MAX_MESSAGE] or task.title

    async def land(
        self,
        task: Task,
        *,
        check: str | None = None,
        message: str | None = None,
        keep: bool = False,
        caller: Pane | None = None,
    ) -> None:
        """`caller` is the task's own pane, if that is what asks. It may be at work."""
        if message is not None and not (0 < len(message.strip()) <= MAX_MESSAGE):
            raise InvalidArguments(f"The message must have 1 to {MAX_MESSAGE:,} characters.")
        if message and "\0" in message:
            raise InvalidArguments("The message has a NUL character, which git cannot store.")
        await self._look_at(task, caller)
        if task.status is TaskStatus.LANDED:
            await self._operations.run(
                task, "being cleaned up", partial(self._clean_up, task, keep)
            )
            return
        if not (task.progress and task.progress.files):
            raise Conflict(f"{task.branch} has no changes to land. `task discard` removes it.")
        command = await self._checks.choose(task, check)

        async def land(operation: Operation) -> None:
            self._tasks.update(task, status=TaskStatus.LANDING)
            operation.keep = keep
            async with self._operations.turns[task.repository]:
                refuse_while_working(self._tasks, task, caller)
                await self._land(task, operation, command, message or await self.message_for(task))

        await self._noting_setbacks(task, "landing", land)

    async def sync(self, task: Task, *, caller: Pane | None = None) -> None:
        await self._look_at(task, caller)

        async def sync(operation: Operation) -> None:
            bench = await self._bench(task, operation)
            onto = (await asyncio.to_thread(base_tips, bench.checkout, task.base))[0]
            await asyncio.to_thread(_refuse_stray_repositories, bench)
            await bench.carry_over(await self._save(bench, operation, onto), onto)

        if task.progress and task.progress.behind:
            await self._noting_setbacks(task, "syncing", sync)

    async def commit(self, task: Task, *, caller: Pane | None = None) -> None:
        """Commit what is uncommitted, under the task's title."""
        await self._look_at(task, caller)

        async def commit(operation: Operation) -> None:
            bench = await self._bench(task, operation)
            await asyncio.to_thread(_refuse_stray_repositories, bench)
            await self._save(bench, operation, None)
            await bench.commit_all(task.title)

        await self._noting_setbacks(task, "committing", commit)

    async def discard(self, task: Task) -> None:
        if task.status is TaskStatus.QUEUED:
            self._tasks.forget(task)
            self._tasks.update(task, status=TaskStatus.DISCARDED)
            await self._tasks.save()
            return
        _require_worktree(task)
        await self._operations.run(task, "being discarded", partial(self._closer.discard, task))
        await self._surveyor.refresh(self._tasks.beside(task), files=False)

    async def restore(self, task: Task) -> None:
        if task.has_worktree or task.status is TaskStatus.QUEUED:
            raise Conflict(f"{task.branch} is {task.status}, so there is nothing to restore.")
        await self._operations.run(task, "being restored", partial(self._restore, task))
        await asyncio.to_thread(self._closer.ignored_files.forget, task.id)

    async def _look_at(self, task: Task, caller: Pane | None) -> None:
        _require_worktree(task)
        refuse_while_working(self._tasks, task, caller)
        await self._surveyor.refresh([task])
        if task.progress is None and not task.busy:
            raise Conflict(task.note)

    async def _noting_setbacks(
        self, task: Task, doing: str, work: Callable[[Operation], Awaitable[None]]
    ) -> None:
        tree = task.progress.tree if task.progress else ""

        def note(error: Conflict, prompt: str) -> None:
            self._tasks.update(task, setback=Setback(str(error).partition("\n")[0], prompt, tree))

        async def noting(operation: Operation) -> None:
            self._tasks.update(task, setback=None)
            try:
                await work(operation)
            except AgentCanFix as error:
                note(error, error.prompt)
                raise
            except CheckFailed as error:
                if failed := task.check:  # it counts against the files that the undo brings back
                    note(
                        error, for_failed_check(failed, task.base if failed.tree != tree else None)
                    )
                    self._tasks.update(task, check=replace(failed, tree=tree))
                raise

        await self._operations.run(task, doing, noting)

    async def _land(
        self, task: Task, operation: Operation, check: str | None, message: str
    ) -> None:
        bench = await self._bench(task, operation)
        onto, fork = await asyncio.to_thread(_prepare_landing, bench, operation.keep)
        await self._save(bench, operation, onto)
        squash = self._configuration.settings.tasks.squash
        await bench.commit_all(message, squash_to=fork if squash else None)
        for attempts_left in reversed(range(MAX_ATTEMPTS)):
            await bench.catch_up(onto)
            result, tree = (await bench.ask("rev-parse", "HEAD", "HEAD^{tree}")).split()
            await self._operations.record(operation, result=result, landing=not check)
            if check:
                await self._checks.run_on(task, check, tree)
                await self._operations.record(operation, landing=True)
            move = (bench.checkout, task.base, onto, result, bench.git.env)
            try:
                await asyncio.to_thread(fast_forward, *move)
                break
            except GitRefused:
                now = await asyncio.to_thread(_moved_on, bench, onto, result)
                if now is None or not attempts_left:
                    raise
            onto = now
            await self._operations.record(operation, onto=onto, result=None, landing=False)
        await self._closer.after_landing(task, operation)

    async def _clean_up(self, task: Task, keep: bool, operation: Operation) -> None:
        """Its work reached the base some other way, or it landed with its worktree kept."""
        if not keep:
            operation.result = await asyncio.to_thread(_removable_head, task)
            await self._closer.after_landing(task, operation)

    async def _bench(self, task: Task, operation: Operation) -> Workbench:
        env = {MARKER_VARIABLE: operation.marker}
        return await asyncio.to_thread(Workbench.open, task, env, self._tab)

    async def _save(self, bench: Workbench, operation: Operation, onto: str | None) -> SavedWork:
        saved = await asyncio.to_thread(save_work, bench.checkout, bench.task.saved_ref)
        await asyncio.to_thread(
            self._operations.journal.keep_index, operation, bench.checkout.git_dir
        )
        await self._operations.record(operation, saved=saved, onto=onto)
        return saved

    async def _restore(self, task: Task, operation: Operation) -> None:
        async with self._worktrees.lock:
            repository, saved, undo = await asyncio.to_thread(self._plan_restore, task)
            await self._operations.record(operation, restoring=undo)
            mark = OwnershipMark(task.branch, task.owns_branch)
            await asyncio.to_thread(repository.add, undo.path, mark, undo.branch and saved.head)
            await asyncio.to_thread(unpack, undo.path, saved)
            await asyncio.to_thread(repository.copy_included, undo.path)
            await asyncio.to_thread(self._closer.ignored_files.put_back, task.id, undo.path)
            setup = await asyncio.to_thread(
                ProjectCommand.of, repository.checkout, "setup", self._worktrees.approvals
            )
            self._tasks.update(
                task, status=TaskStatus.OPEN, path=undo.path, has_worktree=True, note=""
            )
        if setup:
            self._worktrees.run_setup(setup, undo.path, task.branch, self._tasks.workspace_of(task))

    def _plan_restore(self, task: Task) -> tuple[Repository, SavedWork, Removal]:
        repository = Repository.at(task.repository)
        git = repository.checkout.reader
        if (saved := SavedWork.at(git, task.saved_ref)) is None:
            raise NotFound(f"{task.branch} is {task.status}, and nothing of it was put aside.")
        repository.check_can_create(task.branch)
        exists = repository.has_branch(task.branch)
        if exists and git.text("rev-parse", f"refs/heads/{task.branch}") != saved.head:
            raise Conflict(f"Another branch is now named {task.branch}. Rename it first.")
        path = task.path
        if path is None or not repository.is_free(path):
            path = repository.free_path(self._worktrees.parent, task.branch)
        return (
            repository,
            saved,
            Removal.of(task.repository, path, None if exists else task.branch, saved.head),
        )


def _require_worktree(task: Task) -> None:
    if not task.has_worktree:
        raise Conflict(f"{task.branch} is {task.status}, and has no worktree.")


def _removable_head(task: Task) -> str:
    checkout = ready_checkout(task)
    beyond_git(checkout.reader).refuse(checkout.root)
    return checkout.reader.text("rev-parse", "HEAD")


def _prepare_landing(bench: Workbench, keep: bool) -> tuple[str, str]:
    """The base's commit, and the merge base."""
    task, git = bench.task, bench.plumbing
    folder_of_base(bench.checkout, task.base)
    if keep:
        _refuse_stray_repositories(bench)
    else:
        beyond_git(git).refuse(git.folder, " Or land with --keep.")
    onto, *upstream = base_tips(bench.checkout, task.base)
    fork = git.text("merge-base", "HEAD", onto)
    if upstream and git.text("merge-base", "HEAD", onto, *upstream) != fork:
        raise Conflict(
            f"{task.branch} has commits from the upstream of {task.base}, which is behind. "
            f"They would land as this task's own. Pull {task.base} first."
        )
    return onto, fork


def _moved_on(bench: Workbench, onto: str, result: str) -> str | None:
    """The base's commit, if it has only gained some and the task is still as we left it."""
    git, now = bench.plumbing, base_tips(bench.checkout, bench.task.base)[0]
    gained = now != onto and git.holds("merge-base", "--is-ancestor", onto, now)
    untouched = git.text("rev-parse", "HEAD") == result and git.holds("diff", "--quiet", "HEAD")
    return now if gained and untouched else None


def _refuse_stray_repositories(bench: Workbench) -> None:
    """In a worktree that stays, an ignored repository is safe. Any other would be committed."""
    found = beyond_git(bench.plumbing)
    ignored = bench.checkout.ignored_among(map(os.fsencode, found.repositories))
    stray = [name for name in found.repositories if os.fsencode(name) not in ignored]
    BeyondGit(stray, found.hidden_edits).refuse(bench.checkout.root)
