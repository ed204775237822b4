"""Glyphs and colours. Only the terminal's own palette is used, so any theme of the user's fits."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from vibelink_tui.adapters.state import State

PLAIN = Style()
BOLD = Style(bold=True)
DIM = Style(dim=True)
REVERSE = Style(reverse=True)
ACCENT = Style(color="blue")
KEY = Style(color="blue", bold=True)
GOOD = Style(color="green")
ATTENTION = Style(color="magenta", bold=True)  # yellow is unreadable on many light themes
BAD = Style(color="red")
HOST = Style(color="cyan")  # the name of another machine


@dataclass(frozen=True, slots=True)
class Mark:
    glyph: str
    style: Style
    word: str
    urgency: int  # the lower, the sooner the user is needed


WAITING = Mark("●", ATTENTION, "waiting", 0)
FAILED = Mark("✗", BAD, "failed", 1)
UNREAD = Mark("✓", GOOD, "unread", 2)
WORKING = Mark("◐", Style(color="cyan"), "working", 3)
IDLE = Mark("○", DIM, "idle", 4)
BELL = Mark("!", KEY, "bell", 5)
STOPPED = Mark("■", DIM, "stopped", 6)
OFFLINE = Mark("⊘", DIM, "offline", 7)

STATE_MARKS = {State.WAITING: WAITING, State.WORKING: WORKING, State.IDLE: IDLE}
LEVEL_STYLES = {"info": PLAIN, "warning": ATTENTION, "error": BAD}


def faded(text: Text) -> Text:
    """For what a lost host last told us."""
    text = text.copy()
    text.stylize(Style(color="default", dim=True, bold=False))
    return text
