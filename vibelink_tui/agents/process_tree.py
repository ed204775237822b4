"""Looks up the processes around an agent: its own, its hooks' ancestors, its wrapper's children."""

import os

import psutil

from vibelink_tui.agents.speaker import Ancestry, Process
from vibelink_tui.ptys import processes

MAX_ANCESTORS = 32
_NOT_AT_WORK = (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED, psutil.STATUS_DEAD)


def describe(pid: int | None) -> Process | None:
    try:
        return Process(pid, tuple(psutil.Process(pid).cmdline())) if pid else None
    except psutil.Error:
        return None


def environment_of(pid: int) -> dict[str, str]:
    """As it was when the process started."""
    try:
        return dict(psutil.Process(pid).environ())
    except psutil.Error:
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
    except (psutil.Error, OSError):
        pass  # an ancestor has just exited, or is another user's
    return Ancestry(tuple(ancestors))


def descendants(pid: int) -> list[Process]:
    """Nearest first. This reads the whole process table, so ask rarely."""
    try:
        children = psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []
    return [found for child in children if (found := describe(child.pid))]


def has_reporter_below(pid: int, max_age: float) -> bool:
    """Whether a `terminal state` that `pid` set off is still under way. Call it in a thread."""
    reporters = (found for found in descendants(pid) if "terminal state" in " ".join(found.argv))
    earliest = processes.clock() - max_age
    return any((processes.started_at(reporter.pid) or 0.0) > earliest for reporter in reporters)


def is_at_work(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() not in _NOT_AT_WORK
    except psutil.Error:
        return False


def group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None
