"""Where on a host an agent or a task can start, as the dialogs offer it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vibelink_tui.base.host_ids import own_id, qualified
from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.host import Feature
from vibelink_tui.hosts.remote_panes import MAX_TEXT
from vibelink_tui.hosts.results import HostAgentKind, HostPane, HostTask, SomePanes
from vibelink_tui.hosts.service import FollowedHost, Hosts
from vibelink_tui.panes.pane import Pane
from vibelink_tui.tasks.task import Task
from vibelink_tui.wire.errors import VibeLinkError

MAX_AGENTS = 50


@dataclass(frozen=True, slots=True)
class HostPlace:
    """A workspace of a host, or the home folder of one that has none."""

    followed: FollowedHost
    workspace_id: str | None
    label: str
    folder: str

    async def agents(self) -> dict[str, str]:
        """Their names, by id. ssh's PATH may show none, and then its shell may still find one."""
        kinds = await self.followed.host.ask(["agent", "kinds"], list[HostAgentKind])
        offered = [kind for kind in kinds if kind.executable] or kinds
        return {kind.id: one_line(kind.name, MAX_TEXT) for kind in offered[:MAX_AGENTS]}

    async def start(self, names: Sequence[str], prompt: str | None, branch: str | None) -> Pane:
        """As a `StartOrder`. Returns the first agent's pane."""
        words = ["agent", "start", *names, *self._workspace, *["--prompt", "-"] * bool(prompt)]
        words += [] if branch is None else [f"--worktree={branch}"]
        ask, stdin = self.followed.host.ask, (prompt or "").encode()
        if len(names) == 1:
            return await self.followed.panes.adopt(await ask(words, HostPane, stdin, seconds=None))
        started = await ask(words, SomePanes, stdin, seconds=None)
        return await self.followed.panes.adopt(started.first)

    async def add_task(self, prompt: str, agent: str, after: Task | None) -> Task:
        self.followed.host.require(Feature.TASKS)
        words = ["task", "add", "--prompt", "-", *self._workspace]
        words += [f"--agent={agent}"] * bool(agent) + ([f"--after={after.branch}"] if after else [])
        added = await self.followed.host.ask(words, HostTask, prompt.encode(), seconds=None)
        return self.followed.tasks.copy_of(added)

    @property
    def _workspace(self) -> list[str]:
        return [f"--workspace={own_id(self.workspace_id)}"] if self.workspace_id else []


async def refresh_places(hosts: Hosts) -> None:
    """A host that cannot answer keeps those that it had."""

    async def refresh(followed: FollowedHost) -> None:
        with suppress(VibeLinkError):
            await followed.panes.list_workspaces()

    await asyncio.gather(*map(refresh, hosts))


def places_on(hosts: Hosts) -> list[HostPlace]:
    places = []
    for followed in hosts:
        name = followed.host.name
        places += [
            HostPlace(followed, key, qualified(name, workspace.name), workspace.folder)
            for key, workspace in followed.panes.workspaces.items()
        ] or [HostPlace(followed, None, name, "~")]
    return places
