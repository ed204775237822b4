"""Connect: shows what installing an agent's hooks would change, and changes it on one key."""

import asyncio
import time
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import duration, one_line, printable
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.hooks import Change, HookState, HookStatus, Plan
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.list_detail import ListDetailScreen
from vibelink_tui.wire.errors import VibeLinkError

_MARKS = {
    HookState.INSTALLED: ("✓", theme.GOOD),
    HookState.NOT_INSTALLED: ("○", theme.PLAIN),
    HookState.BLOCKED: ("✗", theme.BAD),
}
_NEEDS_ATTENTION = ("●", theme.ATTENTION)
_LINE_STYLES = {"+": theme.GOOD, "-": theme.BAD, "@": theme.DIM}


class ConnectScreen(ListDetailScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "connect"), Binding("n", "decline")]

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime, "Connect", "Hooks bring an agent's answers to Review.")
        self._pane = runtime.panes.focused
        self._own = self._pane.status.agent if self._pane and self._pane.status else None
        self._env: Mapping[str, str] = {}
        self._statuses: list[HookStatus] = []
        self._plan: Plan | None = None  # the one on screen, and the only one that `y` applies

    async def on_mount(self) -> None:
        self._env = await self.runtime.hook_monitor.environment_of(self._pane)
        await self._reload()

    async def describe(self) -> None:
        status, self._plan = self._statuses[self.index], None
        try:
            plan = await self.runtime.hook_monitor.plan(status.adapter, self._env)
        except VibeLinkError as error:
            self.show_detail([Text(self.tidy(error))], [("n", "don't ask again")])
            return
        if not plan.changes:
            verdict = f"{status.adapter.name}'s hooks are {status.summary}."
            self.show_detail([Text(one_line(verdict)), Text(self.tidy(status.fix))], [])
            return
        self._plan = plan
        lead = Text.assemble(
            ("y", theme.KEY), " makes this change. `vibelink hooks uninstall` takes it back."
        )
        files = Text("\n").join(map(self._heading_of, plan.changes))
        diffs = [self._diff_of(change, named=len(plan.changes) > 1) for change in plan.changes]
        self.show_detail(
            [Text("\n").join([lead, files]), *diffs], [("y", "connect"), ("n", "don't ask again")]
        )

    async def action_connect(self) -> None:
        if (plan := self._plan) is None:
            return
        try:
            await self.runtime.hook_monitor.connect(plan, self._env)
        except VibeLinkError as error:
            self._plan = None
            self.show_detail([Text(self.tidy(error), theme.BAD)], [])
            return
        # With something left for the user to do, the screen stays to say what.
        if plan.adapter.id == self._own and not plan.note:
            self.runtime.events.publish(Notice(f"{plan.adapter.name} is connected."))
            self.dismiss(None)
        else:
            await self._reload()

    async def action_decline(self) -> None:
        if self._statuses and not (status := self._statuses[self.index]).state.is_current:
            await self.runtime.hook_monitor.decline(status.adapter)
            later = f"`vibelink hooks install {status.adapter.id}` connects it later."
            self.runtime.events.publish(Notice(f"You will not be asked again. {later}"))
            self.dismiss(None)

    async def _reload(self) -> None:
        connections = self.runtime.hook_monitor
        adapters = await asyncio.to_thread(self._adapters)
        self._statuses = [await connections.status(adapter, self._env) for adapter in adapters]
        await self.show_rows([_row(status) for status in self._statuses])
        if not adapters:
            self.show_detail([Text("No agent was found on this machine.")], [])

    def _adapters(self) -> list[Adapter]:
        """The focused pane's agent, then the others on this machine."""
        found = [
            adapter
            for adapter in self.runtime.adapters
            if adapter.install
            and (adapter.id == self._own or adapter.is_on_this_machine(self._env))
        ]
        return sorted(found, key=lambda adapter: adapter.id != self._own)

    def _heading_of(self, change: Change) -> Text:
        return Text.assemble(f"{change.action:<7}", (self.tidy(change.path), theme.BOLD))

    def _diff_of(self, change: Change, named: bool) -> Text:
        lines = printable(change.diff).splitlines()[2:]
        styled = [Text(line.expandtabs(4), _LINE_STYLES.get(line[:1], "")) for line in lines]
        return Text("\n").join([self._heading_of(change), *styled] if named else styled)


def _row(status: HookStatus) -> list[Text]:
    glyph, style = _MARKS.get(status.state, _NEEDS_ATTENTION)
    seen = status.last_event_at
    return [
        Text(one_line(status.adapter.name)),
        Text(f"{glyph} {one_line(status.summary)}", style),
        Text(f"last event {duration(time.time() - seen)} ago" if seen else "", theme.DIM),
    ]
