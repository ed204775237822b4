"""The text being typed into a reply, a comment or a search.

Textual's `TextArea` does the editing, the selecting and the undoing. It is never mounted: a change
of focus is asynchronous, so keys typed ahead would miss it, and it would draw control characters.
"""

from rich.cells import cell_len
from rich.text import Text
from textual.actions import parse
from textual.binding import Binding
from textual.widgets import TextArea
from textual.widgets.text_area import Location

from vibelink_tui.ui.document.pieces import fold, shown

# Only this much on either side of the cursor is laid out, so a huge paste is as quick as a word.
DRAWN_CHARACTERS = 4000

_NEED_A_SCREEN = ("cut", "copy", "paste", "cursor_page_up", "cursor_page_down")
_READLINE_KEYS = [
    Binding("alt+left,alt+b", "cursor_word_left"),
    Binding("alt+right,alt+f", "cursor_word_right"),
    Binding("shift+backspace,ctrl+h", "delete_left"),
    Binding("ctrl+k", "delete_to_end_of_line"),
    Binding("ctrl+underscore,ctrl+_,ctrl+/", "undo"),
]
_ACTIONS = {
    binding.key: parse(binding.action)[1:]
    for binding in Binding.make_bindings([*TextArea.BINDINGS, *_READLINE_KEYS])
    if binding.action not in _NEED_A_SCREEN
}


class TextField:
    def __init__(self, text: str = "") -> None:
        self._area = TextArea(_with_plain_newlines(text), soft_wrap=False)
        self._area.disable_messages(TextArea.Changed)  # nobody would take them from its queue
        self._area.move_cursor(self._area.document.end)

    @property
    def text(self) -> str:
        return self._area.text

    def insert(self, text: str) -> None:
        area = self._area
        area.replace(_with_plain_newlines(text), *area.selection, maintain_selection_offset=False)

    def replace_all(self, text: str) -> None:
        """One step, which undo takes back."""
        self._area.select_all()
        self.insert(text)

    def press(self, key: str) -> None:
        """Type a character or apply an editing key. Other keys do nothing."""
        if len(key) == 1:
            self.insert(key)
        elif key in _ACTIONS:
            action, arguments = _ACTIONS[key]
            getattr(self._area, f"action_{action}")(*arguments)

    def layout(self, width: int, height: int) -> tuple[list[Text], int, int]:
        """At most `height` rows around the cursor, and the cursor's column and row in them."""
        text = self.text
        anchor, cursor = map(self._offset, self._area.selection)
        start, end = max(0, cursor - DRAWN_CHARACTERS), cursor + DRAWN_CHARACTERS
        drawn = shown(text[start:end])
        anchor, cursor = (len(shown(text[start : min(at, end)])) for at in (anchor, cursor))
        first, last = sorted([anchor, cursor])
        rows: list[Text] = []
        x = y = offset = 0
        for line in drawn.split("\n"):
            for row in fold(line, max(2, width - 1)):  # the last column is the cursor's
                if offset <= cursor:
                    x, y = cell_len(row[: cursor - offset]), len(rows)
                rows.append(Text(row))
                rows[-1].stylize("underline", max(0, first - offset), max(0, last - offset))
                offset += len(row)
            offset += 1
        top = max(0, y + 1 - height)
        return rows[top : top + height], x, y - top

    def _offset(self, location: Location) -> int:
        return len(self._area.get_text_range((0, 0), location))


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
