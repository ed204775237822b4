"""The board with twenty tasks, beside Review with their twenty answers.

Times run from a key at the user's terminal to the words that it must bring on screen.
"""

import json
import subprocess
from pathlib import Path
from statistics import median

from benchmarks.review import ESCAPE, milliseconds_to
from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO
from benchmarks.rig.multiplexers import VibeLink

TASKS = 20
ROUNDS = 15


def _add_task(server: VibeLink, number: int) -> None:
    names = ("--branch", f"task-{number}", "--title", f"Task {number}")
    tree = json.loads(server.run("--json", "worktree", "create", *names))["result"]["path"]
    Path(tree, f"file-{number}").write_text("new\n")
    created = server.run("--json", "terminal", "create", "--cwd", tree, "--program", "cat")
    server.pane = json.loads(created)["result"]
    report = [*server.state_command()[:-1], "--hook-stdin"]
    report[report.index("state")] = "complete"
    subprocess.run(report, input=f"Answer {number}", text=True, env=server.env, check=True)


def main() -> None:
    with VibeLink() as server:
        identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
        for words in (("init", "-q"), (*identity, "commit", "-q", "--allow-empty", "-m", "Start")):
            subprocess.run(["git", *words], cwd=server.home, env=server.env, check=True)
        outer = server.start([[ECHO]])
        outer.wait_for(programs.READY)
        for number in range(TASKS):
            _add_task(server, number)
        times: dict[str, list[float]] = {"r": [], "t": []}
        for _ in range(ROUNDS):
            for key, taken in times.items():
                taken.append(milliseconds_to(outer, f"\x02{key}", "Answer "))
                milliseconds_to(outer, ESCAPE, programs.READY)
                outer.drain(1.0)  # the board has set off a look at every task
    review, board = map(median, times.values())
    print(f"Review opens in {review:.0f} ms and the board in {board:.0f} ms: ", end="")
    print(f"{board / review:.2f} times (target: 1). Medians of {ROUNDS}, with {TASKS} tasks.")


if __name__ == "__main__":
    main()
