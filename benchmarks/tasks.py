"""A turn's forecast and a landing, with 20,000 files and 20 tasks, against git by hand."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks.snapshots import SETTLE_SECONDS, build, git, milliseconds
from vibelink_tui.git.trial_merge import ScratchRepository
from vibelink_tui.tasks.capture import capture
from vibelink_tui.tasks.forecast import Measure, checkout_at, clashing_files, measure
from vibelink_tui.worktrees.removal import trash_in

TASKS = 20
EDITED = 10  # files in each task. Every fourth task also edits one that they all share.
FORECASTS, LANDINGS = 15, 5


def vibelink(*args: str) -> Any:
    command = [str(Path(sys.executable).with_name("vibelink")), "--json", *args]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["result"]


def edit(tree: Path, names: Iterable[Path]) -> None:
    for name in names:
        with (tree / name).open("a") as file:
            file.write(f"edited = {time.time()}\n")


def row(name: str, pairs: list[tuple[float, float]], target: float) -> None:
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"| {name} | {ours:.0f} ms | {theirs:.0f} ms | {ours / theirs:.1f} | {target} |")


def forecasts(trees: dict[Path, list[Path]], folder: Path) -> list[tuple[float, float]]:
    """What the server does when a turn ends, beside `git status` in the same worktree."""
    first = checkout_at(next(iter(trees)))
    scratch = ScratchRepository.create(folder, first.common_dir, "")
    measures: dict[Path, Measure] = {}

    def forecast(tree: Path) -> None:
        checkout = checkout_at(tree)
        measures[tree] = measure(scratch, checkout, "main", capture(checkout, scratch))
        for one, other in combinations(measures.values(), 2):
            clashing_files(scratch, one, other)

    for tree in trees:
        forecast(tree)
    pairs = []
    for tree, names in list(trees.items())[:FORECASTS]:
        edit(tree, names)
        ours = milliseconds(partial(forecast, tree))
        pairs.append((ours, milliseconds(partial(git, tree, "status", "--porcelain"))))
    return pairs


def land_by_hand(root: Path, tree: Path) -> None:
    git(tree, "add", "-A")
    git(tree, "commit", "-qm", "Work")
    git(tree, "rebase", "-q", "main")
    git(root, "merge", "-q", "--ff-only", tree.name)
    git(root, "worktree", "remove", str(tree))
    git(root, "branch", "-qd", tree.name)


def land_and_delete(tree: Path) -> tuple[float, float]:
    """Until the command returns, and until the server has also deleted the folder."""
    began = time.perf_counter()
    returned = milliseconds(partial(vibelink, "task", "land", tree.name))
    while trash_in([tree.parent]):
        time.sleep(0.01)
    return returned, (time.perf_counter() - began) * 1000


def landings(root: Path, trees: list[Path]) -> None:
    times = []
    for ours, theirs in zip(trees[:LANDINGS], trees[LANDINGS:], strict=False):
        vibelink("task", "list")
        times.append((milliseconds(partial(land_by_hand, root, theirs)), *land_and_delete(ours)))
    row("`task land`, with no check", [(ours, hand) for hand, ours, _ in times], 1.5)
    row("The same, until its folder is deleted", [(ours, hand) for hand, _, ours in times], 1.5)


def run(scratch: Path) -> None:
    root = scratch / "repository"
    shared, *names = [path.relative_to(root) for path in build(root)[::90]]
    git(root, "branch", "-M", "main")
    git(root, "gc", "-q")
    vibelink("workspace", "create", "--name", "bench", "--folder", str(root))
    trees = {}
    for number in range(TASKS):
        tree = Path(vibelink("worktree", "create", f"task{number}")["path"])
        trees[tree] = [*names[number * EDITED :][:EDITED], *[shared] * (number % 4 == 0)]
        edit(tree, trees[tree])
    edit(root, names[-EDITED:])
    git(root, "commit", "-qam", "A teammate's work")
    time.sleep(SETTLE_SECONDS)
    for tree in trees:
        git(tree, "status", "--porcelain")
    print("| 20,000 files, 20 tasks | VibeLink | Git by hand | Ratio | Target |")
    print("|---|---|---|---|---|")
    row("A turn's forecast, against `git status`", forecasts(trees, scratch / "forecasts"), 3)
    apart = [tree for tree, edited in trees.items() if shared not in edited]
    landings(root, apart)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=path, VIBELINK_HOME=str(scratch / "vibelink"))
        os.environ.update(GIT_CONFIG_NOSYSTEM="1", VIBELINK_BRIDGE_PORT="0")
        (scratch / ".gitconfig").write_text("[user]\nname = Bench\nemail = b@example.invalid\n")
        vibelink("server", "start")
        try:
            run(scratch)
        finally:
            vibelink("server", "stop")


if __name__ == "__main__":
    main()
