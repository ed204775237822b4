"""The picker for the URLs and the `file:line` places on screen."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from vibelink_tui.base.text import one_line
from vibelink_tui.terminal.links import FoundLink
from vibelink_tui.ui.widgets.dialogs import Picker
from vibelink_tui.ui.widgets.row_list import ListRow


class LinkPicker(Picker[FoundLink]):
    placeholder = "type to filter; ctrl+y copies"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+y", "copy", priority=True)]

    def __init__(self, labels: Mapping[FoundLink, str]) -> None:
        rows = [ListRow(link, [Text(one_line(label))]) for link, label in labels.items()]
        super().__init__("Links", rows)
        self._labels = labels

    def action_copy(self) -> None:
        if (link := self.shown.selected) is not None:
            self.view.copy(self._labels[link])
            self.dismiss(None)
