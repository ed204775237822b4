"""All the tasks: their records, their ports and their panes."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.versioned_files import Damaged
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import LayoutChanged, PaneStarted
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.tasks.task import Task, TaskChanged, TaskStatus, title_from
from vibelink_tui.tasks.task_file import FORMAT, STORED, from_document, to_document
from vibelink_tui.wire.errors import (
    Conflict,
    InvalidArguments,
    NewerFormat,
    NotFound,
    VibeLinkError,
)
from vibelink_tui.worktrees.branch_names import suggest_branch, unused_branches
from vibelink_tui.worktrees.repository import Repository, Worktree
from vibelink_tui.worktrees.service import NewWorktree, Worktrees

PORT_VARIABLE = "VIBELINK_TASK_PORT"
PORTS_PER_TASK = 10
KEPT_LANDED = 100  # records of tasks that have landed and are cleaned up


class Tasks:
    def __init__(
        self,
        data_dir: Path,
        worktrees: Worktrees,
        panes: Panes,
        workspaces: Workspaces,
        environment: Environment,
        configuration: Configuration,
        events: EventBus,
    ) -> None:
        self._file = data_dir / "tasks.json"
        self._worktrees = worktrees
        self._panes = panes
        self._workspaces = workspaces
        self._environment = environment
        self._configuration = configuration
        self._events = events
        self._by_id: dict[str, Task] = {}  # the oldest first
        self._refusal: VibeLinkError | None = None  # why the file must be left alone
        self._unsaved = False
        self._saving = asyncio.Lock()
        self._looked_at: set[str] = set()
        worktrees.records = self
        panes.variables_in = self._variables_in

    async def start(self) -> None:
        try:
            stored = await asyncio.to_thread(FORMAT.load, self._file, from_document)
            self._by_id = {task.id: task for task in stored or ()}
        except Damaged as error:
            message = f"{self._file.name} was damaged, and is set aside as {error.kept_as}."
            self._events.publish(Notice(f"{message} Bases and titles are guessed.", "error"))
        except NewerFormat as error:
            self._refusal = error
        except OSError as error:
            self._refusal = Conflict(
                f"Cannot read {self._file}: {error.strerror}. Restart the server to try again."
            )
        self._events.subscribe(PaneStarted, self._adopt_around)

    async def stop(self) -> None:
        await self.save()

    def __iter__(self) -> Iterator[Task]:
        return iter(list(self._by_id.values()))

    def get(self, task_id: str) -> Task | None:
        return self._by_id.get(task_id)

    def of_folder(self, folder: str) -> Task | None:
        inside = folder + "/"
        return next((t for t in self if t.has_worktree and inside.startswith(f"{t.path}/")), None)

    def of_pane(self, pane: Pane) -> Task | None:
        """Where it works. An agent that has looked elsewhere still belongs to its task."""
        started_in = None if pane.launch.is_shell else self.of_folder(pane.launch.cwd)
        return started_in or self.of_folder(pane.cwd)

    def panes_of(self, task: Task) -> list[Pane]:
        return [pane for pane in self._panes if self.of_pane(pane) is task]

    def agent_pane(self, task: Task) -> Pane | None:
        """The agent that was active last."""
        agents = {pane: pane.status.since for pane in self.panes_of(task) if pane.status}
        return max(agents, key=agents.__getitem__, default=None)

    def workspace_of(self, task: Task) -> Workspace:
        """Where its tabs open."""
        if workspace := self._workspaces.get(task.workspace_id or "") or self._workspaces.current:
            return workspace
        raise NotFound("There is no workspace. `vibelink workspace create` makes one.")

    def environment_of(self, task: Task) -> dict[str, str]:
        """What a pane of its own would get."""
        usual = self._environment.for_pane(None, self._workspaces.get(task.workspace_id or ""))
        return {**usual, **self._variables_in(str(task.path))}

    def beside(self, task: Task) -> list[Task]:
        """Those of its repository that have a worktree, itself included."""
        return [each for each in self if each.repository == task.repository and each.has_worktree]

    async def in_repository(self, folder: str) -> list[Task]:
        """After a look at git, since the user may have removed a worktree or renamed a branch."""
        if self._refusal:
            raise self._refusal
        async with self._worktrees.lock:
            repository = await asyncio.to_thread(Repository.around, folder)
            await self._reconcile(repository)
        return [task for task in self if task.repository == repository.checkout.common_dir]

    async def find(self, folder: str, branch: str) -> Task:
        """Of several that have had this name, the one in flight, or else the latest."""
        named = [task for task in await self.in_repository(folder) if task.branch == branch]
        if not named:
            raise NotFound(f"No task has the branch {branch!r}. `vibelink task list` shows them.")
        return max(reversed(named), key=lambda t: t.has_worktree or t.status is TaskStatus.QUEUED)

    async def reserve(
        self,
        folder: str,
        branch: str,
        *,
        title: str,
        base: str | None = None,
        workspace_id: str | None = None,
    ) -> Task:
        """A queued task. It opens when a worktree is made for its branch."""
        await self.in_repository(folder)
        async with self._worktrees.lock:
            repository = await asyncio.to_thread(Repository.around, folder)
            shared = repository.checkout.common_dir
            queued = {t.branch for t in self if (t.repository, t.status) == (shared, "queued")}
            if branch in queued:
                raise Conflict(f"A queued task already has the branch {branch}.")

            def choose() -> tuple[str, str]:
                wanted = [suggest_branch(title)]
                (unused,) = unused_branches(
                    wanted, lambda b: b in queued or repository.has_branch(b)
                )
                repository.check_can_create(branch or unused)
                return branch or unused, repository.choose_base(base)

            name, base = await asyncio.to_thread(choose)
            task = _new_task(shared, name, base, title)
            self._by_id[task.id] = task
            self.update(task, workspace_id=workspace_id, status=TaskStatus.QUEUED)
        try:
            await self.save()
        except Conflict:
            self.forget(task)
            raise
        return task

    def rename(self, task: Task, title: str) -> None:
        if not title.strip():
            raise InvalidArguments("The title is empty.")
        self.update(task, title=title_from(title))

    def update(self, task: Task, **changes: Any) -> None:
        if "has_worktree" in changes:
            changes["port"] = (task.port or self._free_port()) if changes["has_worktree"] else None
        changed = {name for name, value in changes.items() if getattr(task, name) != value}
        for name in changed:
            setattr(task, name, changes[name])
        if changed & STORED:
            self._save_soon()
        if changed:
            self._events.publish(TaskChanged(task))
        if changed & {"title", "has_worktree"}:
            self._events.publish(LayoutChanged())

    def forget(self, task: Task) -> None:
        if self._by_id.pop(task.id, None):
            self._save_soon()
            self._events.publish(TaskChanged(task))

    async def save(self) -> None:
        """Return once every change so far is on disk."""
        async with self._saving:
            if not self._unsaved or self._refusal:
                return
            self._unsaved = False
            try:
                await asyncio.to_thread(FORMAT.write, self._file, to_document(self))
            except OSError as error:
                self._unsaved = True
                raise Conflict(f"Cannot write {self._file}: {error.strerror}.") from None

    # What `Worktrees` tells, while it holds its lock.

    async def worktrees_made(self, made: Sequence[NewWorktree]) -> None:
        race = secrets.token_hex(4) if len(made) > 1 else None
        for tree in made:
            wanted = (tree.repository, tree.branch, TaskStatus.QUEUED)
            task = next((t for t in self if (t.repository, t.branch, t.status) == wanted), None)
            task = task or _new_task(tree.repository, tree.branch, tree.base, tree.title)
            if outdated := self.of_folder(str(tree.path)):
                self._lose_worktree(outdated)
            self._by_id[task.id] = task
            self.update(
                task,
                status=TaskStatus.OPEN,
                base=tree.base,
                path=tree.path,
                has_worktree=True,
                owns_branch=tree.new_branch,
                workspace_id=tree.workspace_id,
                race=race,
            )
        cleaned = [task for task in self if task.status is TaskStatus.LANDED and not task.port]
        for task in [task for task in cleaned if not task.note][:-KEPT_LANDED]:
            self.forget(task)
        await self.save()

    def worktree_removed(self, path: Path) -> None:
        if task := self.of_folder(str(path)):
            self._lose_worktree(task)

    def _lose_worktree(self, task: Task) -> None:
        self.update(task, has_worktree=False, conflicts=())
        if task.status is not TaskStatus.LANDED:
            self.forget(task)

    async def _reconcile(self, repository: Repository) -> None:
        shared = repository.checkout.common_dir
        known = [task for task in self if task.repository == shared and task.has_worktree]
        settled = [task for task in known if not task.busy]
        trees = {tree.path: tree for tree in await asyncio.to_thread(repository.worktrees)}
        for task in known:
            tree = trees.pop(task.path, None) if task.path else None
            if task.busy or task not in settled:
                continue
            if tree is None or tree.mark is None:
                self._lose_worktree(task)
            elif tree.branch and tree.branch != task.branch:
                owned = tree.mark.new_branch and tree.branch == tree.mark.branch
                self.update(task, branch=tree.branch, owns_branch=owned)
        in_use = {task.path for task in self if task.busy}
        for tree in trees.values():
            if tree.path not in in_use:
                await self._adopt(repository, tree)

    async def _adopt(self, repository: Repository, tree: Worktree) -> None:
        """A worktree that VibeLink made before it kept records."""
        if tree.mark and tree.name:
            base, title = await asyncio.to_thread(repository.guess_base_and_title, tree)
            task = _new_task(repository.checkout.common_dir, tree.name, base, title)
            self._by_id[task.id] = task
            owned = tree.mark.new_branch and tree.name == tree.mark.branch
            self.update(task, guessed=True, path=tree.path, has_worktree=True, owns_branch=owned)
            if panes := self.panes_of(task):
                self.update(task, workspace_id=panes[0].workspace_id)

    def _adopt_around(self, event: PaneStarted) -> None:
        folder = event.pane.cwd
        if folder not in self._looked_at and self._worktrees.may_hold(folder):
            self._looked_at.add(folder)
            if not self.of_folder(folder):
                spawn(self._adopt_quietly(folder))

    async def _adopt_quietly(self, folder: str) -> None:
        try:
            await self.in_repository(folder)
        except VibeLinkError:  # nobody asked, and the next `task` command says why
            return

    def _variables_in(self, folder: str) -> Mapping[str, str]:
        task = self.of_folder(folder)
        return {PORT_VARIABLE: str(task.port)} if task else {}

    def _free_port(self) -> int:
        taken = [task.port for task in self if task.port]
        ports = itertools.count(self._configuration.settings.tasks.first_port, PORTS_PER_TASK)
        return next(p for p in ports if all(abs(p - other) >= PORTS_PER_TASK for other in taken))

    def _save_soon(self) -> None:
        self._unsaved = True
        spawn(self.save())


def _new_task(repository: Path, branch: str, base: str, title: str) -> Task:
    title = title_from(title) or title_from(branch)
    return Task(secrets.token_hex(6), repository, branch, base, title, TaskStatus.OPEN, time.time())
