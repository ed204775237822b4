"""Runs the command of a key, a click or the palette, and opens what `view NAME` names."""

import importlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.panes.pane import Pane
from vibelink_tui.terminal import encode_paste
from vibelink_tui.ui.screens.help import Help
from vibelink_tui.ui.screens.palette import Palette
from vibelink_tui.ui.screens.search import Found, SearchAll
from vibelink_tui.ui.screens.switcher import Switcher
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Confirm, Prompt, Reader
from vibelink_tui.ui.widgets.summary import naming_pane
from vibelink_tui.wire.errors import NotFound, VibeLinkError

if TYPE_CHECKING:
    from vibelink_tui.ui.interface import Interface

# Imported when first opened: between them they would add a tenth to the server's memory.
_SCREENS = {
    "review": ("review.screen", "ReviewScreen"),
    "new-agent": ("screens.new_agent", "NewAgentScreen"),
    "connect": ("screens.connect", "ConnectScreen"),
    "browser": ("screens.browser", "BrowserScreen"),
    "skills": ("screens.skills", "SkillsScreen"),
}
_STOPPED_PANE_KEYS = {"enter": "terminal restart", "r": "terminal restart", "ctrl+d": "view close"}
_KEEP_SCREEN = ("view detach", "view sidebar")
_QUIET = ("terminal create", "terminal split", "workspace create", "agent start")
MAX_SHOWN_CHARACTERS = 20_000


class Actions:
    def __init__(self, interface: "Interface") -> None:
        self._interface = interface
        self._runtime = interface.runtime
        self._views: dict[str, Callable[[], object]] = {
            "next": lambda: interface.router.hold(spawn(self._go_to_next())),
            "rename": self._rename,
            "close": self._close,
            "copy": lambda: interface.scrolling.enter(self._focused),
            "paste": self._paste,
            "search": lambda: interface.scrolling.ask_search(self._focused, backward=True),
            "search-all": lambda: interface.push(SearchAll(self._runtime), self._go_to_match),
            "workspaces": lambda: interface.push(Switcher(self._runtime), self.run),
            "sidebar": interface.display.toggle_sidebar,
            "messages": self._messages,
            "palette": lambda: interface.push(Palette(self._runtime.settings), self.run),
            "detach": interface.detach,
            "help": self._help,
        }

    def run(self, line: str | None) -> None:
        """Later keys wait for it, since it may change who should get them."""
        if line:
            self._interface.router.hold(spawn(self._run(line)))

    def press_in_stopped_pane(self, key: str) -> None:
        self.run(_STOPPED_PANE_KEYS.get(key))

    def open(self, name: str) -> None:
        if f"view {name}" not in _KEEP_SCREEN:
            self._interface.uncover()
        if name in self._views:
            self._views[name]()
            return
        module, screen = _SCREENS[name]
        screen_class = getattr(importlib.import_module(f"vibelink_tui.ui.{module}"), screen)
        with self._interface.in_app():
            self._interface.push(screen_class(self._runtime))

    @property
    def _focused(self) -> Pane:
        if (pane := self._runtime.panes.focused) is None:
            raise NotFound("No pane is open here.")
        return pane

    async def _run(self, line: str) -> None:
        if line not in _KEEP_SCREEN:
            self._interface.uncover()
        self._interface.toasts.clear()
        pane, workspace = self._runtime.panes.focused, self._runtime.workspaces.current
        try:
            invocation = parse_binding(line)
            result = await self._runtime.dispatcher.run(
                invocation, self._interface, pane=pane, workspace=workspace
            )
        except VibeLinkError as error:
            self._runtime.events.publish(Notice(printable(str(error)), "warning"))
        else:
            self._tell(line, printable(invocation.command.as_text(result).rstrip()))

    def _tell(self, line: str, output: str) -> None:
        if "\n" in output:
            self._interface.push(Reader(line, Text(output[:MAX_SHOWN_CHARACTERS])))
        elif output and not line.startswith(_QUIET):
            self._runtime.events.publish(Notice(output))

    async def _go_to_next(self) -> None:
        if await self._runtime.inbox.go_to_next() is None:
            self._runtime.events.publish(Notice("No other pane needs you."))

    def _rename(self) -> None:
        pane = naming_pane(self._runtime, self._runtime.workspaces.locate(self._focused.id)[1])

        def rename(name: str | None) -> None:
            if name is not None:
                self._runtime.panes.rename(pane, name)

        self._interface.push(Prompt("Name this tab", pane.name or ""), rename)

    def _close(self) -> None:
        pane = self._focused

        def close(confirmed: bool | None) -> None:
            if confirmed:
                self._runtime.panes.close(pane)

        pane.check_foreground()
        if pane.status and pane.status.busy:
            busy = f"{pane.status.agent} is {pane.status.state}"
        elif pane.alive and pane.launch.is_shell and pane.foreground_pid() not in (None, pane.pid):
            busy = f"{pane.job} is running" if pane.status is None else ""
        else:
            busy = ""
        if busy:
            question = f"{busy} in this pane. Close it, and end what runs there?"
            self._interface.push(Confirm("Close pane?", question, "close"), close)
        else:
            close(True)

    def _paste(self) -> None:
        if not (text := self._interface.clipboard.text):
            raise NotFound("Nothing has been copied yet.")
        pane = self._focused
        self._interface.scrolling.leave(pane)
        pane.write(encode_paste(text.encode(errors="replace"), pane.terminal.modes), "user")

    def _go_to_match(self, found: Found | None) -> None:
        if found and self._runtime.panes.get(found[0].id):
            pane, match, query = found
            self._runtime.panes.focus(pane)
            mode = self._interface.scrolling.enter(pane)
            mode.search(query, True)
            mode.go_to(match.line, match.column)

    def _help(self) -> None:
        self._interface.push(Help(self._runtime.settings))

    def _messages(self) -> None:
        notices = list(self._interface.toasts.history)
        if problem := self._runtime.configuration.problem:
            notices.append((time.time(), Notice(problem, "error")))
        lines = [
            Text.assemble(
                (time.strftime("%H:%M  ", time.localtime(at)), theme.DIM),
                (printable(notice.text), theme.LEVEL_STYLES[notice.level]),
            )
            for at, notice in reversed(notices)
        ]
        self._interface.push(Reader("Messages", Text("\n").join(lines) or Text("None yet.")))
