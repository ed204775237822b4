"""Bytes to screens and keys to bytes, with no I/O."""

# ruff: noqa: E402
from vibelink_tui.terminal.compiled import is_compiled, usable_builds

__path__[:0] = usable_builds()  # searched first, so the compiled modules stand in for their sources

from vibelink_tui.terminal.colours import ColourReport, Colours, downgrade_colours
from vibelink_tui.terminal.copy_mode import AskSearch, Copy, CopyMode, Leave
from vibelink_tui.terminal.emulator import Cursor, Terminal
from vibelink_tui.terminal.encoding import encode, encode_paste
from vibelink_tui.terminal.events import Focus, InputEvent, Mouse, OtherReply, Paste
from vibelink_tui.terminal.input_parser import InputParser
from vibelink_tui.terminal.key_encoding import encode_key_name
from vibelink_tui.terminal.keys import Key, latin_equivalent, parse_key_name
from vibelink_tui.terminal.line import Line, changed_rows
from vibelink_tui.terminal.modes import InputModes
from vibelink_tui.terminal.search import Match, find_all
from vibelink_tui.terminal.signals import (
    Bell,
    ClipboardWrite,
    DirectoryChanged,
    Notification,
    ProgramStatus,
    PromptMark,
    QueryResponse,
    Signal,
    TitleChanged,
)
from vibelink_tui.terminal.style import Style

__all__ = [
    "AskSearch",
    "Bell",
    "ClipboardWrite",
    "ColourReport",
    "Colours",
    "Copy",
    "CopyMode",
    "Cursor",
    "DirectoryChanged",
    "Focus",
    "InputEvent",
    "InputModes",
    "InputParser",
    "Key",
    "Leave",
    "Line",
    "Match",
    "Mouse",
    "Notification",
    "OtherReply",
    "Paste",
    "ProgramStatus",
    "PromptMark",
    "QueryResponse",
    "Signal",
    "Style",
    "Terminal",
    "TitleChanged",
    "changed_rows",
    "downgrade_colours",
    "encode",
    "encode_key_name",
    "encode_paste",
    "find_all",
    "is_compiled",
    "latin_equivalent",
    "parse_key_name",
]
