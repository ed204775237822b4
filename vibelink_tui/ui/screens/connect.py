"""Connect: shows what installing an agent's hooks would change, and changes it on one key."""

import asyncio
import time
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.base.text import duration, one_line, printable
from vibelink_tui.hooks import Change, HookState, HookStatus, Plan
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.list_detail import ListDetailScreen
from vibelink_tui.ui.widgets.row_list import ListRow
from vibelink_tui.wire.errors import VibeLinkError

_MARKS = {
    HookState.INSTALLED: ("✓", theme.GOOD),
    HookState.NOT_INSTALLED: ("○", theme.PLAIN),
    HookState.BLOCKED: ("✗", theme.BAD),
}
_NEEDS_ATTENTION = ("●", theme.ATTENTION)
_LINE_STYLES = {"+": theme.GOOD, "-": theme.BAD, "@": theme.DIM}


class ConnectScreen(ListDetailScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "connect"), Binding("n", "decline")]

    def __init__(self, hooks: HookMonitor, adapters: Adapters, home: str) -> None:
        super().__init__("Connect", "Hooks bring an agent's answers to Review.", home)
        self._hooks, self._adapters, self._pane = hooks, adapters, self.view.pane
        self._own = self._pane.status.agent if self._pane and self._pane.status else None
        self._env: Mapping[str, str] = {}
        self._statuses: dict[str, HookStatus] = {}  # by agent
        self._plan: Plan | None = None  # the one on screen, and the only one that `y` applies

    async def on_mount(self) -> None:
        self._env = await self._hooks.environment_of(self._pane)
        await self._reload()

    async def describe(self, value: str) -> None:
        status, self._plan = self._statuses[value], None
        try:
            plan = await self._hooks.plan(status.adapter, self._env)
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
        if (plan := self._plan) is None or plan.adapter.id != self.listed.selected:
            return
        try:
            await self._hooks.connect(plan, self._env)
        except VibeLinkError as error:
            self._plan = None
            self.show_detail([Text(self.tidy(error), theme.BAD)], [])
            return
        # With something left for the user to do, the screen stays to say what.
        if plan.adapter.id == self._own and not plan.note:
            self.view.tell(f"{plan.adapter.name} is connected.")
            self.dismiss(None)
        else:
            await self._reload()

    async def action_decline(self) -> None:
        status = self._statuses.get(self.listed.selected or "")
        if status and not status.state.is_current:
            await self._hooks.decline(status.adapter)
            later = f"`vibelink hooks install {status.adapter.id}` connects it later."
            self.view.tell(f"You will not be asked again. {later}")
            self.dismiss(None)

    async def _reload(self) -> None:
        adapters = await asyncio.to_thread(self._find_agents)
        self._statuses = {each.id: await self._hooks.status(each, self._env) for each in adapters}
        await self.show_rows([_row(status) for status in self._statuses.values()])
        if not adapters:
            self.show_detail([Text("No agent was found on this machine.")], [])

    def _find_agents(self) -> list[Adapter]:
        """The focused pane's agent, then the others on this machine."""
        found = [
            adapter
            for adapter in self._adapters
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


def _row(status: HookStatus) -> ListRow[str]:
    glyph, style = _MARKS.get(status.state, _NEEDS_ATTENTION)
    seen = status.last_event_at
    cells = [
        Text(one_line(status.adapter.name)),
        Text(f"{glyph} {one_line(status.summary)}", style),
        Text(f"last event {duration(time.time() - seen)} ago" if seen else "", theme.DIM),
    ]
    return ListRow(status.adapter.id, cells)
