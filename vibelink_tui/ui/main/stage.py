"""Between the bars: the borders of the panes and, under a dialog or a popup, the panes too."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.layout import Rect
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Tab, Viewpoint
from vibelink_tui.terminal import Line
from vibelink_tui.ui.main.cropping import Cropping, fitted
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import key_for
from vibelink_tui.ui.widgets.strips import strip_of, strip_of_text
from vibelink_tui.ui.widgets.summary import Summaries


@dataclass(frozen=True, slots=True)
class _Frame:
    pane: Pane
    rect: Rect
    border: Style | None
    title: Text = field(compare=False)  # a new title costs one row, not the whole stage

    @property
    def inside(self) -> Rect:
        return self.rect if self.border is None else self.rect.inset()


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
        self._layers: list[list[_Frame]] = []  # the tab on show, then the one that it floats over
        self._contents: dict[Pane, list[Line]] = {}  # of the panes that the painter leaves to us
        self._backdrop_changed = False

    def redraw(self) -> None:
        """Repaint whatever has changed in the layout or in a border's title."""
        viewpoint, before = self._viewpoint, self._layers
        tabs = [
            viewpoint.tab,
            viewpoint.last_tab if viewpoint.tab and viewpoint.tab.is_popup else None,
        ]
        self._layers = [self._frames_of(viewpoint.layout_of(tab)) for tab in tabs if tab]
        if self._layers != before or self._backdrop_changed:
            self._backdrop_changed = False
            self.refresh()
        elif self._layers:
            for frame, old in zip(chain(*self._layers), chain(*before), strict=True):
                if frame.title != old.title:
                    self.refresh(Region(frame.rect.x, frame.rect.y, frame.rect.width, 1))

    def note_output(self, pane: Pane) -> bool:
        """True if the pane is behind a popup, where only a redraw shows its output."""
        behind = len(self._layers) > 1 and any(frame.pane is pane for frame in self._layers[1])
        self._backdrop_changed |= behind
        return behind

    def render_lines(self, crop: Region) -> list[Strip]:
        # Not cached as other widgets are: the painter changes these rows behind Textual's back.
        self._on_drawn()
        ours = self._layers[1:] if self.screen.is_active else self._layers
        self._contents = {
            frame.pane: self._cropping.lines(frame.pane, frame.inside.height)
            for frame in chain(*ours)
        }
        return [self._row(y).crop(crop.x, crop.right) for y in crop.line_range]

    def _frames_of(self, tab: Tab) -> list[_Frame]:
        """From left to right."""
        frames = []
        for pane_id, rect in sorted(tab.frames().items(), key=lambda item: item[1].x):
            pane, focused = self._panes[pane_id], pane_id == self._viewpoint.pane_id
            style = theme.ATTENTION if tab.synchronized else theme.ACCENT if focused else theme.DIM
            title = self._title(pane, rect, tab.synchronized) if tab.bordered else Text()
            frames.append(_Frame(pane, rect, style if tab.bordered else None, title))
        return frames

    def _row(self, y: int) -> Strip:
        if not self._layers:
            return self._empty_row(y)
        width = self.size.width
        row = Strip.blank(width, theme.PLAIN)
        for layer in reversed(self._layers):
            if cut := [each for each in layer if 0 <= y - each.rect.y < each.rect.height]:
                left, right = cut[0].rect.x, cut[-1].rect.x + cut[-1].rect.width
                middle = (
                    self._frame_row(each, y - each.rect.y).adjust_cell_length(
                        each.rect.width, theme.PLAIN
                    )
                    for each in cut
                )
                behind = row.apply_style(theme.DIM)
                row = Strip.join([behind.crop(0, left), *middle, behind.crop(right, width)])
            elif layer is not self._layers[-1]:
                row = row.apply_style(theme.DIM)
        return row.adjust_cell_length(width, theme.PLAIN)

    def _frame_row(self, frame: _Frame, y: int) -> Strip:
        rect, style = frame.rect, frame.border
        if style is None:
            return self._content(frame.pane, y, rect.width)
        inner = max(0, rect.width - 2)
        if y == 0:
            rule = "─" * (inner - frame.title.cell_len) + "┐"
            return strip_of_text(
                Text.assemble(("┌", style), frame.title, (rule, style)), rect.width
            )
        if y == rect.height - 1:
            return Strip([Segment(f"└{'─' * inner}┘", style)])
        side = Strip([Segment("│", style)])
        return Strip.join([side, self._content(frame.pane, y - 1, inner), side])

    def _content(self, pane: Pane, y: int, width: int) -> Strip:
        if pane in self._contents:
            return strip_of(fitted(self._contents[pane][y], width))
        return Strip.blank(width, theme.PLAIN)

    def _title(self, pane: Pane, rect: Rect, synchronized: bool) -> Text:
        summary = self._summaries.of_pane(pane)
        focused = pane.id == self._viewpoint.pane_id
        title = Text.assemble((" SYNC " * synchronized, theme.ATTENTION + theme.REVERSE), " ")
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
