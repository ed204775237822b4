"""The bottom line: the keys that apply now, or a message, and the browser's connection."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.config.settings import Settings
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.ui.main.clicks import runs
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import bound_key, hint_for, key_for, key_label
from vibelink_tui.ui.widgets.screen import ScreenHost, key_hints
from vibelink_tui.wire.paths import Paths

_USUAL = ("view new-agent", "view review", "view board", "view next", "terminal create")
_IF_ROOM = (
    *("terminal split", "terminal zoom", "view close"),
    *("view copy", "view workspaces", "view palette"),
)
_LAST = ("view detach", "view help")
_COPY_HINTS = (("v", "select"), ("y", "copy"), ("q", "leave"), ("/ ?", "search"), ("n N", "next"))


@dataclass(frozen=True, slots=True)
class HintLine:
    view: ScreenHost
    viewpoint: Viewpoint
    scrolling: Scrolling
    configuration: Configuration
    paths: Paths
    hook_monitor: HookMonitor
    delivery: Delivery
    browser: BrowserService

    def draw(self, width: int) -> Text:
        right = self._right()
        room = max(0, width - right.cell_len)
        line = Text(" ").append_text(self._left(room - 1))
        line.truncate(room, overflow="ellipsis", pad=True)
        return line.append_text(right)

    def _left(self, width: int) -> Text:
        pane, settings = self.view.pane, self.configuration.settings
        if self.view.prefix_pending:
            return _bindings(settings, width, theme.KEY + theme.REVERSE)
        if notice := self.view.notice:
            return self._message(notice.text, theme.LEVEL_STYLES[notice.level], width)
        if pane and self.scrolling.get(pane):
            return self._scrolled(pane, width)
        tab = self.viewpoint.layout
        if tab and tab.synchronized and not tab.zoomed:
            return _mode(settings, "SYNC", theme.ATTENTION, {"tab sync": "type in one pane"})
        if pane and tab and tab.is_popup:
            if not pane.alive:
                hints = key_hints([("enter", "close"), ("r", "run again")])
                return Text.assemble(f"{pane.ending}  " if pane.exit_code else "", hints)
            return _mode(
                settings,
                "POPUP",
                theme.KEY,
                {"view close": "close", "terminal break": "make a tab"},
            )
        if pane and not pane.alive:
            return _stopped(settings, pane, width)
        if problem := self.configuration.problem:
            return self._message(problem, theme.BAD, width)
        if pane and (adapter := self.hook_monitor.offer(pane)):
            keys = key_for(settings, "view connect") or "vibelink hooks install"
            offer = Text.assemble(
                (f"{one_line(adapter.name)} is not connected to Review.  ", theme.DIM),
                (keys, theme.KEY),
                (" connect", theme.DIM),
            )
            return runs(offer, "view connect")
        if pane and self._is_sized_elsewhere(pane):
            size = f"{pane.size.cols}x{pane.size.rows}"
            return Text(f"{size} until you type here", theme.DIM)
        return _bindings(settings, width, theme.KEY)

    def _is_sized_elsewhere(self, pane: Pane) -> bool:
        tab = self.viewpoint.layout
        return tab is not None and tab.sizes()[pane.id] != pane.size

    def _message(self, text: str, style: Style, width: int) -> Text:
        for folder in (self.paths.config_dir, self.paths.data_dir):
            text = text.replace(folder + os.sep, "")
        message = Text(one_line(text), style)
        if message.cell_len > width and (
            keys := key_for(self.configuration.settings, "view messages")
        ):
            more = Text.assemble(" ", (keys, theme.KEY), (" more ", theme.DIM))
            message.truncate(max(1, width - more.cell_len), overflow="ellipsis")
            message = Text.assemble(message, more)
        return runs(message, "view messages")

    def _scrolled(self, pane: Pane, width: int) -> Text:
        mode, terminal = self.scrolling.get(pane), pane.terminal
        back = terminal.screen_top - mode.top if mode else 0
        glance = not self.scrolling.is_copying(pane)
        line = Text.assemble(
            (" SCROLL " if glance else " COPY ", theme.KEY + theme.REVERSE),
            f" {back}/{terminal.screen_top - terminal.first_line}  ",
        )
        copy_keys = key_for(self.configuration.settings, "view copy")
        glance_hints = [
            ("q", "or any typing returns"),
            *([(copy_keys, "copy")] if copy_keys else []),
        ]
        hints = key_hints(glance_hints if glance else _COPY_HINTS, width - line.cell_len)
        return line.append_text(hints)

    def _right(self) -> Text:
        right = Text()
        for status, count in Counter(prompt.status for prompt in self.delivery.pending()).items():
            style = theme.ATTENTION if status is PromptStatus.UNCONFIRMED else theme.ACCENT
            right.append_text(runs(Text(f" {count} {status} ", style), "view review"))
        browser = self.browser
        if browser.paused:
            chrome = Text(" Chrome paused ", theme.ATTENTION)
        elif browser.connected:
            chrome = Text.assemble(" Chrome ", ("● ", theme.GOOD))
        else:
            chrome = Text(" Chrome ○ " if browser.set_up else "", theme.DIM)
        return right.append_text(runs(chrome, "view browser"))


def _mode(settings: Settings, name: str, style: Style, commands: Mapping[str, str]) -> Text:
    line = Text.assemble((f" {name} ", style + theme.REVERSE))
    for command, words in commands.items():
        hint = Text.assemble(
            (key_for(settings, command) or command, theme.KEY), (f" {words}", theme.DIM)
        )
        line.append("  ").append_text(runs(hint, command))
    return line


def _bindings(settings: Settings, width: int, prefix_style: Style) -> Text:
    prefix = Text.assemble((key_label(settings.prefix), prefix_style), "  ")
    leading, last = _hints(settings, *_USUAL, *_IF_ROOM), _hints(settings, *_LAST)
    while leading and Text("  ").join([*leading, *last]).cell_len > width - prefix.cell_len:
        leading.pop()
    return prefix.append_text(Text("  ").join([*leading, *last]))


def _hints(settings: Settings, *commands: str) -> list[Text]:
    hints = []
    for command in commands:
        if key := bound_key(settings, command):
            hint = Text.assemble((key_label(key), theme.KEY), " ", (hint_for(command), theme.DIM))
            bound = parse_binding(settings.keys[key])
            hints.append(runs(hint, bound.command.name, **bound.arguments))
    return hints


def _stopped(settings: Settings, pane: Pane, width: int) -> Text:
    again = Text.assemble(("enter", theme.KEY), (" restart  ", theme.DIM))
    close = Text.assemble(
        (key_for(settings, "view close") or "^D", theme.KEY), (" close", theme.DIM)
    )
    ending = Text(f" {pane.ending}  ", theme.BAD if pane.exit_code else theme.PLAIN)
    tail = Text.assemble(ending, runs(again, "terminal restart"), runs(close, "view close"))
    name = Text(one_line(pane.name or pane.launch.program), theme.BOLD)
    name.truncate(max(1, width - tail.cell_len), overflow="ellipsis")
    return Text.assemble(name, tail)
