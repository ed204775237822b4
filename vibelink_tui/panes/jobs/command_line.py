"""The command line that runs a program under `parent`, and how to tell one."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

import vibelink_tui
from vibelink_tui.ptys.processes import LOOKUP_ERRORS, for_reading

JobMode: TypeAlias = Literal["exec", "job", "job-then-shell"]

_SOURCE_ROOT = os.path.dirname(os.path.dirname(vibelink_tui.__file__))
# -I keeps the project's files and PYTHON* variables away from it, and -S starts it sooner.
_CODE = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from vibelink_tui.panes.jobs.parent import main; main(*sys.argv[2:])"
)


def under_parent(
    command: Sequence[str], shell: Sequence[str], mode: JobMode, keep: Iterable[str]
) -> tuple[str, ...]:
    """`keep` names the variables that the shell's set-up may not change."""
    options = json.dumps({"shell": list(shell), "mode": mode, "keep": list(keep)})
    return (sys.executable, "-IS", "-c", _CODE, _SOURCE_ROOT, options, *command)


def runs_parent(pid: int | None) -> bool:
    try:
        return pid is not None and _CODE in for_reading(pid).cmdline()[:4]
    except LOOKUP_ERRORS:
        return False
