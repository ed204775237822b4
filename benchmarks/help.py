"""Help and the completion script, against `python -c pass`. CPU time, so load matters little."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 21
LINES = ("--help", "terminal send --help", "completion bash")


def cpu_milliseconds(argv: list[str], env: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(argv, env=env, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def main() -> None:
    vibelink = str(Path(sys.executable).with_name("vibelink"))
    print("| Command | CPU | `python -c pass` | Ratio (target: 4) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "VIBELINK_HOME": home, "PATH": os.defpath}
        for line in LINES:
            pair = ([vibelink, *line.split()], [sys.executable, "-c", "pass"])
            rounds = [[cpu_milliseconds(argv, env) for argv in pair] for _ in range(ROUNDS)]
            ours, bare = map(statistics.median, zip(*rounds, strict=True))
            print(f"| `vibelink {line}` | {ours:.0f} ms | {bare:.0f} ms | {ours / bare:.1f} |")


if __name__ == "__main__":
    main()
