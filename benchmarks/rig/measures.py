"""How each figure is taken, from a multiplexer that has not been started yet."""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.rig import programs, workloads
from benchmarks.rig.multiplexers import SCROLLBACK, Multiplexer, VibeLink

FLOOD_BYTES = 16_000_000
RECORDED_BYTES = 8_000_000
FILL_BYTES = 2_000_000  # more than a full scrollback
KEYS = 200
COMMAND_RUNS = 25
PANES = 20
WATCH_SECONDS = 10
SETTLE_SECONDS = 3
REPLAY_BYTES_PER_SECOND = 50_000

RESET = b"\x1b[?1049l\x1bc"
DONE = "ΩΩΩΩ"
PROGRAM = shlex.join([sys.executable, "-I", "-S", programs.__file__])
ECHO = f"{PROGRAM} echo"
TYPED = "αβγδεζηθικλμνξοπρστυφχψω"  # in no workload and no escape sequence

Workload = Callable[[Random], str]
_scratch = tempfile.TemporaryDirectory(prefix="vlbench-")


class Figure(NamedTuple):
    value: float
    python: float = 0  # the milliseconds of `python -c pass` at the time, where that is the peer


@cache
def file_of(workload: Workload, size: int = FLOOD_BYTES) -> Path:
    path = Path(_scratch.name, f"{workload.__name__}-{size}")
    path.write_bytes(workloads.generate(workload, size))
    return path


@cache
def file_of_recordings(*recordings: Path, size: int = RECORDED_BYTES) -> Path:
    """About an equal share of each recording, each starting on a reset terminal."""
    path = Path(_scratch.name, f"{recordings[0].stem}-{len(recordings)}-{size}")
    shares = (workloads.repeated(each, size // len(recordings)) for each in recordings)
    path.write_bytes(b"".join(RESET + share for share in shares))
    return path


def _throughput(path: Path, multiplexer: Multiplexer) -> Figure:
    # The marker is on a row of its own, so that a painter of differences sends all of it.
    end = f"printf '\\033[?2026l\\033[r\\033[999H\\r\\n\\n{DONE}'"
    # The file is already as a pty hands it out, and answers to its queries must not show.
    begin = f"stty -opost -echo; echo {programs.READY}; read _"
    outer = multiplexer.start([[f"{begin}; cat {shlex.quote(str(path))}; {end}; sleep 600"]])
    outer.wait_for(programs.READY)
    outer.drain(1)
    before = multiplexer.cpu_seconds()
    outer.type("\r")
    outer.wait_for(DONE)
    return Figure(path.stat().st_size / 1e6 / (multiplexer.cpu_seconds() - before))


def recorded(recordings: tuple[Path, ...], multiplexer: Multiplexer) -> Figure:
    size = int(RECORDED_BYTES * multiplexer.share)
    return _throughput(file_of_recordings(*recordings, size=size), multiplexer)


def flood(workload: Workload, multiplexer: Multiplexer) -> Figure:
    path = file_of(workload, int(FLOOD_BYTES * multiplexer.share))
    figure = _throughput(path, multiplexer)
    if workload is not workloads.redraw and (history := multiplexer.history()) is not None:
        _check_scrollback(history, path)
    return figure


def _check_scrollback(history: str, source: Path) -> None:
    def without_sgr(line: str) -> str:
        first, *styled = line.split("\x1b[")
        return first + "".join(piece.partition("m")[2] for piece in styled)

    expected = map(without_sgr, source.read_text(encoding="utf-8").splitlines()[-SCROLLBACK:])
    if "\n".join(expected) not in history:
        raise AssertionError(f"The scrollback is not intact after {source.name}.")


def echo(multiplexer: Multiplexer, beside_flood: bool = False) -> Figure:
    noisy = (
        [f"stty -opost; while cat {file_of(workloads.coloured)}; do :; done"]
        if beside_flood
        else []
    )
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
    return Figure(median(seconds) * 1000)


def _milliseconds(argv: Sequence[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def _beside_python(take: Callable[[], float], multiplexer: Multiplexer) -> Figure:
    """In turns with `python -c pass`, so that both meet the same load."""
    bare = [sys.executable, "-c", "pass"]
    pairs = [(take(), _milliseconds(bare, multiplexer.env)) for _ in range(COMMAND_RUNS)]
    return Figure(median(ours for ours, _ in pairs), median(python for _, python in pairs))


def _command(argv: Callable[[], list[str]], multiplexer: Multiplexer) -> Figure:
    outer = multiplexer.start([[ECHO]])
    outer.wait_for(programs.READY)

    def take() -> float:
        outer.drain(0.03)
        return _milliseconds(argv(), multiplexer.env)

    return _beside_python(take, multiplexer)


def report_state(multiplexer: Multiplexer) -> Figure | None:
    if not isinstance(multiplexer, VibeLink):
        return None
    return _command(multiplexer.state_command, multiplexer)


def list_panes(multiplexer: Multiplexer) -> Figure:
    return _command(multiplexer.quick_command, multiplexer)


def attach(multiplexer: Multiplexer) -> Figure:
    multiplexer.start([[ECHO]]).wait_for(programs.READY)

    def take() -> float:
        multiplexer.detach()
        outer = multiplexer.attach()
        outer.wait_for(programs.READY)
        seconds = time.perf_counter() - outer.started
        outer.drain(0.1)
        return seconds * 1000

    return _beside_python(take, multiplexer)


def load(scripts: Sequence[str], multiplexer: Multiplexer) -> Figure:
    outer = multiplexer.start([[script] for script in islice(cycle(scripts), PANES)])
    outer.drain(SETTLE_SECONDS)
    before = multiplexer.cpu_seconds()
    outer.drain(WATCH_SECONDS)
    return Figure((multiplexer.cpu_seconds() - before) / WATCH_SECONDS * 100)


def replay(multiplexer: Multiplexer) -> Figure:
    size = REPLAY_BYTES_PER_SECOND * (SETTLE_SECONDS + WATCH_SECONDS)
    files = [
        file_of_recordings(each, size=size) for each in workloads.recordings("agents").values()
    ]
    scripts = [f"{PROGRAM} replay {shlex.quote(str(f))} {REPLAY_BYTES_PER_SECOND}" for f in files]
    return load(scripts, multiplexer)


def memory(panes: int, multiplexer: Multiplexer, full: bool = False) -> Figure:
    fill = f"stty -opost; cat {file_of(workloads.coloured, FILL_BYTES)}; " if full else ""
    outer = multiplexer.start([[fill + ECHO]] * panes)
    outer.wait_for(programs.READY)
    outer.drain(SETTLE_SECONDS)
    return Figure(multiplexer.server_megabytes())
