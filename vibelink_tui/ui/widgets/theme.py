"""Glyphs and colours. Only the terminal's own palette is used, so any theme of the user's fits."""

from dataclasses import dataclass

from rich.style import Style
from textual.theme import Theme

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

STATE_MARKS = {State.WAITING: WAITING, State.WORKING: WORKING, State.IDLE: IDLE}
LEVEL_STYLES = {"info": PLAIN, "warning": ATTENTION, "error": BAD}

_VARIABLES = {
    "border": "ansi_blue",
    "border-blurred": "ansi_bright_black",
    "block-cursor-foreground": "ansi_default",
    "block-cursor-background": "ansi_default",
    "block-cursor-text-style": "reverse",
    "input-cursor-background": "ansi_default",
    "input-cursor-foreground": "ansi_default",
    "input-cursor-text-style": "reverse",
    "input-selection-background": "ansi_blue",
    "input-selection-foreground": "ansi_bright_white",
    "screen-selection-background": "ansi_blue",
    "screen-selection-foreground": "ansi_bright_white",
    "scrollbar": "ansi_bright_black",
    "scrollbar-hover": "ansi_blue",
    "scrollbar-active": "ansi_blue",
    "scrollbar-background": "ansi_default",
    "scrollbar-background-hover": "ansi_default",
    "scrollbar-background-active": "ansi_default",
    "scrollbar-corner-color": "ansi_default",
}


def textual_theme(*, dark: bool) -> Theme:
    ground, ink = ("ansi_black", "ansi_white") if dark else ("ansi_white", "ansi_black")
    return Theme(
        name="vibelink-dark" if dark else "vibelink-light",
        ansi=True,
        dark=dark,
        primary="ansi_blue",
        secondary="ansi_cyan",
        accent="ansi_blue",
        warning="ansi_magenta",
        error="ansi_red",
        success="ansi_green",
        foreground="ansi_default",
        background="ansi_default",
        surface="ansi_default",
        panel="ansi_default",
        boost="ansi_default",
        variables={**_VARIABLES, "ansi-background": ground, "ansi-foreground": ink},
    )
