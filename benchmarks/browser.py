"""Whole `vibelink browser` calls, beside agent-browser's, on one Chromium and one page."""

import json
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO, TYPED
from benchmarks.rig.multiplexers import VibeLink
from benchmarks.rig.outer import Outer
from scripts.check_javascript import install_from_npm
from tests.browser.chromium import PROGRAM, Chromium
from tests.browser.site import serve_site

PEER_VERSIONS = ("0.27.0", "0.41.2")
WHOLE = ("--max-chars", "1000000")
TYPING_SECONDS = 8
# The name, our arguments, the peer's, and the number of runs.
TASKS = (
    ("Title", ("get", "title"), ("get", "title"), 25),
    ("Click", ("click", "--selector", "#save3"), ("click", "#save3"), 25),
    ("Snapshot, uncapped", ("snapshot", *WHOLE), ("snapshot",), 9),
    ("Interactive, uncapped", ("snapshot", "--interactive", *WHOLE), ("snapshot", "-i"), 9),
    ("Snapshot, default cap", ("snapshot",), ("snapshot",), 9),
)

Tool = Callable[..., str]


@contextmanager
def agent_browser(version: str, ours: VibeLink, devtools_port: int) -> Iterator[Tool]:
    """Its native binary, without the Node wrapper, and with a daemon of its own."""
    modules = install_from_npm(f"agent-browser-{version}", [f"agent-browser@{version}"])
    machine = "x64" if platform.machine() == "x86_64" else "arm64"
    binary = modules / "agent-browser" / "bin" / f"agent-browser-{sys.platform}-{machine}"
    binary.chmod(0o755)
    home = ours.home / version
    home.mkdir()

    def run(*arguments: str) -> str:
        argv = [str(binary), "--cdp", str(devtools_port), *arguments]
        env = {**ours.env, "HOME": str(home), "TMPDIR": str(home)}
        return subprocess.check_output(argv, env=env, cwd=home, text=True, timeout=120)

    try:
        assert run("get", "title").strip() == "Large"
        yield run
    finally:
        run("close")


def in_turns(calls: Sequence[Callable[[], str]], runs: int) -> list[tuple[float, int]]:
    """Each call's median milliseconds and output size. Taking turns, all meet the same load."""
    sizes = [len(call()) for call in calls]
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(runs):
        for call, taken in zip(calls, seconds, strict=True):
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [(median(taken) * 1000, size) for taken, size in zip(seconds, sizes, strict=True)]


def print_comparison(browser: Tool, peers: Sequence[Tool]) -> None:
    headings = [f"agent-browser {version} | Ratio" for version in PEER_VERSIONS]
    print(f"| | VibeLink | {' | '.join(headings)} |\n|---|---|{'---|---|' * len(peers)}")
    for name, our_words, their_words, runs in TASKS:
        calls = [partial(browser, *our_words), *(partial(peer, *their_words) for peer in peers)]
        (ours, our_size), *theirs = in_turns(calls, runs)
        cells = [f"{taken:,.0f} ms | {ours / taken:.2f}x" for taken, _ in theirs]
        print(f"| {name} | {ours:,.0f} ms | {' | '.join(cells)} |", flush=True)
        if "uncapped" in name:
            cells = [f"{size:,} | {our_size / size:.2f}x" for _, size in theirs]
            print(f"| … its characters | {our_size:,} | {' | '.join(cells)} |")


def echo_milliseconds(outer: Outer, meanwhile: Callable[[], object]) -> list[float]:
    until = time.monotonic() + TYPING_SECONDS

    def repeat() -> None:
        while time.monotonic() < until:
            meanwhile()

    taken = []
    with ThreadPoolExecutor() as pool:
        background = pool.submit(repeat)
        for key in cycle(TYPED):
            start = time.perf_counter()
            outer.type(key)
            outer.wait_for(key)
            taken.append((time.perf_counter() - start) * 1000)
            outer.drain(0.02)
            if background.done():
                break
        background.result()
    return taken


def print_typing(outer: Outer, browser: Tool, peer: Tool) -> None:
    print("\n| Key to echo in a pane | Median | 99th percentile |\n|---|---|---|")
    situations: dict[str, Callable[[], object]] = {
        "Browser idle": partial(time.sleep, 0.1),
        "During our snapshots": partial(browser, "snapshot", *WHOLE),
        "During agent-browser's": partial(peer, "snapshot"),
    }
    for name, meanwhile in situations.items():
        taken = echo_milliseconds(outer, meanwhile)
        print(f"| {name} | {median(taken):.1f} ms | {quantiles(taken, n=100)[-1]:.1f} ms |")


def main() -> None:
    if PROGRAM is None:
        sys.exit("This benchmark needs Chromium.")
    with ExitStack() as stack:
        ours = stack.enter_context(VibeLink())
        outer = ours.start([[ECHO]])
        outer.wait_for(programs.READY)
        browser = partial(ours.run, "--timeout", "55", "browser")
        folder = json.loads(browser("chrome", "--install", "--json"))["result"]["extensionPath"]
        chromium = stack.enter_context(Chromium(ours.home / "chrome", Path(folder)))
        outer.wait_for("●")
        # The only tab, so that every tool works on the very same page.
        (tab,) = json.loads(browser("tabs", "--json"))["result"]
        browser("use-tab", str(tab["id"]))
        browser("navigate", stack.enter_context(serve_site()).url("large"))
        peers = [
            stack.enter_context(agent_browser(version, ours, chromium.port))
            for version in PEER_VERSIONS
        ]
        print_comparison(browser, peers)
        print_typing(outer, browser, peers[-1])


if __name__ == "__main__":
    main()
