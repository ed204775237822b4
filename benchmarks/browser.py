"""Whole `vibelink browser` calls, beside agent-browser's, on one Chromium and one page."""

import json
import platform
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO, TYPED
from benchmarks.rig.multiplexers import VibeLink
from benchmarks.rig.outer import Outer
from scripts.check_javascript import install_from_npm
from tests.browser.chromium import PROGRAM, Chromium, virtual_display
from tests.browser.site import serve_site

PEER_VERSION = "0.41.2"
WHOLE = ("--max-chars", "1000000")
TYPING_SECONDS = 8
REST_SECONDS = 0.05
"""Before each call, so that none waits for Chrome to draw what the one before it did."""
# Ten steps on two rows: each as we spell it, and as the peer does.
STEPS = [
    step
    for row in (3, 4)
    for note in [f"li:nth-child({row + 1}) input"]
    for step in (
        (("fill", "--selector", note, "--text", "paid"), ("fill", note, "paid")),
        (("keypress", "--key", "End"), ("press", "End")),
        (("get", "value", "--selector", note), ("get", "value", note)),
        (("click", "--selector", f"#save{row}"), ("click", f"#save{row}")),
        (("get", "title"), ("get", "title")),
    )
]
OUR_BATCH = ("batch", "\n".join(shlex.join(ours) for ours, _ in STEPS))
THEIR_BATCH = ("batch", "--bail", *(shlex.join(theirs) for _, theirs in STEPS))
CLICK = ("click", "--selector", "#save3")
# The name, our arguments, the peer's, the number of runs, and the target.
TASKS = (
    ("Title", ("get", "title"), ("get", "title"), 25, None),
    ("Click", CLICK, ("click", "#save3"), 25, 1.0),
    ("Ten-step batch", OUR_BATCH, THEIR_BATCH, 15, 0.8),
    ("Snapshot, uncapped", ("snapshot", *WHOLE), ("snapshot",), 5, 0.7),
    ("Interactive, uncapped", ("snapshot", "--interactive", *WHOLE), ("snapshot", "-i"), 5, 0.7),
    ("Snapshot, default cap", ("snapshot",), ("snapshot",), 5, 0.7),
    ("First after a load, uncapped", ("snapshot", *WHOLE), ("snapshot",), 5, 0.7),
    ("No plain part, uncapped", ("snapshot", *WHOLE), ("snapshot",), 5, 0.7),
)

Tool = Callable[..., str]


@contextmanager
def agent_browser(ours: VibeLink, devtools_port: int) -> Iterator[Tool]:
    """Its native binary, without the Node wrapper, and with a daemon of its own."""
    modules = install_from_npm(f"agent-browser-{PEER_VERSION}", [f"agent-browser@{PEER_VERSION}"])
    machine = "x64" if platform.machine() == "x86_64" else "arm64"
    binary = modules / "agent-browser" / "bin" / f"agent-browser-{sys.platform}-{machine}"
    binary.chmod(0o755)
    home = ours.home / "peer"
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


def in_turns(
    calls: Sequence[Callable[[], str]], runs: int, prepare: Callable[[], object] | None = None
) -> list[tuple[float, int]]:
    """Each call's median milliseconds and output size. Taking turns, all meet the same load."""
    sizes = [len(call()) for call in calls]
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(runs):
        for call, taken in zip(calls, seconds, strict=True):
            if prepare:
                prepare()
            time.sleep(REST_SECONDS)
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [(median(taken) * 1000, size) for taken, size in zip(seconds, sizes, strict=True)]


def print_comparison(ours: VibeLink, browser: Tool, peer: Tool) -> None:
    """The work is a call's time less that of `--version`, which is the CLI's own start."""
    calls_heading = f"VibeLink | agent-browser {PEER_VERSION} | Ratio"
    print(f"| | {calls_heading} | Our work | Its work | Ratio | Target |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    starts = (partial(ours.run, "--version"), partial(peer, "--version"))
    # A role on the body leaves the whole page to Chrome, as a page full of ARIA would.
    preparations = {
        "First after a load, uncapped": partial(browser, "reload"),
        "No plain part, uncapped": partial(browser, "eval", "document.body.role = 'document'"),
    }
    for name, our_words, their_words, runs, target in TASKS:
        calls = [partial(browser, *our_words), partial(peer, *their_words), *starts]
        (mine, my_size), (theirs, their_size), (my_start, _), (their_start, _) = in_turns(
            calls, runs, preparations.get(name)
        )
        whole, work = _compared(mine, theirs), _compared(mine - my_start, theirs - their_start)
        print(f"| {name} | {whole} | {work} | {f'≤ {target}x' if target else ''} |", flush=True)
        if "uncapped" in name and name not in preparations:
            sizes = f"{my_size:,} | {their_size:,} | {my_size / their_size:.2f}x"
            print(f"| … its characters | {sizes} | | | | |")


def print_background(browser: Tool, url: str) -> None:
    (selected,) = json.loads(browser("tabs", "--json"))["result"]
    browser("navigate", url, "--tab", str(selected["id"]))
    background = json.loads(browser("new-tab", url, "--json"))["result"]
    clicks = [partial(browser, *CLICK, "--tab", str(tab["id"])) for tab in (background, selected)]
    (behind, _), (in_front, _) = in_turns(clicks, 25)
    print("\n| In a real window | Background tab | Selected tab | Ratio | Target |")
    print(f"|---|--:|--:|--:|---|\n| Click | {_compared(behind, in_front)} | ≤ 1.5x |")


def _compared(milliseconds: float, other: float) -> str:
    return f"{milliseconds:,.0f} ms | {other:,.0f} ms | {milliseconds / other:.2f}x"


def echo_milliseconds(
    outer: Outer, keys: Iterator[str], meanwhile: Callable[[], object]
) -> list[float]:
    until = time.monotonic() + TYPING_SECONDS

    def repeat() -> None:
        while time.monotonic() < until:
            meanwhile()

    taken = []
    with ThreadPoolExecutor() as pool:
        background = pool.submit(repeat)
        for key in keys:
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
    keys = cycle(TYPED)  # one for all, since a key that is typed over itself paints nothing
    for name, meanwhile in situations.items():
        taken = echo_milliseconds(outer, keys, meanwhile)
        print(f"| {name} | {median(taken):.1f} ms | {quantiles(taken, n=100)[-1]:.1f} ms |")


@contextmanager
def connected(display: str | None) -> Iterator[tuple[VibeLink, Outer, Tool, Chromium]]:
    with VibeLink() as ours:
        outer = ours.start([[ECHO]])
        outer.wait_for(programs.READY)
        browser = partial(ours.run, "--timeout", "55", "browser")
        folder = json.loads(browser("chrome", "--install", "--json"))["result"]["extensionPath"]
        with Chromium(ours.home / "chrome", Path(folder), display) as chromium:
            outer.wait_for("●")
            yield ours, outer, browser, chromium


def main() -> None:
    if PROGRAM is None or shutil.which("Xvfb") is None:
        sys.exit("This benchmark needs Chromium and Xvfb.")
    with serve_site() as site:
        with connected(None) as (ours, outer, browser, chromium):
            # The only tab, so that both tools work on the very same page.
            (tab,) = json.loads(browser("tabs", "--json"))["result"]
            browser("use-tab", str(tab["id"]))
            browser("navigate", site.url("large"))
            with agent_browser(ours, chromium.port) as peer:
                print_comparison(ours, browser, peer)
                browser("reload")
                print_typing(outer, browser, peer)
        with virtual_display() as display, connected(display) as (_, _, browser, _):
            print_background(browser, site.url("large"))


if __name__ == "__main__":
    main()
