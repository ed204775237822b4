"""Looks up the processes around an agent: its own, its hooks' ancestors, its wrapper's children."""

import os
import re

import psutil

from vibelink_tui.agents.speaker import Ancestry, Process
from vibelink_tui.ptys import processes

MAX_ANCESTORS = 32
_NOT_AT_WORK = (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED, psutil.STATUS_DEAD)
# These run a terminal in one window of several, so keys may well go elsewhere.
_WINDOWED = re.compile(r"n?vim?(\.\w+)?|emacs.*|mc|hx|kak|micro|tmux.*|screen|zellij|dvtm", re.I)


def describe(pid: int | None) -> Process | None:
    try:
        return Process(pid, tuple(processes.for_reading(pid).cmdline())) if pid else None
    except processes.LOOKUP_ERRORS:
        return None


def environment_of(pid: int) -> dict[str, str]:
    """As it was when the process started."""
    try:
        return dict(psutil.Process(pid).environ())
    except processes.LOOKUP_ERRORS:
        return {}


def ancestry_of(reporter: int, pane_pid: int | None) -> Ancestry:
    ancestors: list[Process] = []
    try:
        process = psutil.Process(reporter)
        while len(ancestors) < MAX_ANCESTORS and process.ppid() not in (0, 1, os.getpid()):
            process = psutil.Process(process.ppid())
            on_terminal = os.getsid(process.pid) == pane_pid
            ancestors.append(Process(process.pid, tuple(process.cmdline()), on_terminal))
            if process.pid == pane_pid:
                return Ancestry(tuple(ancestors), inside=True)
    except processes.LOOKUP_ERRORS:
        pass  # an ancestor has just exited, or is another user's
    return Ancestry(tuple(ancestors))


def descendants(pid: int) -> list[Process]:
    """Nearest first. This reads the whole process table, so ask rarely."""
    try:
        children = psutil.Process(pid).children(recursive=True)
    except processes.LOOKUP_ERRORS:
        return []
    return [found for child in children if (found := describe(child.pid))]


def has_reporter_below(pid: int, max_age: float) -> bool:
    """Whether a `terminal state` that `pid` set off is still under way. Call it in a thread."""
    reporters = (found for found in descendants(pid) if "terminal state" in " ".join(found.argv))
    earliest = processes.clock() - max_age
    return any((processes.started_at(reporter.pid) or 0.0) > earliest for reporter in reporters)


def is_at_work(pid: int) -> bool:
    try:
        return processes.for_reading(pid).status() not in _NOT_AT_WORK
    except processes.LOOKUP_ERRORS:
        return False


def is_suspended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except processes.LOOKUP_ERRORS:
        return False


def gets_keys(pid: int, foreground: int) -> bool:
    """Whether keys typed at the job `foreground` reach `pid`, through any pty wrappers."""
    try:
        for _ in range(MAX_ANCESTORS):
            if (group := os.getpgid(pid)) == foreground:
                return True
            if processes.foreground_group_of(pid) != group:
                return False
            wrapper = psutil.Process(psutil.Process(os.getsid(pid)).ppid())
            if wrapper.pid in (1, os.getpid()) or _WINDOWED.fullmatch(wrapper.name()):
                return False
            pid = wrapper.pid
    except processes.LOOKUP_ERRORS:
        pass
    return False


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None
