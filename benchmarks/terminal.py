"""VibeLink beside tmux and zellij, black box, through an attached client in a 120x40 pty.

    python -m benchmarks.terminal [--only WORD]... [--without PEER]... [--runs N]

The output is the table of docs/performance.md, which also gives the method.
"""

import argparse
import compileall
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Literal

import vibelink_tui
from benchmarks.rig import programs, workloads
from benchmarks.rig.multiplexers import SCROLLBACK, Multiplexer, Tmux, VibeLink, Zellij

FLOOD_BYTES = 8_000_000
FLOOD_REPEATS = 4
KEYS = 200
COMMAND_RUNS = 25
PANES = 20
WATCH_SECONDS = 10
SETTLE_SECONDS = 3
REPLAY_BYTES_PER_SECOND = 50_000
RECORDINGS = Path(__file__).resolve().parents[2] / "shared" / "screens" / "agents"

DONE = "FLOOD_DONE"
PROGRAM = shlex.join([sys.executable, "-I", "-S", programs.__file__])
ECHO = f"{PROGRAM} echo"
TYPED = "αβγδεζηθικλμνξοπρστυφχψω"  # in no workload and no escape sequence

Workload = Callable[[Random], str]
_scratch = tempfile.TemporaryDirectory(prefix="vlbench-")


@cache
def file_of(workload: Workload, size: int = FLOOD_BYTES) -> Path:
    path = Path(_scratch.name, f"{workload.__name__}-{size}")
    path.write_bytes(workloads.generate(workload, size))
    return path


def flood(workload: Workload, multiplexer: Multiplexer) -> float:
    path = file_of(workload)
    cat = shlex.join(["cat", *[str(path)] * FLOOD_REPEATS])
    # The marker is on a row of its own, so that a painter of differences sends all of it.
    end = f"printf '\\033[999H\\n\\n{DONE}'"
    outer = multiplexer.start([[f"echo {programs.READY}; read _; {cat}; {end}; read _"]])
    outer.wait_for(programs.READY)
    outer.drain(1)
    before = multiplexer.cpu_seconds()
    outer.type("\r")
    outer.wait_for(DONE)
    seconds = multiplexer.cpu_seconds() - before
    if workload is not workloads.redraw and (history := multiplexer.history()) is not None:
        _check_scrollback(history, path)
    return path.stat().st_size * FLOOD_REPEATS / 1e6 / seconds


def _check_scrollback(history: str, source: Path) -> None:
    def without_sgr(line: str) -> str:
        first, *styled = line.split("\x1b[")
        return first + "".join(piece.partition("m")[2] for piece in styled)

    expected = map(without_sgr, source.read_text(encoding="utf-8").splitlines()[-SCROLLBACK:])
    if "\n".join(expected) not in history:
        raise AssertionError(f"The scrollback is not intact after {source.name}.")


def echo(multiplexer: Multiplexer, beside_flood: bool = False) -> float:
    noisy = [f"while cat {file_of(workloads.coloured)}; do :; done"] if beside_flood else []
    outer = multiplexer.start([[*noisy, ECHO]])
    outer.wait_for(programs.READY)
    outer.drain(1)
    random = Random(0)
    seconds = []
    for key in islice(cycle(TYPED), KEYS):
        start = time.perf_counter()
        outer.type(key)
        outer.wait_for(key)
        seconds.append(time.perf_counter() - start)
        outer.drain(random.uniform(0.02, 0.04))
    return median(seconds) * 1000


def _milliseconds(argv: Sequence[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def bare_python(multiplexer: Multiplexer) -> float:
    argv = [sys.executable, "-c", "pass"]
    return median(_milliseconds(argv, multiplexer.env) for _ in range(COMMAND_RUNS))


def command(multiplexer: Multiplexer, state: bool = False) -> float | None:
    if state and not isinstance(multiplexer, VibeLink):
        return None
    outer = multiplexer.start([[ECHO]])
    outer.wait_for(programs.READY)
    argv = multiplexer.quick_command()
    if state and isinstance(multiplexer, VibeLink):
        argv = multiplexer.state_command()
    times = []
    for _ in range(COMMAND_RUNS):
        outer.drain(0.03)
        times.append(_milliseconds(argv, multiplexer.env))
    return median(times)


def attach(multiplexer: Multiplexer) -> float:
    multiplexer.start([[ECHO]]).wait_for(programs.READY)
    seconds = []
    for _ in range(COMMAND_RUNS // 2):
        multiplexer.detach()
        outer = multiplexer.attach()
        outer.wait_for(programs.READY)
        seconds.append(time.perf_counter() - outer.started)
        outer.drain(0.1)
    return median(seconds) * 1000


def load(scripts: Sequence[str], multiplexer: Multiplexer) -> float:
    outer = multiplexer.start([[script] for script in islice(cycle(scripts), PANES)])
    outer.drain(SETTLE_SECONDS)
    before = multiplexer.cpu_seconds()
    outer.drain(WATCH_SECONDS)
    return (multiplexer.cpu_seconds() - before) / WATCH_SECONDS * 100


def replay(multiplexer: Multiplexer) -> float:
    files = sorted(RECORDINGS.glob("*.bin")) or [file_of(workloads.redraw)]
    scripts = [f"{PROGRAM} replay {shlex.quote(str(f))} {REPLAY_BYTES_PER_SECOND}" for f in files]
    return load(scripts, multiplexer)


def memory(script: Callable[[], str], panes: int, multiplexer: Multiplexer) -> float:
    outer = multiplexer.start([[f"{script()} {ECHO}"]] * panes)
    outer.wait_for(programs.READY)
    outer.drain(SETTLE_SECONDS)
    return multiplexer.server_megabytes()


def _fill_scrollback() -> str:
    return f"cat {file_of(workloads.coloured, 2_000_000)};"


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    take: Callable[[Multiplexer], float | None]
    target: float | None
    relative_to: Literal["tmux", "tmux's quiet echo", "`python -c pass`"] | None = "tmux"

    @property
    def more_is_better(self) -> bool:
        return self.unit == RATE


RATE = "MB per CPU second"
PYTHON: Literal["`python -c pass`"] = "`python -c pass`"
QUIET_ECHO = Measure("Key to echo", "ms", echo, 4)
MEASURES = [
    Measure("Flood, plain", RATE, partial(flood, workloads.plain), 1),
    Measure("Flood, coloured", RATE, partial(flood, workloads.coloured), 1),
    Measure("Flood, CJK", RATE, partial(flood, workloads.cjk), 1),
    Measure("Flood, random truecolor", RATE, partial(flood, workloads.truecolor), None),
    Measure("Full-screen redraws", RATE, partial(flood, workloads.redraw), 0.5),
    QUIET_ECHO,
    Measure(
        "Key to echo beside a flood",
        "ms",
        partial(echo, beside_flood=True),
        25,
        "tmux's quiet echo",
    ),
    Measure("Command: `terminal state`", "ms", partial(command, state=True), 2, PYTHON),
    Measure("Command: list panes", "ms", command, 5, PYTHON),
    Measure("Attach to first frame", "ms", attach, 5, PYTHON),
    Measure(f"{PANES} idle panes", "% of a core", partial(load, ["exec sh"]), 0.5, None),
    Measure(f"{PANES} panes replaying at 50 KB/s", "% of a core", replay, 35, None),
    Measure("Server memory, one pane", "MB", partial(memory, str, 1), 70, None),
    Measure(
        f"Server memory, {PANES} full scrollbacks",
        "MB",
        partial(memory, _fill_scrollback, PANES),
        200,
        None,
    ),
]


@cache
def figure(
    take: Callable[[Multiplexer], float | None], kind: type[Multiplexer], runs: int
) -> float | None:
    """The median of several runs, each with a new server."""
    values = []
    for _ in range(runs if kind.executable() else 0):
        with kind() as multiplexer:
            if (value := take(multiplexer)) is not None:
                values.append(value)
    return median(values) if values else None


def verdict(measure: Measure, ours: float, runs: int) -> list[str]:
    """The columns for the ratio, the target and whether it is met."""
    ratio, unit = "", ""
    if measure.relative_to is not None:
        baselines = {"tmux": measure.take, "tmux's quiet echo": echo, PYTHON: bare_python}
        kind = VibeLink if measure.relative_to == PYTHON else Tmux
        baseline = figure(baselines[measure.relative_to], kind, runs)
        if baseline is None:
            return ["", "needs tmux", ""]
        ours /= baseline
        ratio, unit = f"{ours:.2f}x {measure.relative_to}", "x"
    if measure.target is None:
        return [ratio, "none", ""]
    met = ours >= measure.target if measure.more_is_better else ours <= measure.target
    sign = "≥" if measure.more_is_better else "≤"
    return [ratio, f"{sign} {measure.target:g}{unit}", "yes" if met else "**no**"]


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure VibeLink beside tmux and zellij.")
    parser.add_argument("--only", action="append", default=[], help="rows with this in the title")
    parser.add_argument("--without", action="append", default=[], choices=["tmux", "zellij"])
    parser.add_argument("--runs", type=int, default=1, help="report the median of so many")
    options = parser.parse_args()
    # Installed packages have bytecode; without it, start-up would measure the compiler.
    compileall.compile_dir(Path(vibelink_tui.__file__).parent, quiet=1)

    everyone: list[type[Multiplexer]] = [VibeLink, Tmux, Zellij]
    kinds = [kind for kind in everyone if kind.executable() and kind.name not in options.without]
    load_before = os.getloadavg()[0]
    header = ["Measure", *(kind.label() for kind in kinds), "Ratio", "Target", "Met"]
    _print_row(header)
    _print_row(["---", *["--:"] * len(kinds), "---", "---", "---"])
    for measure in MEASURES:
        if not options.only or any(word.lower() in measure.title.lower() for word in options.only):
            figures = [figure(measure.take, kind, options.runs) for kind in kinds]
            judged = verdict(measure, figures[0] or 0, options.runs)
            _print_row([f"{measure.title} ({measure.unit})", *map(_number, figures), *judged])
    python = _number(figure(bare_python, VibeLink, options.runs))
    replayed = "agent recordings" if RECORDINGS.is_dir() else "the redraw workload"
    print(
        f"\n{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load average "
        f"{load_before:.1f} at the start, Python {platform.python_version()}, where {PYTHON} takes "
        f"{python} ms. Runs per figure: {options.runs}. Replayed: {replayed}."
    )


if __name__ == "__main__":
    main()
