"""All the panes: opening, placing, focusing, restarting and closing them."""

import asyncio
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.configuration import Configuration, SettingsChanged, configured_shell
from vibelink_tui.panes import first_run
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.elsewhere import PanesElsewhere
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import (
    FocusChanged,
    LayoutChanged,
    LayoutEdited,
    PaneClosed,
    PaneExited,
    PaneStarted,
)
from vibelink_tui.panes.launch import Launch, as_if_typed, inside_shell
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.read_budget import ReadBudget
from vibelink_tui.panes.resumption import RESUMING_NOTE, Resumption, follow_move
from vibelink_tui.panes.workspaces import Tab, Viewpoint, Workspace, Workspaces
from vibelink_tui.ptys.held_program import HeldProgram
from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.ptys.pty import Pty, find_program
from vibelink_tui.terminal import Colours, Terminal
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire.errors import NotFound, Unavailable, VibeLinkError

_END_OF_INPUT = (b"\x04", b"\x1b[100;5u")  # Ctrl+D, plain and in the kitty protocol


class Panes:
    def __init__(
        self,
        workspaces: Workspaces,
        events: EventBus,
        configuration: Configuration,
        environment: Environment,
        adapters: Adapters,
        audience: Audience,
        holder: HolderLink,
    ) -> None:
        self._workspaces = workspaces
        self._events = events
        self._configuration = configuration
        self._environment = environment
        self._adapters = adapters
        self._audience = audience
        self._holder = holder
        self._by_id: dict[str, Pane] = {}
        self._endings: set[asyncio.Task[None]] = set()
        self._budget = ReadBudget()
        self._stopping = False
        self.elsewhere: PanesElsewhere | None = None
        self.stop_ends_programs = False
        self.colours = Colours()  # as a terminal last reported them
        self.variables_in: Callable[[str], Mapping[str, str]] = lambda folder: {}  # a task's

    async def start(self) -> None:
        self._holder.on_exit = self._reap
        self._events.subscribe(SettingsChanged, self._apply_settings)

    async def stop(self) -> None:
        """No event says so, for the panes are to be adopted or restored as they were."""
        self._stopping = True
        ptys = [pane.pty for pane in self if pane.pty]
        for pty in ptys:
            pty.stop_reading()
        endings = [pty.end() for pty in ptys if self.stop_ends_programs]
        await asyncio.gather(*self._endings, *endings)

    def __iter__(self) -> Iterator[Pane]:
        return iter(list(self._by_id.values()))

    def __len__(self) -> int:
        return len(self._by_id)

    def __getitem__(self, pane_id: str) -> Pane:
        if pane_id not in self._by_id:
            raise NotFound(f"There is no pane {pane_id!r}. `vibelink terminal list` shows them.")
        return self._by_id[pane_id]

    def get(self, pane_id: str | None) -> Pane | None:
        """Also one on another host, which iteration leaves out."""
        if pane_id and self.elsewhere and host_of(pane_id):
            return self.elsewhere.remote_pane(pane_id)
        return self._by_id.get(pane_id or "")

    def on_all_hosts(self) -> list[Pane]:
        return [*self, *(self.elsewhere.remote_panes() if self.elsewhere else ())]

    @property
    def focused(self) -> Pane | None:
        return self.get(self._workspaces.focused_pane_id)

    @property
    def stage(self) -> Size:
        return self._workspaces.leader.stage

    def shell(self, cwd: str) -> Launch:
        """The user's shell. A mistake in the setting must not keep them from having one."""
        environment, chosen = self._environment, None
        try:
            chosen = configured_shell(
                self._configuration.settings, self._configuration.path, cwd, environment.latest
            )
        except VibeLinkError as error:
            self._events.publish(Notice(str(error), "error"))
        return Launch(chosen or environment.default_shell(), cwd)

    def open(
        self,
        launch: Launch,
        workspace: Workspace,
        *,
        focus: bool = False,
        size: Size | None = None,
        caller_env: Mapping[str, str] | None = None,
    ) -> Pane:
        """Run `launch` in a new tab."""
        size = size or self.stage
        pane = self._new_pane(_new_id(), workspace.id, launch, size)
        self._start(pane, launch.argv, launch.cwd, caller_env)
        self._workspaces.add_tab(workspace, Tab(pane.id, pane.id, size))
        return self._announce(pane, focus)

    def split(
        self,
        launch: Launch,
        beside: Pane,
        *,
        across: bool,
        focus: bool = False,
        caller_env: Mapping[str, str] | None = None,
    ) -> Pane:
        tab = self._workspaces.locate(beside.id)[1]
        planned = Tab(tab.root, tab.focused, tab.size)
        pane_id = _new_id()
        planned.split(beside.id, pane_id, across=across)
        pane = self._new_pane(pane_id, beside.workspace_id, launch, planned.sizes()[pane_id])
        self._start(pane, launch.argv, launch.cwd, caller_env)
        tab.root, tab.zoomed = planned.root, False
        self._workspaces.leader.zoomed -= set(tab.pane_ids)
        return self._announce(pane, focus)

    def add_restored(self, pane_id: str, workspace_id: str, launch: Launch, size: Size) -> Pane:
        """Make a pane that is already in the layout and runs nothing yet."""
        pane = self._by_id[pane_id] = self._new_pane(pane_id, workspace_id, launch, size)
        return pane

    def revive(self, pane: Pane, argv: tuple[str, ...], cwd: str) -> None:
        """Start a restored pane below the text that it had."""
        self._start(pane, argv, cwd, None)
        self._announce(pane, focus=False)

    def resume(self, pane: Pane, resumption: Resumption) -> None:
        """Reopen a restored pane's conversation. If that fails, a restart tries again."""
        self._start_resuming(pane, resumption, None)
        self._announce(pane, focus=False)

    def adopt(self, pane: Pane, program: HeldProgram) -> None:
        """Give a restored pane the program that it had. Nothing is read until `go_on`."""
        pane.adopt(program, pane.cwd).tell_size(pane.size)
        self._events.publish(PaneStarted(pane, adopted=True))

    def go_on(self, adopted: Iterable[Pane]) -> None:
        for pane in adopted:
            if pane.pty:
                pane.pty.start_reading()
        self.rearrange()
        self._reap()

    def restart(
        self, pane: Pane, caller_env: Mapping[str, str] | None = None, *, new: bool = False
    ) -> None:
        """Run the pane's program again. If it cannot start, what runs there now is left alone.

        An agent that died, or failed to resume, gets its conversation back unless `new` is set.
        """
        launch, resumption = pane.launch, pane.resumption
        if resumption and not new and pane.status is None and os.path.isdir(resumption.cwd):
            self._start_resuming(pane, resumption, caller_env)
        else:
            cwd = pane.cwd if launch.is_shell and os.path.isdir(pane.cwd) else launch.cwd
            unspent = first_run.recall(launch.first_run) if launch.first_run else None
            argv = follow_move(unspent or launch.rerun_argv or launch.argv, self._adapters)
            self._start(pane, argv, cwd, caller_env)
            pane.resumption = None
        pane.clear_for_new_instance()
        self._announce(pane, focus=False)

    def close(self, pane: Pane) -> "asyncio.Future[None]":
        """Remove a pane at once. The result is done when its processes have ended."""
        ending = self._retire(pane)
        self._remove(pane)
        return asyncio.shield(ending)

    def rename(self, pane: Pane, name: str) -> None:
        """A blank name goes back to the program's own title."""
        pane.name = name.strip() or None
        self._events.publish(LayoutEdited())
        self._events.publish(LayoutChanged())

    def focus(self, pane: Pane, viewpoint: Viewpoint | None = None) -> None:
        if self.elsewhere and host_of(pane.id):
            pane = self.elsewhere.window_on(pane)
        self._workspaces.focus(pane.id, viewpoint)
        self.rearrange()
        self._events.publish(FocusChanged())

    def note_typing(self, viewpoint: Viewpoint, pane: Pane) -> None:
        """The pane takes the size and the colours of the terminal that types in it."""
        if self._workspaces.note_typing(viewpoint, pane.id):
            self.rearrange()

    def set_colours(self, colours: Colours) -> None:
        self.colours = colours
        for workspace in self._workspaces:
            for tab in workspace.tabs:
                typists = self._workspaces.typists(tab)
                for pane_id in tab.pane_ids:
                    own = typists[pane_id].colours if pane_id in typists else None
                    self._by_id[pane_id].set_colours(own or colours)

    def rearrange(self) -> None:
        """Give every pane the size of its place, after any change to the layout."""
        for workspace in self._workspaces:
            for tab in workspace.tabs:
                self._fit(tab)
        self._events.publish(LayoutChanged())

    def _fit(self, tab: Tab) -> None:
        typists = self._workspaces.typists(tab)
        if typists:
            tab.size = typists.get(tab.focused, next(iter(typists.values()))).stage
        for pane_id, size in tab.sizes().items():
            pane, typist = self._by_id[pane_id], typists.get(pane_id)
            pane.resize(typist.layout_of(tab).sizes()[pane_id] if typist else size)
            if typist and typist.colours:
                pane.set_colours(typist.colours)

    def _new_pane(self, pane_id: str, workspace_id: str, launch: Launch, size: Size) -> Pane:
        terminal = Terminal(size.cols, size.rows, self._configuration.settings.scrollback)
        return Pane(pane_id, workspace_id, launch, terminal, self._events, self._budget)

    def _start(
        self, pane: Pane, argv: tuple[str, ...], cwd: str, caller_env: Mapping[str, str] | None
    ) -> None:
        if self._stopping:
            raise Unavailable("The server is stopping.")
        usual = self._environment.for_pane(caller_env, self._workspaces.get(pane.workspace_id))
        env = {**self._adapters.pane_environment(), **usual, **self.variables_in(cwd)}
        is_agent = self._adapters.recognise(argv) is not None
        command = as_if_typed(pane.launch, argv, cwd, lambda: self.shell(cwd), is_agent)
        if command != argv:  # else a mistake would show only in the pane
            find_program(argv[0], cwd, {**env, **pane.launch.env})
        program = pane.spawn(self._holder, command, cwd, env)
        if pane.pty is not None:
            self._retire(pane)
        pane.set_colours(self.colours)
        pane.adopt(program, cwd).start_reading()
        self._by_id[pane.id] = pane

    def _start_resuming(
        self, pane: Pane, resumption: Resumption, caller_env: Mapping[str, str] | None
    ) -> None:
        pane.resumption, argv = resumption, follow_move(resumption.argv, self._adapters)
        if pane.launch.is_shell:
            argv = inside_shell(pane.launch.argv, argv)
        self._start(pane, argv, resumption.cwd, caller_env)
        pane.notes.put(RESUMING_NOTE, True)

    def _announce(self, pane: Pane, focus: bool) -> Pane:
        self._events.publish(PaneStarted(pane))
        self.focus(pane if focus else self.focused or pane)
        return pane

    def _retire(self, pane: Pane) -> "asyncio.Task[None]":
        if pane.pty:
            pane.pty.hang_up()
        self._mark_exited(pane)
        ending = asyncio.create_task(_end(pane.pty))
        self._endings.add(ending)
        ending.add_done_callback(self._endings.discard)
        return ending

    def _mark_exited(self, pane: Pane) -> None:
        if pane.alive:
            pane.alive = False
            self._events.publish(PaneExited(pane))
            pane.set_status(None)

    def _remove(self, pane: Pane, *, by_itself: bool = False) -> None:
        if self._by_id.pop(pane.id, None):
            self._workspaces.remove_pane(pane.id)
            self.rearrange()
            self._events.publish(PaneClosed(pane, by_itself))
            self._events.publish(FocusChanged())

    def _reap(self) -> None:
        for pane in self:
            if pane.pty and not self._stopping and pane.pty.reap():
                self._mark_exited(pane)
                if _was_dismissed(pane):
                    self._remove(pane, by_itself=True)
                else:
                    self._events.publish(LayoutChanged())

    def _apply_settings(self, _: SettingsChanged) -> None:
        for pane in self:
            pane.terminal.set_scrollback(self._configuration.settings.scrollback)


def _was_dismissed(pane: Pane) -> bool:
    """Whether a program that ended was left on purpose, so that its last screen is of no use."""
    if pane.exit_code == 0:
        return pane.launch.is_shell or bool(pane.last_keys)
    # A shell ends with its last command's status, which says nothing about the shell.
    return pane.launch.is_shell and pane.last_keys.endswith(_END_OF_INPUT)


async def _end(pty: Pty | None) -> None:
    if pty is not None:
        await pty.end()


def _new_id() -> str:
    return "p" + secrets.token_hex(4)
