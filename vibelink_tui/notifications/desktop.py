"""How to raise a desktop notification from a terminal. They do not agree."""

import html
import re
import secrets
from collections.abc import Mapping

from vibelink_tui.base.text import one_line

_OSC_777_TERMS = ("foot", "rxvt", "contour")
_OSC_777_PROGRAMS = ("ghostty", "wezterm", "warpterminal")


def desktop_notification(title: str, body: str, env: Mapping[str, str]) -> str:
    """`env` is that of the client in the terminal. Over ssh, only TERM and LC_TERMINAL arrive."""
    title, body = one_line(title), one_line(body)
    term, program = env.get("TERM", ""), env.get("TERM_PROGRAM", "").lower()
    if "kitty" in term or "KITTY_WINDOW_ID" in env or program == "vscode":
        name = f"vibelink-{secrets.token_hex(4)}"  # a notification replaces one of the same id
        return f"\x1b]99;i={name}:d=0;{title}\x1b\\\x1b]99;i={name}:p=body;{body}\x1b\\"
    if term.startswith(_OSC_777_TERMS) or program in _OSC_777_PROGRAMS:
        return f"\x1b]777;notify;{title.replace(';', ',')};{body}\x1b\\"
    # Some terminals read "9;4;..." and the like as commands, so the text never starts with a digit.
    text = re.sub(r"^(?=\d)", "VibeLink: ", f"{title}: {body}" if body else title)
    return f"\x1b]9;{text}\x1b\\"


def desktop_command(title: str, body: str, env: Mapping[str, str]) -> tuple[str, ...] | None:
    """The program to run instead, in a VTE terminal, where no sequence raises a notification."""
    if "VTE_VERSION" not in env or env.get("TERM_PROGRAM") == "vscode" or "SSH_CONNECTION" in env:
        return None
    # The body is read for backslash escapes, and then as markup.
    text = html.escape(one_line(body), quote=False).replace("\\", "\\\\")
    return "notify-send", "--app-name=VibeLink", "--", one_line(title), text
