"""The kinds of evidence about an agent's state, and the order in which they happened."""

from dataclasses import dataclass
from enum import StrEnum


class Source(StrEnum):
    PROCESS = "process"
    STATUS = "status"  # OSC 7501
    HOOK = "hook"
    TITLE = "title"
    SCREEN = "screen"
    KEYS = "keys"
