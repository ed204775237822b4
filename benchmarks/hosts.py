"""Hosts, through a real sshd and a link that adds 50 ms to each round trip.

Times run from a key at the user's terminal to the words that it must bring on screen.
"""

import shlex
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.review import ESCAPE, milliseconds_to
from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO, TYPED
from benchmarks.rig.outer import Outer
from tests.hosts.sshd import Machine
from tests.support import Home, wait_until
from tests.support.repos import Repo

ROUND_TRIP_MS = 50
TURNS = 16
KEYS = 100
HOSTS, PANES = 10, 20
SETTLE_SECONDS = 3
WATCH_SECONDS = 20


def _answer(home: Home, name: str) -> None:
    """Turns that each change a file. The newest is number 0, as Review lists them."""
    Repo.create(home.project, {"a.txt": "first\n"})
    pane = home.create("cat")
    for number in reversed(range(TURNS)):
        home.report(pane, "working")
        (home.project / f"{number}.txt").write_text(f"edit{name}{number}x\n")
        payload = {"vibelinkFinalResponse": f"Done.\n\nbody{name}{number}x"}
        home.report(pane, "complete", payload=payload)


def _moves(outer: Outer, name: str, numbers: Iterable[int]) -> float:
    times = []
    for number in numbers:
        outer.drain(0.3)
        times.append(milliseconds_to(outer, "j", f"body{name}{number}x"))
    return median(times)


def _diffs(outer: Outer, name: str, numbers: Iterable[int]) -> float:
    """`d` comes with the move, so that no diff has been fetched ahead."""
    times = []
    for number in numbers:
        outer.drain(0.3)
        times.append(milliseconds_to(outer, "jd", f"edit{name}{number}x"))
        outer.type("h")
    return median(times)


def _review(outer: Outer, machine: Machine) -> None:
    outer.type("\x02r")
    outer.wait_for("bodyfar0x")
    half = TURNS // 2
    machine.cable.delay = 0
    near_diff = _diffs(outer, "far", range(1, half))
    machine.cable.delay = ROUND_TRIP_MS / 2000
    far_diff = _diffs(outer, "far", range(half, TURNS))
    local_diff = _diffs(outer, "near", range(TURNS))
    outer.drain(1)
    milliseconds_to(outer, "\x1b[H", "bodyfar0x")
    far, near = _moves(outer, "far", range(1, TURNS)), _moves(outer, "near", range(TURNS))
    print(f"Moving to an item and showing it: {far:.0f} ms, and {near:.0f} ms for a local one.")
    print(f"Opening a diff: {far_diff:.0f} ms, and {local_diff:.0f} ms for a local one.", end=" ")
    print(f"Without the delay {near_diff:.0f} ms, so", end=" ")
    print(f"{(far_diff - near_diff) / ROUND_TRIP_MS:.1f} round trips (target: 2).")
    outer.type(ESCAPE)
    outer.drain(1)


def _echo(outer: Outer, home: Home, machine: Machine) -> None:
    pane = machine.create(*shlex.split(ECHO))
    home.json("host", "open", "box", "--pane", pane["id"])
    with closing(Outer(["ssh", "-tt", *machine.options, "box", ECHO], home.env)) as plain:
        times: dict[Outer, list[float]] = {outer: [], plain: []}
        for terminal in times:
            terminal.wait_for(programs.READY)
            terminal.drain(1)
        for key in islice(cycle(TYPED), KEYS):
            for terminal, taken in times.items():
                taken.append(milliseconds_to(terminal, key, key))
    ours, theirs = map(median, times.values())
    print(f"Echo: {ours:.1f} ms, and {theirs:.1f} ms in plain ssh:", end=" ")
    print(f"{ours - theirs:+.1f} ms (target: 5).")
    outer.type("\x021")


def _idle(outer: Outer, home: Home, machine: Machine) -> None:
    """One server stands for all the hosts. Each has a link of its own, so here it is the same."""
    for _ in range(PANES - len(machine.panes())):
        machine.report(machine.create("cat"), "idle")
    for number in range(1, HOSTS):
        machine.add_to(home, f"box{number}")
    count = (HOSTS + 1) * TURNS
    wait_until(lambda: len(home.json("review", "list", "--all-hosts", "--limit", 999)) == count)
    outer.type("\x02b")  # the sidebar, which lists them all
    outer.drain(SETTLE_SECONDS)
    server = psutil.Process(home.pid)
    behind = [process for holder in home.holders for process in holder.children(recursive=True)]
    links = [p for p in (*server.children(), *behind) if p.name() == "ssh"]
    ours = [server, psutil.Process(outer.pid), *home.holders, *links]

    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in ours)

    before, began = used(), time.monotonic()
    outer.drain(WATCH_SECONDS)
    share = (used() - before) / (time.monotonic() - began)
    assert all(host["connected"] for host in home.json("host", "list"))
    print(
        f"{HOSTS} hosts with {PANES} panes each, idle: {share:.2%} of a core (target: 1%),", end=" "
    )
    print(f"with {len(links)} ssh processes.")


def main() -> None:
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="vlbench-")))
        machine = cleanup.enter_context(closing(Machine(root / "far"))).start()
        home = cleanup.enter_context(closing(Home(root / "near"))).start()
        home.configure("[notifications]\non_finished = false\n")
        _answer(home, "near")
        _answer(machine, "far")
        machine.add_to(home)
        wait_until(lambda: home.json("status")["unread"] == 2 * TURNS)
        outer = cleanup.enter_context(closing(Outer([str(home.executable)], home.env)))
        outer.wait_for("Review")
        _review(outer, machine)
        _echo(outer, home, machine)
        _idle(outer, home, machine)


if __name__ == "__main__":
    main()
