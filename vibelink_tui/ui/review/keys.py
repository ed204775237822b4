"""Review's keys. What they do is in `actions`."""

from dataclasses import dataclass
from enum import Enum, auto

from vibelink_tui.terminal import InputParser, Key, latin_equivalent


class Mode(Enum):
    LIST = auto()
    READ = auto()
    WRITE = auto()  # a reply or a comment
    SEARCH = auto()
    ANSWER = auto()  # a waiting agent has the keys
    SETTLE = auto()  # it has stopped waiting, and keys are dropped until the typing stops
    HELP = auto()


@dataclass(frozen=True, slots=True)
class Binding:
    keys: str  # separated by spaces
    action: str  # a method of the controller
    argument: object = None


BINDINGS = (
    Binding("j down", "move", 1),
    Binding("k up", "move", -1),
    Binding("J", "move_in_list", 1),
    Binding("K", "move_in_list", -1),
    Binding("space pagedown ctrl+f", "page", 1),
    Binding("b pageup", "page", -1),
    Binding("ctrl+d", "page", 0.5),
    Binding("ctrl+u", "page", -0.5),
    Binding("home", "go_to_start"),
    Binding("G end", "go_to_end"),
    Binding("n ]", "jump", 1),
    Binding("N [", "jump", -1),
    Binding("enter", "enter"),
    Binding("l right", "read"),
    Binding("h left", "to_list"),
    Binding("escape q ctrl+c", "back"),
    Binding("d", "toggle_tab", "Diff"),
    Binding("D", "toggle_tab", "Since done"),
    Binding("p", "toggle_tab", "Prompt"),
    Binding("A", "toggle_tab", "Answer"),
    Binding("tab", "next_tab", 1),
    Binding("shift+tab", "next_tab", -1),
    Binding("r", "reply"),
    Binding("c", "comment"),
    Binding("backspace delete", "remove_comment"),
    Binding("X", "discard_draft"),
    Binding("x", "cancel_outgoing"),
    Binding("R", "release_outgoing"),
    Binding("e", "done"),
    Binding("E", "all_read_done"),
    Binding("u", "unread"),
    Binding("z", "undo"),
    Binding("g", "go_to_pane"),
    Binding("y", "copy_all"),
    Binding("Y", "copy_block"),
    Binding("/", "search"),
    Binding("a", "next_agent"),
    Binding("w", "next_workspace"),
    Binding("s", "next_status"),
    Binding("?", "help"),
)
_BY_KEY = {key: binding for binding in BINDINGS for key in binding.keys.split()}

NEWLINE_KEYS = ("shift+enter", "alt+enter", "ctrl+enter", "ctrl+j")
EDITOR_KEY = "ctrl+g"

HELP = {
    "Move": (
        ("j k", "next, previous"),
        ("J K", "the same, while reading"),
        ("enter", "read; answer a dialog"),
        ("space b", "page down, up"),
        ("home G", "start, end"),
        ("n N", "next, previous file"),
        ("g", "go to the pane"),
        ("esc", "back"),
    ),
    "Look": (
        ("d", "this turn's diff"),
        ("D", "diff since last done"),
        ("p tab", "the prompt; next tab"),
        ("y Y", "copy all; this block"),
        ("/", "search"),
        ("a w s", "by agent, workspace, status"),
    ),
    "Reply": (
        ("r", "reply, with the comments"),
        ("c", "comment on block or line"),
        ("delete", "remove that comment"),
        ("X X", "discard the draft"),
        ("ctrl+j", "new line (or shift+enter)"),
        ("ctrl+g", "write in $EDITOR"),
        ("x", "cancel an unsent reply"),
        ("R", "release it; send it again"),
    ),
    "Clear": (
        ("e", "done"),
        ("E", "all read ones done"),
        ("u", "unread"),
        ("z", "undo done"),
    ),
}


def binding_for(key: str) -> Binding | None:
    """A key works under a Korean or Cyrillic layout too, as it is left after writing a reply."""
    if len(key) == 1 and not key.isascii():
        typed = (each for each in InputParser().feed(key.encode()) if isinstance(each, Key))
        key = next((latin_equivalent(each).name for each in typed), key)
    return _BY_KEY.get("space" if key == " " else key)
