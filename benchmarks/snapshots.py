"""A snapshot of a 20,000-file repository, against `git status` in the same repository."""

import itertools
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from vibelink_tui.diffs.snapshots import Snapshotter
from vibelink_tui.diffs.store import Store
from vibelink_tui.git.checkout import Checkout

FOLDERS, FILES_PER_FOLDER = 1000, 20
BINARY_EVERY = 50
ROUNDS = 15
LIMIT = 1 << 30
SETTLE_SECONDS = 2.5  # git distrusts what it knows about files as young as its index


def git(root: Path, *args: str) -> None:
    settings = [
        "-c",
        "user.name=Bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]
    subprocess.run(["git", "-C", root, *settings, *args], check=True, stdout=subprocess.DEVNULL)


def build(root: Path) -> list[Path]:
    """Make the repository, and return its text files."""
    chance = random.Random(0)
    texts = []
    for number in range(FOLDERS * FILES_PER_FOLDER):
        folder = number // FILES_PER_FOLDER
        path = root / f"package{folder // 25}" / f"module{folder}" / f"file{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % BINARY_EVERY:
            path.write_text("".join(f"value = {chance.random()}\n" for _ in range(60)))
            texts.append(path)
        else:
            path.write_bytes(b"\0" + chance.randbytes(20_000))
    (root / ".gitignore").write_text("*.log\nbuild/\nnode_modules/\n__pycache__/\n")
    time.sleep(SETTLE_SECONDS)
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    return texts


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def measure(scratch: Path) -> None:
    root = scratch / "repository"
    texts = itertools.cycle(build(root)[::997])
    checkout = Checkout.around(root)
    assert checkout
    snapshotter = Snapshotter(checkout, Store(scratch / "data/store"), scratch / "data")

    def edit() -> None:
        for path in itertools.islice(texts, 10):
            with path.open("a") as file:
                file.write("edited = True\n")

    def edit_and_commit() -> None:
        edit()
        git(root, "commit", "-qam", "Edit")

    def forget() -> None:
        snapshotter.store.delete()

    print("| 20,000 files | Snapshot | `git status` | Ratio (target: 5 first, then 3) |")
    print("|---|---|---|---|")
    cases: dict[str, Callable[[], None]] = {
        "The first snapshot": forget,
        "Nothing changed": lambda: None,
        "10 files edited": edit,
        "10 files edited and committed": edit_and_commit,
    }
    for name, prepare in cases.items():
        ours, theirs = [], []
        for _ in range(ROUNDS):
            prepare()
            ours.append(milliseconds(lambda: snapshotter.take(LIMIT)))
            theirs.append(milliseconds(lambda: git(root, "status", "--porcelain")))
        snapshot, status = statistics.median(ours), statistics.median(theirs)
        print(f"| {name} | {snapshot:.0f} ms | {status:.0f} ms | {snapshot / status:.1f} |")


def main() -> None:
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        measure(Path(scratch))


if __name__ == "__main__":
    main()
