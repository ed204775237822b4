"""Worktrees as the server sees them: prepared for use, and in use by panes."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.ptys import processes
from vibelink_tui.wire.errors import Conflict, InvalidArguments
from vibelink_tui.worktrees.project_file import APPROVALS, ProjectCommand
from vibelink_tui.worktrees.repository import INCLUDE_FILE, Repository, Worktree
from vibelink_tui.worktrees.setup import is_setup, setup_argv


@dataclass(frozen=True, slots=True)
class NewWorktree:
    branch: str
    path: Path
    folder: Path  # the counterpart of the folder that it was made from
    copied: list[str]
    not_copied: list[str]
    setup: ProjectCommand | None  # still to be run
    repository: Path  # git's common folder
    new_branch: bool
    base: str
    title: str
    workspace_id: str | None


class WorktreeRecords(Protocol):
    """Whoever keeps a record of each worktree. It is told before anyone else can use one."""

    async def worktrees_made(self, made: Sequence[NewWorktree]) -> None: ...

    def worktree_removed(self, path: Path) -> None: ...


class Worktrees:
    def __init__(self, data_dir: Path, panes: Panes, events: EventBus) -> None:
        self._panes = panes
        self._events = events
        self.records: WorktreeRecords | None = None
        self.parent = _parent_of_worktrees(data_dir, Path(os.path.expanduser("~")))
        self._parents = [f"{os.path.realpath(p)}/" for p in (self.parent, data_dir / "worktrees")]
        self.approvals = data_dir / APPROVALS
        self.lock = asyncio.Lock()  # git's own worktree commands do not exclude each other

    async def of(self, folder: str) -> list[Worktree]:
        return await asyncio.to_thread(lambda: Repository.around(folder).worktrees())

    def may_hold(self, folder: str) -> bool:
        """Whether `folder` is where this or an earlier release puts worktrees."""
        return folder.startswith(tuple(self._parents))

    async def default_base(self, folder: str) -> str:
        return await asyncio.to_thread(lambda: Repository.around(folder).choose_base(None))

    async def create(
        self,
        folder: str,
        branches: Sequence[str],
        *,
        base: str | None = None,
        title: str = "",
        workspace_id: str | None = None,
    ) -> list[NewWorktree]:
        """Make a worktree for each branch, after checking all of them."""
        async with self.lock:
            made = await asyncio.to_thread(
                self._create, folder, branches, base, title, workspace_id
            )
            if self.records:
                await self.records.worktrees_made(made)
        for tree in made:
            if names := ", ".join(tree.not_copied[:3]):
                message = f"Not copied to {tree.branch}, though {INCLUDE_FILE} lists it: {names}"
                self._events.publish(Notice(message, "warning"))
        return made

    def run_setup(
        self,
        setup: ProjectCommand,
        path: Path,
        branch: str,
        workspace: Workspace,
        *,
        focus: bool = False,
        caller_env: Mapping[str, str] | None = None,
    ) -> Pane:
        """In a tab of its own."""
        launch = Launch(setup_argv(setup), str(path), title=f"set-up {branch}")
        pane = self._panes.open(launch, workspace, focus=focus, caller_env=caller_env)
        self.announce_approval(setup, branch, pane)
        return pane

    def announce_approval(self, setup: ProjectCommand, branch: str, pane: Pane) -> None:
        if not setup.approved and pane is not self._panes.focused:
            message = f"The set-up command for {branch} waits for your approval in its tab."
            self._events.publish(Notice(message, "warning"))

    async def remove(self, folder: str, branch: str, base: str = "") -> tuple[Worktree, bool]:
        """Returns the worktree, and whether its branch was deleted with it."""
        async with self.lock:
            repository = await asyncio.to_thread(Repository.around, folder)
            tree = await asyncio.to_thread(repository.find, branch)
            await asyncio.to_thread(repository.check_can_remove, tree)
            if users := self.panes_in(tree.path):
                ids = ", ".join(pane.id for pane in users)
                raise Conflict(
                    f"{tree.path} is in use by pane {ids}. Leave the folder or close the pane "
                    f"first: `vibelink terminal close --pane {users[0].id}`."
                )
            deleted = await asyncio.to_thread(repository.remove, tree, base)
            if self.records:
                self.records.worktree_removed(tree.path)
            return tree, deleted

    def panes_in(self, path: Path) -> list[Pane]:
        return [
            pane
            for pane in self._panes
            if any(Path(os.path.realpath(f)).is_relative_to(path) for f in _folders_of(pane))
        ]

    def _create(
        self,
        folder: str,
        branches: Sequence[str],
        asked_base: str | None,
        title: str,
        workspace_id: str | None,
    ) -> list[NewWorktree]:
        repository = Repository.around(folder)
        setup = ProjectCommand.of(repository.checkout, "setup", self.approvals)
        for branch in branches:
            repository.check_can_create(branch)
        base = repository.choose_base(asked_base)
        if base in branches:
            raise InvalidArguments(f"{base} cannot be its own base. Name another with --base.")
        start_at = base if asked_base or repository.main.branch else None
        inner = os.path.relpath(os.path.realpath(folder), repository.checkout.root)
        made = []
        for branch in branches:
            tree = repository.create(branch, self.parent, start_at)
            path, new = tree.path, bool(tree.mark and tree.mark.new_branch)
            start = path / inner if (path / inner).is_dir() else path
            place = (branch, path, start, *repository.copy_included(path), setup)
            shared = repository.checkout.common_dir
            made.append(NewWorktree(*place, shared, new, base, title, workspace_id))
        return made


def _parent_of_worktrees(data_dir: Path, home: Path) -> Path:
    """Many build tools break on a space, as in macOS's `Application Support`."""
    spaced = " " in str(data_dir) and " " not in str(home)
    return (home / ".vibelink" if spaced else data_dir) / "worktrees"


def _folders_of(pane: Pane) -> list[str]:
    """Every folder that the pane works in, or would work in after a restart."""
    launch = pane.launch
    if not pane.alive and is_setup(launch.rerun_argv or launch.argv):
        return []
    pane.check_foreground()
    jobs = map(processes.name_and_folder, filter(None, (pane.pid, pane.foreground_pid())))
    return [pane.cwd, *(job[1] for job in jobs if job), *([] if launch.is_shell else [launch.cwd])]
