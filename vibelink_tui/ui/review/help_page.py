"""Every key of Review as it is bound now, with the words of the table of commands."""

from itertools import zip_longest

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.inbox import ACTIONS
from vibelink_tui.ui.document.wording import spread
from vibelink_tui.ui.review.keys import EDITOR_KEY, Keymap, action_of, keys_for, label
from vibelink_tui.ui.widgets import theme

COLUMN = 40
KEY_COLUMNS = 10

_WHILE_WRITING = [
    ("ctrl+j", "New line (or shift+enter)"),
    ("ctrl+z", "Undo; ctrl+y redoes"),
    (EDITOR_KEY, "Write in $EDITOR"),
]


def help_rows(keymap: Keymap, width: int) -> list[Text]:
    sections = {
        title: [(_fitting(keys_for(keymap, name)), what) for name, what in actions.items()]
        for title, actions in ACTIONS.items()
    }
    sections["While writing"] = _WHILE_WRITING
    sections["Yours"] = [(label(key), line) for key, line in keymap.items() if _is_custom(line)]
    blocks = [_block(title, rows) for title, rows in sections.items() if rows]
    columns: list[list[Text]] = [[] for _ in range(max(1, width // COLUMN))]
    for block in blocks:
        min(columns, key=len).extend(block)
    return [
        Text().join(spread(cell, Text(), COLUMN) for cell in cells)
        for cells in zip_longest(*columns, fillvalue=Text())
    ]


def _is_custom(line: str) -> bool:
    return not action_of(line) or len(line.split()) > len(("group", "action"))


def _block(title: str, rows: list[tuple[str, str]]) -> list[Text]:
    drawn = [
        Text.assemble((f" {keys:<{KEY_COLUMNS - 1}} ", theme.KEY), one_line(what))
        for keys, what in rows
        if keys
    ]
    return [Text(f" {title.upper()}", "dim"), *drawn, Text()]


def _fitting(keys: list[str]) -> str:
    labels = [label(key) for key in keys]
    while len(labels) > 1 and len(" ".join(labels)) >= KEY_COLUMNS:
        labels.pop()
    return " ".join(labels)
