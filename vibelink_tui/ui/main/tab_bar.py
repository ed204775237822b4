"""The top line. As room runs out tabs say less, but a waiting one is never hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rich.style import Style
from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.main.clicks import runs
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.screen import NARROW_COLUMNS
from vibelink_tui.ui.widgets.summary import Summaries, Summary

MAX_WORKSPACE_NAME = 16
MAX_HOST_NAME = 12
MIN_CURRENT_TAB = 14  # cells
CROWD = 3  # with this many tabs of one agent, its name tells the user nothing


@dataclass(frozen=True, slots=True)
class Detail:
    """How many cells each part of a tab may take."""

    name: int
    topic: int = 0
    state: bool = False
    age: bool = False
    divider: str = "│"


# Tried in order, each with the detail of the current tab and of the others.
_FULL, _SHORT = Detail(24, 24, state=True, age=True), Detail(16, 12, state=True, age=True)
_AGE, _STATE = Detail(12, state=True, age=True), Detail(8, state=True)
_NAME, _STUB, _BARE = Detail(8), Detail(5, divider=""), Detail(0, divider="")
_LEVELS = (
    (_FULL, _FULL),
    (_SHORT, _SHORT),
    (_SHORT, _AGE),
    (_AGE, _AGE),
    (_AGE, _STATE),
    (_AGE, _NAME),
    (_AGE, _STUB),
    (_AGE, _BARE),
)


@dataclass(frozen=True, slots=True)
class TabBar:
    workspace: str
    tabs: Sequence[Summary]
    current: int
    zoomed: bool
    unread: int
    waiting_elsewhere: int  # in other workspaces
    offline_hosts: Sequence[str] = ()

    def draw(self, width: int) -> Text:
        terse = width < max(NARROW_COLUMNS, self._least_room(False) + self._right(False).cell_len)
        name = one_line(self.workspace, max(4, min(MAX_WORKSPACE_NAME, width // 8)))
        left = runs(Text(f" {name} ", theme.KEY), "view workspaces")
        right = self._right(terse)
        if width - left.cell_len - right.cell_len < self._least_room(terse):
            left = Text()
        middle = self._middle(width - left.cell_len - right.cell_len, terse)
        line = Text.assemble(left, middle)
        line.truncate(max(0, width - right.cell_len), pad=True)
        return line.append_text(right)

    def _right(self, terse: bool) -> Text:
        right = Text()
        if lost := self.offline_hosts:
            which, glyph = (
                one_line(lost[0], MAX_HOST_NAME) if len(lost) == 1 else f"{len(lost)} hosts",
                theme.OFFLINE.glyph,
            )
            offline = Text(
                f" {glyph}{len(lost)}" if terse else f" {glyph} {which} offline ", theme.BAD
            )
            right.append_text(runs(offline, "host list"))
        if count := self.waiting_elsewhere:
            glyph = theme.WAITING.glyph
            waiting = Text(f" +{glyph}{count}" if terse else f" {glyph} {count} elsewhere ")
            waiting.stylize(theme.WAITING.style)
            right.append_text(runs(waiting, "view next"))
        if self.unread:
            review = Text(f" Review {self.unread} ", theme.GOOD + theme.BOLD)
        else:
            review = Text(" Review ", theme.DIM)
        return right.append_text(runs(review, "view review"))

    def _least_room(self, terse: bool) -> int:
        """The current tab's label counts for more than the workspace's name."""
        sides = ((range(self.current), "‹"), (range(self.current + 1, len(self.tabs)), "›"))
        return MIN_CURRENT_TAB + sum(self._overflow(*side, terse).cell_len for side in sides)

    def _middle(self, room: int, terse: bool) -> Text:
        for current, others in _LEVELS:
            tabs, used = [], 0
            for index in range(len(self.tabs)):
                tabs.append(self._tab(index, current if index == self.current else others))
                used += tabs[-1].cell_len + len(others.divider)
                if used > room and others is not _BARE:
                    break  # with many tabs, most levels fail early
            if used <= room or not tabs:
                return Text.assemble((others.divider, theme.DIM)).join(tabs)
        return self._window(tabs, room, terse)

    def _window(self, tabs: list[Text], room: int, terse: bool) -> Text:
        """The tabs around the current one, with a count of those on either side."""
        first, last = 0, len(tabs)
        while True:
            before, after = (
                self._overflow(range(first), "‹", terse),
                self._overflow(range(last, len(tabs)), "›", terse),
            )
            shown = Text().join(tabs[first:last])
            spare = room - before.cell_len - after.cell_len
            if shown.cell_len <= spare or last - first == 1:
                shown.truncate(max(1, spare), overflow="ellipsis")
                return Text.assemble(before, shown, after)
            if self.current - first > last - 1 - self.current:
                first += 1
            else:
                last -= 1

    def _overflow(self, hidden: range, arrow: str, terse: bool) -> Text:
        if not hidden:
            return Text()
        text = Text(
            f" {arrow}{len(hidden)}" if arrow == "‹" else f" {len(hidden)}{arrow}", theme.DIM
        )
        nearest = hidden[-1] if arrow == "‹" else hidden[0]
        if waiting := [index for index in hidden if self.tabs[index].mark is theme.WAITING]:
            count = f"{theme.WAITING.glyph}{len(waiting)}"
            count = count if terse else f" {count} waiting"
            text, nearest = Text.assemble(text, (count, theme.WAITING.style)), waiting[0]
        return runs(text.append("" if terse else " "), "tab select", number=nearest + 1)

    def _tab(self, index: int, detail: Detail) -> Text:
        tab, current = self.tabs[index], index == self.current
        # With room for one word, the one that tells this tab from the others says most.
        if tab.topic and not detail.topic:
            alike = sum(other.name == tab.name for other in self.tabs)
            if tab.named or alike >= CROWD or (alike > 1 and not detail.state):
                tab = replace(tab, name=tab.topic)
        return _draw_tab(tab, index, detail, current, current and self.zoomed)


def tab_bar_of(viewpoint: Viewpoint, summaries: Summaries, inbox: Inbox) -> TabBar:
    workspace = viewpoint.workspace
    tabs, tab = (workspace.tabs, viewpoint.tab) if workspace else ([], None)
    return TabBar(
        workspace=workspace.name if workspace else "VibeLink",
        tabs=[summaries.of_tab(viewpoint.layout_of(each)) for each in tabs],
        current=tabs.index(tab) if tab else 0,
        zoomed=tab is not None and viewpoint.layout_of(tab).zoomed,
        unread=inbox.unread_count,
        waiting_elsewhere=sum(not summaries.is_in(pane, workspace) for pane in inbox.waiting()),
        offline_hosts=summaries.offline_hosts,
    )


@lru_cache(maxsize=512)
def _draw_tab(tab: Summary, index: int, detail: Detail, current: bool, zoomed: bool) -> Text:
    """Cached, since most tabs are as they were. The result must not be changed."""
    number = Text(f" {index + 1} " if current else f" {index + 1}")
    number.stylize(theme.REVERSE + theme.KEY if current else theme.DIM)
    words = []
    if tab.mark:
        words.append(Text(tab.mark.glyph, tab.mark.style))
    if detail.name:
        words.append(_cut(tab.name, detail.name, theme.BOLD if current else theme.PLAIN))
    if tab.mark and tab.state and (detail.state or (detail.name and tab.mark is theme.WAITING)):
        words.append(Text(tab.state, tab.mark.style))
    if detail.age and tab.age:
        words.append(Text(tab.age, theme.DIM))
    if detail.topic and tab.topic:
        words.append(
            _cut(f"· {tab.topic}", detail.topic + 2, theme.PLAIN if tab.named else theme.DIM)
        )
    if zoomed:
        words.append(Text("zoom", theme.ACCENT))
    gap = " " if detail.name else ""
    text = Text.assemble(number, gap, Text(" ").join(words), gap)
    return runs(text, "tab select", number=index + 1)


def _cut(words: str, cells: int, style: Style) -> Text:
    text = Text(words, style)
    text.truncate(cells, overflow="ellipsis")
    return text
