"""The room between the bars: the borders of the panes and, under a dialog, the panes too."""

from collections.abc import Callable

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.layout import Rect
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.terminal import Line
from vibelink_tui.ui.main.cropping import Cropping, fitted
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.ui.widgets.strips import strip_of, strip_of_text
from vibelink_tui.ui.widgets.summary import Summaries


class Stage(Widget):
    def __init__(
        self,
        panes: Panes,
        viewpoint: Viewpoint,
        configuration: Configuration,
        summaries: Summaries,
        cropping: Cropping,
        on_drawn: Callable[[], None],
    ) -> None:
        super().__init__()
        self._panes = panes
        self._viewpoint = viewpoint
        self._configuration = configuration
        self._summaries = summaries
        self._cropping = cropping
        self._on_drawn = on_drawn
        self._frames: list[tuple[Pane, Rect]] = []  # left to right
        self._contents: dict[Pane, list[Line]] = {}  # of the panes that the painter leaves to us
        self._shape: object = None
        self._titles: dict[Pane, Text] = {}

    def redraw(self) -> None:
        """Repaint whatever has changed in the layout or in a border's title."""
        tab = self._viewpoint.layout
        bordered = tab is not None and tab.bordered
        frames = sorted(tab.frames().items(), key=lambda item: item[1].x) if tab else []
        self._frames = [(self._panes[pane_id], rect) for pane_id, rect in frames]
        titles = {pane: self._title(pane, rect) for pane, rect in self._frames if bordered}
        shape = (frames, tab and tab.focused)
        if shape != self._shape:
            self.refresh()
        else:
            for pane, rect in self._frames:
                if titles.get(pane) != self._titles.get(pane):
                    self.refresh(Region(rect.x, rect.y, rect.width, 1))
        self._shape, self._titles = shape, titles

    def render_lines(self, crop: Region) -> list[Strip]:
        # Not cached as other widgets are: the painter changes these rows behind Textual's back.
        self._on_drawn()
        width = self.size.width
        self._contents = {
            pane: self._cropping.lines(pane, (rect.inset() if self._titles else rect).height)
            for pane, rect in self._frames
            if not self.screen.is_active
        }
        rows = (self._row(y).adjust_cell_length(width, theme.PLAIN) for y in crop.line_range)
        return [row.crop(crop.x, crop.right) for row in rows]

    def _row(self, y: int) -> Strip:
        if not self._frames:
            return self._empty_row(y)
        return Strip.join(
            self._pane_row(pane, rect, y - rect.y).adjust_cell_length(rect.width, theme.PLAIN)
            for pane, rect in self._frames
            if rect.y <= y < rect.y + rect.height
        )

    def _pane_row(self, pane: Pane, rect: Rect, y: int) -> Strip:
        if pane not in self._titles:
            return self._content(pane, y, rect.width)
        style = theme.ACCENT if pane.id == self._viewpoint.pane_id else theme.DIM
        inner = max(0, rect.width - 2)
        if y == 0:
            title = self._titles[pane]
            rule = "─" * (inner - title.cell_len) + "┐"
            return strip_of_text(Text.assemble(("┌", style), title, (rule, style)), rect.width)
        if y == rect.height - 1:
            return Strip([Segment(f"└{'─' * inner}┘", style)])
        side = Strip([Segment("│", style)])
        return Strip.join([side, self._content(pane, y - 1, inner), side])

    def _content(self, pane: Pane, y: int, width: int) -> Strip:
        if pane in self._contents:
            return strip_of(fitted(self._contents[pane][y], width))
        return Strip.blank(width, theme.PLAIN)

    def _title(self, pane: Pane, rect: Rect) -> Text:
        summary = self._summaries.of_pane(pane)
        focused = pane.id == self._viewpoint.pane_id
        title = Text(" ")
        if summary.mark:
            title.append(f"{summary.mark.glyph} ", summary.mark.style)
        title.append(f"{summary.name} ", theme.BOLD if focused else theme.PLAIN)
        if summary.mark and summary.state:
            title.append(f"{summary.state} ", summary.mark.style)
        if summary.topic:
            title.append(f"· {summary.topic} ", theme.DIM)
        title.truncate(max(1, rect.width - 2), overflow="ellipsis")
        return title

    def _empty_row(self, y: int) -> Strip:
        text = Text()
        if y == self.size.height // 2:
            keys = (
                key_for(self._configuration.settings, "terminal create")
                or "vibelink terminal create"
            )
            text = Text.assemble("No pane is open here. ", (keys, theme.KEY), " opens one.")
            text.align("center", self.size.width)
        return strip_of_text(text, self.size.width)
