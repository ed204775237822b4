"""Runs the command of a key, a click or the palette, and shows what comes of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from rich.text import Text

from vibelink_tui.base.background import spawn
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.invocation import Invocation, bind
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.table import Json
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.terminal import Key, latin_equivalent
from vibelink_tui.ui.client.input_queue import InputQueue
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.main.toasts import Tell, Toasts
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.ui.widgets.dialogs import Reader
from vibelink_tui.wire.errors import VibeLinkError

MAX_SHOWN_CHARACTERS = 20_000
KEEP_SCREEN = ("view detach", "view sidebar")

_STOPPED_PANE_KEYS = {"enter": "terminal restart", "r": "terminal restart", "ctrl+d": "view close"}
_ENDED_POPUP_KEYS = _STOPPED_PANE_KEYS | dict.fromkeys(("enter", "escape", "q"), "view close")
_QUIET = ("terminal create", "terminal split", "terminal popup", "workspace create", "agent start")


@dataclass(frozen=True, slots=True)
class Actions:
    dispatch: Callable[[Invocation], Awaitable[Json]]
    configuration: Configuration
    queue: InputQueue
    screens: ScreenStack
    toasts: Toasts
    tell: Tell

    def run(self, invocation: Invocation) -> None:
        """Later keys wait for it, since it may change who should get them."""
        self.queue.hold(spawn(self._run(invocation)))

    def run_line(self, line: str | None) -> None:
        """A command as the user wrote it, in config.toml or in the palette."""
        try:
            if line:
                self.run(parse_binding(line))
        except VibeLinkError as error:
            self.tell(printable(str(error)), "warning")

    def paste(self) -> None:
        self.run(bind("view paste"))

    def press_bound(self, key: Key) -> None:
        settings = self.configuration.settings
        if line := settings.keys.get(key.name) or settings.keys.get(latin_equivalent(key).name):
            self.run_line(line)
        elif key.name not in ("escape", "ctrl+c"):
            keys = key_for(settings, "view help")
            advice = f" {keys} shows the keys." if keys else ""
            self.toasts.show(Notice(f"{key.name} is not bound.{advice}"))

    def press_in_stopped_pane(self, key: Key, *, popup: bool) -> None:
        if command := (_ENDED_POPUP_KEYS if popup else _STOPPED_PANE_KEYS).get(key.name):
            self.run(bind(command))

    async def _run(self, invocation: Invocation) -> None:
        command = invocation.command
        if command.name not in KEEP_SCREEN:
            self.screens.uncover()
        self.toasts.clear()
        try:
            output = printable(command.as_text(await self.dispatch(invocation)).rstrip())
        except VibeLinkError as error:
            self.tell(printable(str(error)), "warning")
            return
        if "\n" in output:
            self.screens.push(Reader(command.name, Text(output[:MAX_SHOWN_CHARACTERS])))
        elif output and command.name not in _QUIET:
            self.tell(output)
