"""Starting agents in one step: which program, in which folder, and with what first prompt."""

import asyncio
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.base.background import spawn
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.config.settings import Profile
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.panes import first_run
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.jobs.shell_setup import at_first_prompt
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound, VibeLinkError
from vibelink_tui.worktrees.branch_names import suggest_branch, unused_branches
from vibelink_tui.worktrees.repository import Repository
from vibelink_tui.worktrees.service import NewWorktree, Worktrees
from vibelink_tui.worktrees.setup import setup_argv


@dataclass(frozen=True, slots=True)
class Choice:
    """An installed agent, or a profile whose program is installed."""

    name: str
    adapter: Adapter | None
    command: tuple[str, ...]
    profile: Profile | None = None

    def argv(self, args: Sequence[str], prompt: str | None) -> tuple[tuple[str, ...], bool]:
        """The command line, and whether it carries `prompt`."""
        words = [*(self.profile.args if self.profile else ()), *args]
        if self.adapter is None:
            return (*self.command, *words), False
        (_, *words), passed = self.adapter.launch_command(words, prompt)
        return (*self.command, *words), passed


@dataclass(frozen=True, slots=True)
class StartOrder:
    names: Sequence[str]
    workspace: Workspace
    folder: str
    prompt: str | None = None
    branch: str | None = None  # of a new worktree; "" for a name made from the prompt
    args: Sequence[str] = ()
    focus: bool = False
    caller_env: Mapping[str, str] | None = field(default=None, repr=False)
    base: str | None = None  # of the new worktree; by default the main checkout's branch
    title: str | None = None  # of its task; by default the prompt's first line


@dataclass(frozen=True, slots=True)
class StartedAgent:
    choice: Choice
    pane: Pane
    worktree: NewWorktree | None
    first_prompt: Literal["argument", "queued"] | None


class Starter:
    def __init__(
        self,
        panes: Panes,
        workspaces: Workspaces,
        worktrees: Worktrees,
        diffs: Diffs,
        delivery: Delivery,
        adapters: Adapters,
        configuration: Configuration,
        environment: Environment,
    ) -> None:
        self._panes = panes
        self._workspaces = workspaces
        self._worktrees = worktrees
        self._diffs = diffs
        self._delivery = delivery
        self._adapters = adapters
        self._configuration = configuration
        self._environment = environment

    async def choices(
        self, workspace: Workspace | None = None, caller_env: Mapping[str, str] | None = None
    ) -> list[Choice]:
        """What can be started with the workspace's PATH, profiles first."""
        env = self._environment.for_pane(caller_env, workspace)

        def installed(name: str) -> Choice | None:
            try:
                return self._choose(name, env)
            except NotFound:
                return None

        return await asyncio.to_thread(lambda: list(filter(None, map(installed, self.names))))

    @property
    def names(self) -> list[str]:
        adapters = [adapter.id for adapter in self._adapters]
        return list(dict.fromkeys([*self._configuration.settings.profiles, *adapters]))

    async def choose(self, order: StartOrder) -> list[Choice]:
        """The program behind each of the order's names. Raises if one is not installed."""
        env = self._environment.for_pane(order.caller_env, order.workspace)
        shell = self._panes.shell(order.folder).argv

        def choose_all(env: Mapping[str, str]) -> list[Choice]:
            return [self._choose(name, env) for name in order.names]

        try:
            return await asyncio.to_thread(choose_all, env)
        except NotFound:  # nvm, mise or direnv may be what puts it on the PATH
            if not set(order.names) <= set(self.names):
                raise
            env = await asyncio.to_thread(at_first_prompt, shell, order.folder, env)
            return await asyncio.to_thread(choose_all, env)

    async def start(self, order: StartOrder) -> list[StartedAgent]:
        if order.prompt is not None and not order.prompt.strip():
            raise InvalidArguments("The prompt is empty. Leave --prompt out to start without one.")
        choices = await self.choose(order)
        trees: Sequence[NewWorktree | None] = [None]
        if order.branch is not None or len(choices) > 1:
            branches = await asyncio.to_thread(_branches_for, order)
            trees = await self._worktrees.create(
                order.folder,
                branches,
                base=order.base,
                title=order.title or order.prompt or "",
                workspace_id=order.workspace.id,
            )
        started: list[StartedAgent] = []
        try:
            if self._workspaces.get(order.workspace.id) is None:
                raise NotFound(f"The workspace {order.workspace.name} was deleted meanwhile.")
            for choice, tree in zip(choices, trees, strict=True):
                focus = order.focus and not started
                started.append(await self._open(order, choice, tree, focus=focus))
        except VibeLinkError:
            for unused in filter(None, trees[len(started) :]):
                with suppress(Conflict):  # its pane opened after all, or something wrote in it
                    await self._worktrees.remove(order.folder, unused.branch)
            raise
        return started

    async def _open(
        self, order: StartOrder, choice: Choice, tree: NewWorktree | None, *, focus: bool
    ) -> StartedAgent:
        argv, passed = choice.argv(order.args, order.prompt)
        folder, kept = str(tree.folder) if tree else order.folder, None
        if tree and tree.setup:
            argv = setup_argv(tree.setup, then=argv)
            kept = await asyncio.to_thread(first_run.keep, folder, argv)
        launch = Launch(
            argv=argv,
            cwd=folder,
            env=choice.profile.env if choice.profile else {},
            rerun_argv=choice.argv(order.args, None)[0],
            first_run=kept,
        )
        pane = self._panes.open(launch, order.workspace, focus=focus, caller_env=order.caller_env)
        spawn(self._diffs.warm_up(launch.cwd))
        if tree and tree.setup:
            self._worktrees.announce_approval(tree.setup, tree.branch, pane)
        if order.prompt is None or passed:
            return StartedAgent(choice, pane, tree, "argument" if passed else None)
        agent = choice.adapter.id if choice.adapter else choice.name
        await self._delivery.send_first(pane, order.prompt, agent)
        return StartedAgent(choice, pane, tree, "queued")

    def _choose(self, name: str, env: Mapping[str, str]) -> Choice:
        adapters = self._adapters
        profile = self._configuration.settings.profiles.get(name)
        adapter = adapters.get(profile.agent if profile and profile.agent else name)
        env = {**env, **profile.env} if profile else env
        if profile and profile.command:
            program, *rest = profile.command
            found = shutil.which(os.path.expanduser(program), path=env.get("PATH"))
            if found is None:
                raise NotFound(f"The profile {name} runs {program}, which is not on your PATH.")
            if adapter is None and (recognised := adapters.recognise(profile.command)):
                adapter = recognised[0]
            return Choice(name, adapter, (os.path.abspath(found), *rest), profile)
        if adapter is None:
            if profile:
                raise NotFound(f"The profile {name} needs a `command`, or a known `agent`.")
            raise NotFound(
                f"There is no agent or profile {name!r}. Choose from: {', '.join(self.names)}."
            )
        if (found := adapter.find_executable(env)) is None:
            raise NotFound(
                f"{adapter.name} is not installed: `{adapter.program.executables[0]}` is not on "
                "your PATH. Install it, or give its path as a profile's `command`."
            )
        return Choice(name, adapter, (os.path.abspath(found),), profile)


def _branches_for(order: StartOrder) -> list[str]:
    """One agent gets the very branch that was asked for. Rivals get new ones, to start level."""
    if order.branch and len(order.names) == 1:
        return [order.branch]
    repository = Repository.around(order.folder)
    stem = order.branch or suggest_branch(order.prompt or "")
    wanted = [f"{stem}-{suggest_branch(name)}" for name in order.names]
    return unused_branches(wanted if len(wanted) > 1 else [stem], repository.has_branch)
