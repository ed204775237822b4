"""The states that an agent can be in."""

from enum import StrEnum


class State(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"
