"""The git steps that change a task's own branch and files. The caller undoes them if one fails."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.git.checkout import Checkout
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.tasks.base_branch import in_the_way
from vibelink_tui.tasks.capture import QUIET
from vibelink_tui.tasks.fix_prompts import for_conflict, for_refused_commit
from vibelink_tui.tasks.forecast import checkout_at
from vibelink_tui.tasks.git_in_pane import GitInPane
from vibelink_tui.tasks.saved_work import SavedWork
from vibelink_tui.tasks.task import Task
from vibelink_tui.wire.errors import Conflict
from vibelink_tui.worktrees.repository import Repository
from vibelink_tui.worktrees.unsaved import listed, open_operation, uncommitted

_SECONDS = 1800.0
_PREDICTABLE = {
    "rebase.autoSquash": "false",
    "rebase.autoStash": "false",
    "rebase.updateRefs": "false",  # it would move other branches, which no undo would move back
    "merge.autoStash": "false",
    "rerere.enabled": "false",
    "submodule.recurse": "false",
}


class AgentCanFix(Conflict):
    def __init__(self, message: str, prompt: str) -> None:
        super().__init__(message)
        self.prompt = prompt


def ready_checkout(task: Task) -> Checkout:
    """Raises unless the worktree is on the task's branch, with no git command unfinished."""
    checkout = checkout_at(task.path)
    if operation := open_operation(checkout.git_dir):
        raise Conflict(f"A {operation} is unfinished in {task.path}. Finish or abort it first.")
    if checkout.branch() != task.branch:
        raise Conflict(
            f"{task.path} is not on {task.branch}. Run `git switch {task.branch}` there."
        )
    if task.branch == task.base:
        raise Conflict(f"{task.path} is on its base, {task.base}. Switch to another branch there.")
    if (lock := checkout.git_dir / "index.lock").exists():
        raise Conflict(f"Another git is at work in {task.path}. If none is, delete {lock}.")
    if unmerged := _unmerged(checkout.reader):
        raise Conflict(f"{task.path} has unresolved conflicts ({listed(unmerged)}).")
    return checkout


@dataclass(frozen=True, slots=True)
class Workbench:
    task: Task
    checkout: Checkout
    git: Git  # runs the user's hooks
    plumbing: Git  # runs none
    tab: GitInPane | None  # if hooks or signing could ask something

    @classmethod
    def open(cls, task: Task, env: Mapping[str, str], tab: GitInPane) -> "Workbench":
        checkout = ready_checkout(task)
        hooks = _hooks_folder(checkout)
        config = {**_PREDICTABLE, "core.hooksPath": str(hooks)}
        git = Git(checkout.root, config, {**env, "GIT_EDITOR": "true"}, _SECONDS)
        signs = git.text("config", "--type=bool", "commit.gpgSign", accept=(0, 1)) == "true"
        attended = signs or any(not hook.suffix for hook in hooks.glob("*"))
        plumbing = Git(checkout.root, _PREDICTABLE | QUIET, env, _SECONDS)
        return cls(task, checkout, git, plumbing, tab if attended else None)

    async def ask(self, *args: str) -> str:
        return await asyncio.to_thread(self.plumbing.text, *args)

    async def commit_all(self, message: str, *, squash_to: str | None = None) -> None:
        """Does nothing if there is nothing to commit."""
        await self.ask("add", "--all")
        if squash_to:
            await self.ask("reset", "--soft", squash_to)
        if await asyncio.to_thread(
            self.plumbing.holds, "diff-index", "--cached", "--quiet", "HEAD"
        ):
            return
        await self._commit("--cleanup=whitespace", f"--message={message}")
        reformatted = await asyncio.to_thread(uncommitted, self.plumbing) if self.tab else []
        if reformatted:  # by a hook
            await self.ask("add", "--all")
            await self._commit("--amend", "--no-edit")
            if left := await asyncio.to_thread(uncommitted, self.plumbing):
                raise Conflict(f"A hook changes files at every commit ({listed(left)}).")

    async def catch_up(self, onto: str) -> None:
        """Put the commits on top of `onto`. Nothing may be uncommitted."""
        if await asyncio.to_thread(
            self.plumbing.holds, "merge-base", "--is-ancestor", onto, "HEAD"
        ):
            return
        if ignored := await asyncio.to_thread(in_the_way, self.plumbing, "HEAD", onto):
            raise Conflict(
                f"{self.task.base} has files that are ignored in {self.task.path}, and would "
                f"overwrite them ({listed(ignored)}). Move them first."
            )
        # A rebase would drop what was resolved in a merge commit.
        if await self.ask("rev-list", "-1", "--merges", f"{onto}..HEAD"):
            step = ["merge", "--quiet", "--ff", f"--message=Merge {self.task.base}", onto]
        else:
            step = ["rebase", "--quiet", "--no-fork-point", onto]
        try:
            await self._attend(*step)
        except GitRefused as refusal:
            raise await self._explained(refusal) from None

    async def carry_over(self, saved: SavedWork, onto: str) -> None:
        """As `catch_up`, with what was staged staged again, and the rest as it was."""
        await self.ask("add", "--all")
        await self.ask("reset", "--quiet", "--hard")
        await self.catch_up(onto)
        try:
            await self.ask("cherry-pick", "--no-commit", saved.staged)
            staged = await self.ask("write-tree")
            await self.ask("cherry-pick", "--no-commit", saved.files)
        except GitRefused as refusal:
            raise await self._explained(refusal) from None
        await self.ask("read-tree", "--reset", staged)
        (self.checkout.git_dir / "MERGE_MSG").unlink(missing_ok=True)

    async def _commit(self, *options: str) -> None:
        try:
            await self._attend("commit", "--quiet", *options)
        except GitRefused as refusal:
            message = f"Git refused to commit {self.task.branch}.\n{refusal}"
            raise AgentCanFix(message, for_refused_commit(str(refusal))) from None

    async def _attend(self, *args: str) -> None:
        if self.tab:
            await self.tab.run(self.task, self.git, args)
        else:
            await asyncio.to_thread(self.git.run, *args)

    async def _explained(self, refusal: GitRefused) -> Conflict:
        task = self.task
        if files := await asyncio.to_thread(_unmerged, self.plumbing):
            message = f"{task.branch} conflicts with {task.base} in {listed(files)}."
            message += "\nNothing has changed. `vibelink task fix` hands this to its agent."
            return AgentCanFix(message, for_conflict(task.base, files))
        return Conflict(f"Git could not put {task.branch} on top of {task.base}.\n{refusal}")


def _unmerged(git: Git) -> list[str]:
    return sorted({os.fsdecode(e.partition(b"\t")[2]) for e in git.paths("ls-files", "-uz")})


def _hooks_folder(checkout: Checkout) -> Path:
    """An ignored one, such as `.husky/_`, is in the main checkout alone. Git would run no hooks."""
    named = checkout.reader.text("rev-parse", "--git-path", "hooks")
    own = checkout.root / named
    return own if own.exists() else Repository(checkout).main.path / named
