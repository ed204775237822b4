"""The bottom line: the keys that apply now, most useful first. And the page with all of them."""

from itertools import zip_longest

from rich.text import Text

from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.review.items import Status
from vibelink_tui.ui.document.wording import counted
from vibelink_tui.ui.review.keys import EDITOR_KEY, HELP, Mode
from vibelink_tui.ui.review.opened import Opened, Tab
from vibelink_tui.ui.review.session import Session
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import key_label
from vibelink_tui.ui.widgets.canvas import clickable

HELP_COLUMN = 40

Hint = tuple[str, str]  # a key, and what it does

_MOVE = ("j/k", "move")
_CLICKED_AS = {"esc": "escape", "j/k": "j", "n/N": "n", "↑/↓": "down", "any key": "escape"}


def hint_line(session: Session, width: int) -> Text:
    """As many hints as fit. The ways to get help and to get out always do."""
    optional, always = _hints(session)
    line = Text.assemble(" ", (f"{session.message}  " if session.message else "", "bold"))
    end = Text("  ").join(map(_drawn, always))
    for hint in map(_drawn, optional):
        if line.cell_len + hint.cell_len + 2 + end.cell_len <= width:
            line += hint + "  "
    return line + end


def prefix_line(session: Session) -> Text:
    """Shown after the prefix, when `x` or `d` would mean something quite different."""
    prefix = (key_label(session.runtime.settings.prefix), theme.KEY + theme.REVERSE)
    return Text.assemble(
        " ", prefix, " The next key is for the panes, not Review.  ", _drawn(("esc", "cancel"))
    )


def help_rows(width: int) -> list[Text]:
    sections = [
        [
            Text(f" {title.upper()}", "dim"),
            *(Text.assemble((f" {keys:<9}", theme.KEY), what) for keys, what in rows),
            Text(),
        ]
        for title, rows in HELP.items()
    ]
    left, right = sections[0] + sections[1], sections[2] + sections[3]
    if width < 2 * HELP_COLUMN:
        return left + right
    return [
        Text.assemble(one, " " * (HELP_COLUMN - one.cell_len), other)
        for one, other in zip_longest(left, right, fillvalue=Text())
    ]


def _drawn(hint: Hint) -> Text:
    key, what = hint
    return clickable(Text.assemble((key, theme.KEY), " ", (what, "dim")), _CLICKED_AS.get(key, key))


def _hints(session: Session) -> tuple[list[Hint], list[Hint]]:
    mode = session.mode
    if mode in (Mode.LIST, Mode.READ):
        leaving = "list" if session.reading else "clear" if session.listing.filtered else "back"
        return _browsing(session), [("?", "keys"), ("esc", leaving)]
    if session.composer and mode is Mode.WRITE:
        finish = ("enter", "save comment" if session.composer.place else "send")
        return [finish, ("ctrl+j", "new line"), (EDITOR_KEY, "editor")], [("esc", "keep as draft")]
    prefix = key_label(session.runtime.settings.prefix)
    return [], {
        Mode.SEARCH: [("enter", "keep"), ("↑/↓", "move"), ("esc", "clear")],
        Mode.ANSWER: [(prefix, "take the keys back (esc is the agent's)")],
        Mode.SETTLE: [],
        Mode.HELP: [("any key", "back")],
    }[mode]


def _browsing(session: Session) -> list[Hint]:
    filters = [("/", "search"), ("a", "agent"), ("w", "workspace"), ("s", "status")]
    if (opened := session.opened) is None:
        return [_MOVE, *filters] if session.listing.entries or session.listing.filtered else []
    entry, go = opened.entry, ("g", "go to pane")
    if entry.waiting:
        return [("enter", "answer"), _MOVE, *_outgoing(session), go, ("r", "reply"), *filters]
    if entry.item is None:
        return [*_outgoing(session), _MOVE, ("y", "copy"), go, *filters]
    comments = len(opened.draft.comments)
    reply = ("r", f"send {counted(comments, 'comment')}" if comments else "reply")
    clear = ("u", "unread") if entry.item.status is Status.DONE else ("e", "done")
    if session.reading:
        return [_MOVE, ("c", "comment"), reply, clear, *_reading(opened), go]
    opening = [*_outgoing(session), _MOVE, ("enter", "read"), reply, ("d", "diff"), clear]
    return [*opening, go, ("c", "comment"), ("y", "copy"), *filters]


def _reading(opened: Opened) -> list[Hint]:
    if opened.tab is Tab.DIFF:
        return [("d", "answer"), ("n/N", "file"), ("D", "since done"), ("y", "copy")]
    if opened.tab is Tab.SINCE_DONE:
        return [("D", "answer"), ("n/N", "file"), ("d", "this turn"), ("y", "copy")]
    return [("d", "diff"), ("y", "copy"), ("Y", "copy block")]


def _outgoing(session: Session) -> list[Hint]:
    if not (prompts := session.outgoing) or prompts[-1].status is PromptStatus.SENDING:
        return []
    if prompts[-1].status is PromptStatus.UNCONFIRMED:
        return [("R", "send again"), ("x", "dismiss")]
    return [("x", "cancel"), ("R", "release")]
