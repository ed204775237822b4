"""The holder's memory and idle CPU, and a restart with 20 panes against an empty start."""

import statistics
import time

import psutil

from benchmarks.rig.multiplexers import VibeLink

PANES = 20
ROUNDS = 7
IDLE_SECONDS = 5.0
PANE = ("--program", "sh", "--", "-c", "seq -f 'line %g of what an agent printed' 2000; exec cat")


def seconds(server: VibeLink, action: str) -> float:
    started = time.perf_counter()
    server.run("server", action)
    return time.perf_counter() - started


def holder_of(server: VibeLink) -> psutil.Process:
    socket = f"{server.env['VIBELINK_HOME']}/holder-"
    everyone = psutil.process_iter(["cmdline"])
    return next(p for p in everyone if any(w.startswith(socket) for w in p.info["cmdline"] or ()))


def main() -> None:
    with VibeLink() as empty, VibeLink() as busy:
        try:
            busy.run("server", "start")
            for _ in range(PANES):
                busy.run("terminal", "create", *PANE)
            rounds = []
            for _ in range(ROUNDS):
                start = seconds(empty, "start")
                empty.run("server", "stop")
                rounds.append((start, seconds(busy, "restart")))
            holder = holder_of(busy)
            time.sleep(1.5)  # the new server's notes arrive
            before = sum(holder.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            idle = (sum(holder.cpu_times()[:2]) - before) * 1000
            megabytes = holder.memory_info().rss / 1e6
        finally:
            for server in (empty, busy):
                server.run("server", "stop")
    start, restart = map(statistics.median, zip(*rounds, strict=True))
    print("| Measure | Result | Target |\n|---|---|---|")
    print(f"| Holder's resident memory, {PANES} panes | {megabytes:.1f} MB | 13 MB |")
    print(f"| Holder's CPU in {IDLE_SECONDS:g} idle seconds | {idle:.0f} ms | none |")
    ratio = f"{restart:.2f} s / {start:.2f} s = {restart / start:.2f}"
    print(f"| Restart with {PANES} panes / start of an empty server | {ratio} | 1.5 |")


if __name__ == "__main__":
    main()
