"""The bottom line: the keys that apply now, most useful first."""

from rich.text import Text

from vibelink_tui.prompts.queue import PromptStatus
from vibelink_tui.review.items import Reason, Status
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.wording import counted
from vibelink_tui.ui.review.entries import ItemTab, QueueEntry
from vibelink_tui.ui.review.keys import EDITOR_KEY, Keymap, Mode, first_key, label, line_of
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.bindings import key_label
from vibelink_tui.ui.widgets.canvas import clickable

Hint = tuple[str, str]  # actions with slashes between them, and a word for what they do

_MOVE = ("down/up", "move")
_FILTERS = [
    ("search", "search"),
    ("next-agent", "agent"),
    ("next-workspace", "workspace"),
    ("next-status", "status"),
]
_GO = ("go-to-pane", "go to pane")


def hint_line(session: ReviewSession, width: int) -> Text:
    """As many hints as fit. The ways to get help and to get out always do."""
    if question := session.question:
        choices = [_fixed(key, words) for key, (words, _) in question.choices.items()]
        keys = Text("  ").join([*choices, _fixed("escape", question.declining)])
        asked = Text(f" {question.text}", "bold")
        asked.truncate(max(0, width - keys.cell_len - 2), overflow="ellipsis")
        return Text.assemble(asked, "  ", keys)
    optional, always = _hints(session)
    line = Text.assemble(" ", (f"{session.message}  " if session.message else "", "bold"))
    end = Text("  ").join(always)
    for hint in optional:
        if line.cell_len + hint.cell_len + 2 + end.cell_len <= width:
            line += hint + "  "
    return line + end


def prefix_line(session: ReviewSession) -> Text:
    """Shown after the prefix, when `x` or `d` would mean something quite different."""
    prefix = (key_label(session.settings.prefix), theme.KEY + theme.REVERSE)
    warning = " The next key is for the panes, not Review.  "
    return Text.assemble(" ", prefix, warning, _fixed("escape", "cancel"))


def _drawn(keys: str, what: str, on_click: str) -> Text:
    return clickable(Text.assemble((keys, theme.KEY), " ", (what, "dim")), on_click)


def _fixed(key: str, what: str) -> Text:
    """For the keys of a text field, which cannot be rebound."""
    return _drawn(label(key), what, key)


def _bound(keymap: Keymap, hints: list[Hint]) -> list[Text]:
    drawn = []
    for names, what in hints:
        actions = names.split("/")
        if keys := "/".join(filter(None, (first_key(keymap, action) for action in actions))):
            drawn.append(_drawn(keys, what, line_of(actions[0])))
    return drawn


def _hints(session: ReviewSession) -> tuple[list[Text], list[Text]]:
    mode, keymap = session.mode, session.keymap
    if mode in (Mode.LIST, Mode.READ):
        leaving = "list" if session.reading else "clear" if session.listing.filtered else "back"
        reader = session.reader
        if session.listing.subject or (
            reader and (reader.in_tree or reader.selecting_from or reader.document.pattern)
        ):
            leaving = "back"
        always = [("help", "keys"), ("back", leaving)]
        return _bound(keymap, _browsing(session)), _bound(keymap, always)
    if session.composer and mode is Mode.WRITE:
        finish = _fixed("enter", "save comment" if session.composer.place else "send")
        others = [_fixed("ctrl+j", "new line"), _fixed(EDITOR_KEY, "editor")]
        return [finish, *others, _fixed("ctrl+z", "undo")], [_fixed("escape", "keep as draft")]
    if session.reader and mode is Mode.SEARCH:
        return [], [_fixed("enter", "find in the diff"), _fixed("escape", "cancel")]
    prefix = key_label(session.settings.prefix)
    return [], {
        Mode.SEARCH: [
            _fixed("enter", "keep"),
            _drawn("↑/↓", "move", "down"),
            _fixed("escape", "clear"),
        ],
        Mode.ANSWER: [_fixed(prefix, "take the keys back (esc is the agent's)")],
        Mode.SETTLE: [],
        Mode.HELP: [
            *_bound(keymap, [("page-down/page-up", "scroll")]),
            _drawn("any other key", "back", "escape"),
        ],
    }[mode]


def _browsing(session: ReviewSession) -> list[Hint]:
    if (opened := session.opened) is None:
        return [_MOVE, *_FILTERS] if session.listing.entries or session.listing.filtered else []
    entry, copy, comment = opened.entry, ("copy", "copy"), ("comment", "comment")
    comments = len(opened.draft.comments)
    reply = ("reply", f"send {counted(comments, 'comment')}" if comments else "reply")
    if reader := session.reader:
        of_task = (
            _of_task(entry) if opened.tab is ItemTab.TASK and not reader.selecting_from else []
        )
        return [*_outgoing(session), *of_task, *_in_diff(reader, opened, reply)]
    if session.reading and opened.tab is ItemTab.CHECK:
        return [_MOVE, *_of_task(entry), reply, copy]
    if entry.live:
        answer = [("open", "answer")] * entry.waiting
        return [*answer, _MOVE, *_outgoing(session), ("diff", "diff"), _GO, reply, *_FILTERS]
    if entry.item is None:
        return [*_outgoing(session), _MOVE, copy, _GO, *_FILTERS]
    clear = ("unread", "unread") if entry.item.status is Status.DONE else ("done", "done")
    if session.reading:
        looking = [("diff", "diff"), copy, ("copy-block", "copy block")]
        return [*_outgoing(session), _MOVE, comment, reply, clear, *looking, _GO]
    opening = [*_outgoing(session), _MOVE, ("open", "read"), reply, ("diff", "diff"), clear]
    if entry.item.reason in (Reason.FAILED, Reason.LIMIT):
        opening.insert(-2, ("continue", "continue"))
    return [
        *opening,
        *[("task", "task")] * bool(entry.task),
        *_of_task(entry),
        _GO,
        comment,
        copy,
        *_FILTERS,
    ]


def _in_diff(reader: DiffReader, opened: Opened, reply: Hint) -> list[Hint]:
    viewed, comment = ("viewed", "viewed"), ("comment", "comment")
    revert = [("revert", "take back")] * (opened.tab is ItemTab.DIFF and bool(opened.entry.item))
    if reader.in_tree:
        return [_MOVE, ("open", "read"), viewed, comment, *revert]
    if reader.selecting_from:
        return [("down/up", "extend"), comment, ("copy-block", "copy"), *revert]
    return [
        *[("next-match/previous-match", "match")] * bool(reader.document.pattern),
        *[("open", "unfold")] * reader.can_unfold,
        comment,
        reply,
        ("next-hunk/previous-hunk", "hunk"),
        ("files", "files"),
        viewed,
        *revert,
        ("next-file/previous-file", "file"),
        ("select", "select"),
        ("edit", "editor"),
        *[("done", "done")] * bool(opened.entry.item),
        ("whole-file", "whole file"),
        ("side-by-side", "columns"),
    ]


def _of_task(entry: QueueEntry) -> list[Hint]:
    if entry.offline or not (entry.task and entry.task.has_worktree):
        return []
    failed = entry.task.setback or entry.task.check_state == "failed"
    return [
        *[("send-failure", "send failure")] * bool(failed),
        ("run-check", "check"),
        ("land", "land"),
    ]


def _outgoing(session: ReviewSession) -> list[Hint]:
    if not (prompts := session.outgoing) or prompts[-1].status is PromptStatus.SENDING:
        return []
    if prompts[-1].status is PromptStatus.UNCONFIRMED:
        return [("release-reply", "send again"), ("cancel-reply", "dismiss")]
    return [("cancel-reply", "cancel"), ("release-reply", "release")]
