"""Chrome's error texts, turned into errors that say what to do next."""

import json
from contextlib import suppress
from dataclasses import dataclass

from vibelink_tui.wire.errors import (
    Conflict,
    Denied,
    InvalidArguments,
    NotFound,
    StaleTarget,
    VibeLinkError,
)

PAUSED = "The user has paused Browser Control. Only they can resume it; tell them and wait."
TAB_CLOSED = "The tab was closed. Open another with `vibelink browser new-tab`."
TAB_LOST = (
    "The tab was closed, discarded or sent to a page that Chrome protects, during the command."
)
DISCONNECTED = "Chrome disconnected during the command. `vibelink browser chrome` shows its state."
_CLOSED_PAGE = "Chrome closes this page to extensions, as it does all chrome:// pages."
_CHANGED = "The page changed during the command. Try again."


class ChromeRefused(Conflict):
    """An error from Chrome that has no better wording than its own."""


class PageChanged(Conflict):
    """The document or node that a call was about has gone. Looking again may well succeed."""


class Detached(StaleTarget):
    """The debugger lost the tab."""


@dataclass(frozen=True)
class PageDialog:
    type: str
    message: str


class DialogOpen(Conflict):
    def __init__(self, dialog: PageDialog) -> None:
        super().__init__(
            f"A dialog ({dialog.type}) is blocking the page: {json.dumps(dialog.message[:200])}. "
            "Run `vibelink browser dialog accept` or `vibelink browser dialog dismiss`."
        )
        self.dialog = dialog


_KNOWN: tuple[tuple[str, type[VibeLinkError], str], ...] = (
    ("Paused by the user", Denied, PAUSED),
    ("No tab with", StaleTarget, TAB_CLOSED),
    ("Detached while handling", Detached, TAB_LOST),
    ("Debugger is not attached", Detached, TAB_LOST),
    (
        "URL of different extension",
        Conflict,
        "Another extension, often a password manager, has a frame in this page, and Chrome keeps "
        "us out while it is there. The user can close it or turn it off for this site.",
    ),
    ("Cannot access", Denied, _CLOSED_PAGE),
    ("cannot be scripted", Denied, _CLOSED_PAGE),
    ("Cannot attach to this target", Denied, _CLOSED_PAGE),
    ("Another debugger", Conflict, "Another debugger holds this tab. Close it, or use a new tab."),
    ("Cannot navigate to invalid URL", InvalidArguments, "Chrome does not accept that URL."),
    ("No dialog is showing", NotFound, "No dialog is open in this tab."),
    ("Cannot find context", PageChanged, _CHANGED),
    ("Could not find object", PageChanged, _CHANGED),
    ("context was destroyed", PageChanged, _CHANGED),
    ("navigated or closed", PageChanged, _CHANGED),
    ("does not belong to the document", PageChanged, _CHANGED),
    ("No node", PageChanged, _CHANGED),
    ("No frame", PageChanged, _CHANGED),
    ("Frame with the given", PageChanged, _CHANGED),
    ("Session with given id not found", PageChanged, _CHANGED),
    ("Not attached to an active page", PageChanged, _CHANGED),
)


def too_large(size: int, limit: int) -> VibeLinkError:
    return Conflict(
        f"The reply is too large: {size / 2**20:.1f} MiB, and the limit is {limit // 2**20} MiB. "
        "Ask for a smaller part of the page."
    )


def interpret(error: object, max_bytes: int) -> VibeLinkError:
    """The error for a result frame's `error` field."""
    # DevTools errors arrive as JSON inside the text; those of the extension APIs are plain.
    if isinstance(error, str):
        with suppress(ValueError):
            error = json.loads(error)
    text = str(error.get("message", error) if isinstance(error, dict) else error)[:500]
    size = text.removeprefix("Reply too large: ")
    if size != text and size.isdecimal():
        return too_large(int(size), max_bytes)
    for fragment, kind, message in _KNOWN:
        if fragment in text:
            return kind(message)
    return ChromeRefused(f"Chrome refused: {text}")
