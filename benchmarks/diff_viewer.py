"""The first screen of a diff of 50,000 lines, against one of 50 lines and against delta.

Our times run from the keys that open Review and the diff, sent together so that nothing is read
ahead, to the first changed line on screen. delta's is that of `git diff | delta`, if it is on PATH.
Memory is the server's, with the diff open, the last time.
"""

import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.review import ESCAPE, milliseconds_to
from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO
from benchmarks.rig.multiplexers import VibeLink
from benchmarks.snapshots import git

ROUNDS = 9
SHAPES = {  # files, and changed lines in each
    "50 lines": (1, 50),
    "50,000 lines in one file": (1, 50_000),
    "50,000 lines in 500 files": (500, 100),
}


def _write(root: Path, files: int, lines: int, word: str) -> None:
    """Five lines of every twelve change, and each counts as removed and as added."""
    for file in range(files):
        blocks = (
            "".join(f"v{file}_{n}_{k} = {word}({k})\n" for k in range(5)) + f"k{n} = 0\n" * 7
            for n in range(lines // 10)
        )
        (root / f"module{file:03}.py").write_text("".join(blocks))


def _make_turn(server: VibeLink, root: Path, files: int, lines: int) -> None:
    def run(*words: str, stdin: str = "") -> str:
        command = server.argv(*words)
        return subprocess.check_output(command, input=stdin, env=server.env, text=True)

    root.mkdir()
    _write(root, files, lines, "before")
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git(root, *step)
    created = run("--json", "terminal", "create", "--program", "cat", "--cwd", str(root))
    pane = json.loads(created)["result"]
    ids = ["--pane", pane["id"], "--pane-instance-id", pane["instanceId"], "--agent-id", "bot"]
    ids += ["--workspace", pane["workspaceId"]]
    run("terminal", "state", *ids, "--state", "working")
    time.sleep(2)  # a report waits only a second for its snapshot
    _write(root, files, lines, "after")
    run("terminal", "complete", *ids, "--hook-stdin", stdin="Done.")
    run("review", "diff", "1")
    run("terminal", "close", "--pane", pane["id"])


def _delta(root: Path) -> str:
    if not shutil.which("delta"):
        return "not installed"
    start = time.perf_counter()
    line = "git diff | delta --no-gitconfig --paging=never --dark --width=120"
    subprocess.run(line, shell=True, cwd=root, stdout=subprocess.DEVNULL, check=True)
    return f"{(time.perf_counter() - start) * 1000:,.0f} ms"


def main() -> None:
    times: dict[str, list[float]] = defaultdict(list)
    megabytes: dict[str, float] = {}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers, outers = {name: stack.enter_context(VibeLink()) for name in SHAPES}, {}
        for name, shape in SHAPES.items():
            server = servers[name]
            outers[name] = server.start([[ECHO]])
            outers[name].wait_for(programs.READY)
            _make_turn(server, scratch / name, *shape)
        for _ in range(ROUNDS):
            for name, outer in outers.items():
                times[name].append(milliseconds_to(outer, "\x02rd", "after"))
                outer.drain(0.3)
                megabytes[name] = servers[name].server_megabytes()
                milliseconds_to(outer, ESCAPE * 2, programs.READY)
        print(f"| Median of {ROUNDS} | First screen | Ratio (target: 1.5) | delta, all | Memory |")
        print("|---|--:|--:|--:|--:|")
        least = median(times["50 lines"])
        for name in SHAPES:
            ours, delta = median(times[name]), _delta(scratch / name)
            memory = f"{megabytes[name]:.0f} MB"
            print(f"| {name} | {ours:.0f} ms | {ours / least:.2f} | {delta} | {memory} |")


if __name__ == "__main__":
    main()
