"""VibeLink beside its peers and an earlier release, through an attached client in a 120x40 pty.

    python -m benchmarks.terminal [--only WORD]... [--without PEER]... [--runs N]

The output is the table of docs/performance.md, which also gives the method.
"""

import argparse
import compileall
import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median

import vibelink_tui
from benchmarks.rig import measures, workloads
from benchmarks.rig.measures import PANES, Figure, echo, flood, memory, recorded
from benchmarks.rig.multiplexers import Cmux, Multiplexer, Release, Tmux, VibeLink, Zellij
from vibelink_tui.terminal import is_compiled

RATE = "MB per CPU second"  # the one unit of which more is better
LOAD = "% of a core"

TMUX = "tmux"
QUIET_TMUX = "tmux's quiet echo"
PYTHON = "`python -c pass`"

Take = Callable[[Multiplexer], Figure | None]
Kinds = tuple[type[Multiplexer], ...]


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    take: Take
    target: float | None
    relative_to: str | None = None


PROGRAMS = workloads.recordings("programs")
AGENTS = workloads.recordings("agents")

ROWS = [
    *(
        Row(f"Real: {name}", RATE, partial(recorded, (path,)), 1, TMUX)
        for name, path in PROGRAMS.items()
    ),
    Row("Real: nine agents", RATE, partial(recorded, tuple(AGENTS.values())), 1.5, TMUX),
    Row("Flood, plain", RATE, partial(flood, workloads.plain), 1, TMUX),
    Row("Flood, coloured", RATE, partial(flood, workloads.coloured), 1, TMUX),
    Row("Flood, CJK", RATE, partial(flood, workloads.cjk), 1, TMUX),
    Row("Flood, random truecolor", RATE, partial(flood, workloads.truecolor), 1, TMUX),
    Row("Full-screen redraws", RATE, partial(flood, workloads.redraw), 1, TMUX),
    Row("Key to echo", "ms", echo, 2.5, TMUX),
    Row("Key to echo beside a flood", "ms", partial(echo, beside_flood=True), 25, QUIET_TMUX),
    Row("Command: `terminal state`", "ms", measures.report_state, 1.7, PYTHON),
    Row("Command: list panes", "ms", measures.list_panes, 5, PYTHON),
    Row("Attach to first frame", "ms", measures.attach, 5, PYTHON),
    Row(f"{PANES} idle panes", LOAD, partial(measures.load, ["exec sh"]), 0.5),
    Row(f"{PANES} panes replaying at 50 KB/s", LOAD, measures.replay, 1, TMUX),
    Row("Server memory, one pane", "MB", partial(memory, 1), 50.6),
    Row(f"Server memory, {PANES} full scrollbacks", "MB", partial(memory, PANES, full=True), 87.4),
]


@cache
def measure(take: Take, kinds: Kinds, runs: int) -> dict[type[Multiplexer], Figure]:
    """Each multiplexer's median. They take turns, with a new server for every run."""
    taken: dict[type[Multiplexer], list[Figure]] = {}
    for kind in kinds * runs:
        with kind() as multiplexer:
            if (figure := take(multiplexer)) is not None:
                taken.setdefault(kind, []).append(figure)
    return {kind: Figure(*map(median, zip(*each, strict=True))) for kind, each in taken.items()}


def verdict(row: Row, kinds: Kinds, runs: int) -> list[str]:
    """The columns for the ratio, the target and whether it is met."""
    ours, python = measure(row.take, kinds, runs)[VibeLink]
    ratio = ""
    if row.relative_to == PYTHON:
        ours /= python
        ratio = f"{ours:.2f}x {PYTHON} ({_number(python)} ms)"
    elif row.relative_to is not None:
        if Tmux not in kinds:
            return ["needs tmux", "", ""]
        ours /= measure(echo if row.relative_to == QUIET_TMUX else row.take, kinds, runs)[
            Tmux
        ].value
        ratio = f"{ours:.2f}x {row.relative_to}"
    if row.target is None:
        return [ratio, "none", ""]
    sign, met = ("≥", ours >= row.target) if row.unit == RATE else ("≤", ours <= row.target)
    return [ratio, f"{sign} {row.target:g}{'x' if ratio else ''}", "yes" if met else "**no**"]


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _number(value: float) -> str:
    return f"{value:.{2 if value < 2 else 1 if value < 100 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Measure VibeLink beside tmux, zellij and cmux-tui."
    )
    parser.add_argument("--only", action="append", default=[], help="rows with this in the title")
    peers: Kinds = (Tmux, Zellij, Cmux, Release)
    parser.add_argument("--without", action="append", default=[], choices=[p.name for p in peers])
    parser.add_argument("--runs", type=int, default=3, help="report the median of so many")
    options = parser.parse_args()
    # Installed packages have bytecode; without it, start-up would measure the compiler.
    compileall.compile_dir(Path(vibelink_tui.__file__).parent, quiet=1)

    present = (peer for peer in peers if peer.executable() and peer.name not in options.without)
    kinds: Kinds = (VibeLink, *present)
    load = os.getloadavg()[0]
    _print_row(["Measure", *(kind.label() for kind in kinds), "Ratio", "Target", "Met"])
    _print_row(["---", *["--:"] * len(kinds), "---", "---", "---"])
    for row in ROWS:
        if not options.only or any(word.lower() in row.title.lower() for word in options.only):
            figures = measure(row.take, kinds, options.runs)
            values = [_number(figures[kind].value) if kind in figures else "" for kind in kinds]
            _print_row([f"{row.title} ({row.unit})", *values, *verdict(row, kinds, options.runs)])
    print(
        f"\n{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load average "
        f"{load:.1f} at the start, Python {platform.python_version()}, "
        f"emulator {'compiled' if is_compiled() else 'not compiled'}. "
        f"Runs per figure: {options.runs}."
    )


if __name__ == "__main__":
    main()
