"""Pushes a task's branch, and opens its pull request with `gh` or `glab`."""

import asyncio
import json
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.base.text import one_line
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.panes.pane import Pane
from vibelink_tui.tasks.forecast import checkout_at
from vibelink_tui.tasks.git_in_pane import GitInPane
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task, TaskStatus
from vibelink_tui.tasks.workbench import Workbench
from vibelink_tui.wire.errors import Conflict, Denied, NotFound, TimedOut, Unavailable

FORGE_SECONDS = 60.0
_GH_LOGGED_OUT = 4
_NO_QUESTIONS = {"GH_PROMPT_DISABLED": "1", "GLAB_NO_PROMPT": "1", "NO_COLOR": "1"}


@dataclass(frozen=True, slots=True)
class Forge:
    """`gh` or `glab`, run with no terminal."""

    program: Path
    folder: Path
    env: Mapping[str, str]

    @classmethod
    def serving(cls, url: str, folder: Path, env: Mapping[str, str]) -> "Forge":
        """The one that the remote's address names, or else whichever is installed."""
        named = [name for name, site in (("glab", "gitlab"), ("gh", "github")) if site in url]
        names = named[:1] or ["gh", "glab"]
        for name in names:
            if program := shutil.which(name, path=env.get("PATH")):
                return cls(Path(program), folder, env)
        raise Unavailable(f"A pull request needs {' or '.join(names)} on your PATH. Install it.")

    def find(self, branch: str) -> str | None:
        """The address of the branch's open request."""
        if self.program.name == "gh":
            listing, key = self._run("pr", "list", "--head", branch, "--json", "url"), "url"
        else:
            listing = self._run("mr", "list", "--source-branch", branch, "--output", "json")
            key = "web_url"
        try:
            return next((str(request[key]) for request in json.loads(listing)), None)
        except (ValueError, LookupError, TypeError):
            raise Conflict(f"{self.program.name} gave no list: {one_line(listing, 200)}") from None

    def create(self, branch: str, base: str, title: str, body: str) -> str:
        if self.program.name == "gh":
            between = ("--base", base, "--head", branch)
            said = self._run(
                "pr", "create", "--title", title, "--body-file", "-", *between, stdin=body
            )
        else:
            between = ("--target-branch", base, "--source-branch", branch)
            described = ("--title", title, "--description", f"{body}\n")  # "-" would open an editor
            said = self._run("mr", "create", *described, *between, "--yes")
        return one_line(said.strip().rpartition("\n")[2])

    def _run(self, *args: str, stdin: str = "") -> str:
        name = self.program.name
        try:
            result = subprocess.run(
                [self.program, *args],
                input=stdin,
                cwd=self.folder,
                env={**self.env, **_NO_QUESTIONS},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=FORGE_SECONDS,
                start_new_session=True,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise TimedOut(f"{name} did not answer in {FORGE_SECONDS:.0f} seconds.") from None
        if result.returncode == 0:
            return result.stdout
        if result.returncode == _GH_LOGGED_OUT or "401 Unauthorized" in result.stderr:
            raise Denied(f"{name} is not logged in. Run `{name} auth login`.")
        raise Conflict(f"{name} failed: {one_line(result.stderr, 500)}")


class PullRequests:
    def __init__(self, tasks: Tasks, landings: Landings, tab: GitInPane) -> None:
        self._tasks = tasks
        self._landings = landings
        self._tab = tab

    async def question(self, task: Task) -> str:
        """What to ask before `open`."""
        remote, url = await asyncio.to_thread(_remote_of, task)
        place = url.rpartition("@")[2]  # without a user's name or token
        return (
            f"Commit what is uncommitted, push {task.branch} to {remote} ({place}), "
            f"and open a pull request into {task.base}?"
        )

    async def open(self, task: Task, *, caller: Pane | None = None) -> str:
        """Asked again, it pushes what is new and gives the same address."""
        if task.status is TaskStatus.LANDED and task.url:
            return task.url
        remote, address = await asyncio.to_thread(_remote_of, task)
        forge = Forge.serving(
            address, checkout_at(task.path).root, self._tasks.environment_of(task)
        )
        url = await asyncio.to_thread(forge.find, task.branch)  # first, as it may be logged out
        await self._landings.commit(task, caller=caller)
        if task.status is TaskStatus.LANDED and task.url:
            return task.url
        if not (task.progress and task.progress.ahead):
            raise Conflict(f"{task.branch} has nothing that {task.base} lacks.")
        await self._push(task, remote)
        if url is None:
            body = await self._landings.message_for(task)
            url = await asyncio.to_thread(forge.create, task.branch, task.base, task.title, body)
        self._tasks.update(task, url=url)
        return url

    async def _push(self, task: Task, remote: str) -> None:
        bench = await asyncio.to_thread(Workbench.open, task, {}, self._tab)
        # A sync rewrites our own commits. Those that someone else has pushed are never dropped.
        careful = ("--force-with-lease", "--force-if-includes")
        ref = f"refs/heads/{task.branch}"
        try:
            await self._tab.run(task, bench.git, ["push", "-qu", *careful, remote, f"{ref}:{ref}"])
        except GitRefused as refusal:
            raise Conflict(f"Git could not push {task.branch} to {remote}.\n{refusal}") from None


def _remote_of(task: Task) -> tuple[str, str]:
    """Its name and address. It is the one that `git push` would use, or else the base's."""
    if not task.has_worktree:
        raise Conflict(f"{task.branch} is {task.status}, and has no worktree.")
    git = Git(checkout_at(task.path).root)
    remotes = git.text("remote").split()
    own, base = f"branch.{task.branch}", f"branch.{task.base}"
    keys = (f"{own}.pushRemote", "remote.pushDefault", f"{own}.remote", f"{base}.remote")
    wanted = [*(git.text("config", key, accept=(0, 1)) for key in keys), "origin", *remotes]
    if (remote := next((name for name in wanted if name in remotes), None)) is None:
        raise NotFound("This repository has no remote to push to. `git remote add` gives it one.")
    return remote, git.text("config", f"remote.{remote}.url", accept=(0, 1))
