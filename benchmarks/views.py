"""What further clients cost: memory, idle CPU, and the echo in the one that types."""

import json
import os
import time
from contextlib import ExitStack, closing
from itertools import cycle, islice
from statistics import median

import psutil

from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO, TYPED
from benchmarks.rig.multiplexers import VibeLink
from benchmarks.rig.outer import Outer

CLIENTS = 5
KEYS = 200
IDLE_SECONDS = 10
SETTLE_SECONDS = 2
MAX_MEGABYTES, MAX_ECHO_RATIO = 3, 1.3


def start(vibelink: VibeLink) -> Outer:
    outer = vibelink.start([[ECHO], [ECHO]])
    outer.wait_for(programs.READY)
    outer.drain(SETTLE_SECONDS)
    return outer


def join(vibelink: VibeLink, stack: ExitStack, keys: str = "") -> Outer:
    outer = stack.enter_context(closing(Outer(vibelink.argv(), vibelink.env)))
    outer.wait_for("Review")
    outer.type(keys)
    outer.drain(SETTLE_SECONDS)
    return outer


def server_of(vibelink: VibeLink) -> psutil.Process:
    return psutil.Process(json.loads(vibelink.run("--json", "status"))["result"]["pid"])


def second_client(stack: ExitStack) -> tuple[float, float, float]:
    """Its megabytes, and the idle percent of a core without and with it."""
    one, two = (stack.enter_context(VibeLink()) for _ in range(2))
    first, _ = start(one), start(two)
    servers = server_of(one), server_of(two)
    before = servers[1].memory_info().rss
    join(two, stack, "\x021")
    megabytes = (servers[1].memory_info().rss - before) / 1e6
    used = [sum(server.cpu_times()[:2]) for server in servers]
    first.drain(IDLE_SECONDS)
    alone, together = (
        (sum(server.cpu_times()[:2]) - seconds) / IDLE_SECONDS * 100
        for server, seconds in zip(servers, used, strict=True)
    )
    return megabytes, alone, together


def echoes(stack: ExitStack) -> tuple[float, float]:
    """Median milliseconds alone, and with all clients on one pane. The two servers take turns."""
    one, many = (stack.enter_context(VibeLink()) for _ in range(2))
    typists = start(one), start(many)
    onlookers = [join(many, stack) for _ in range(CLIENTS - 1)]
    taken: tuple[list[float], list[float]] = ([], [])
    for key in islice(cycle(TYPED), KEYS):
        for typist, seconds in zip(typists, taken, strict=True):
            began = time.perf_counter()
            typist.type(key)
            typist.wait_for(key)
            seconds.append(time.perf_counter() - began)
            for outer in (typist, *onlookers):
                outer.drain(0.005)
    return median(taken[0]) * 1000, median(taken[1]) * 1000


def main() -> None:
    load = os.getloadavg()[0]
    with ExitStack() as stack:
        megabytes, idle_alone, idle_together = second_client(stack)
    with ExitStack() as stack:
        alone, together = echoes(stack)
    print("| Measure | Result | Target |\n|---|---|---|")
    print(f"| Server memory for a second client | {megabytes:.1f} MB | ≤ {MAX_MEGABYTES} MB |")
    print(
        f"| Idle CPU, one client and two | {idle_alone:.1f} and {idle_together:.1f}% of a core "
        "| no more |"
    )
    print(
        f"| Key to echo, one client and {CLIENTS} | {alone:.2f} and {together:.2f} ms, "
        f"{together / alone:.2f}x | ≤ {MAX_ECHO_RATIO}x |"
    )
    print(f"\n{os.cpu_count()} cores, load average {load:.1f} at the start.")


if __name__ == "__main__":
    main()
