"""Run every benchmark, or those named: `python -m benchmarks [NAME...]`."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def main() -> None:
    known = sorted(path.stem for path in FOLDER.glob("[a-z]*.py"))
    names = sys.argv[1:] or known
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark is called {min(unknown)}. There are: {', '.join(known)}.")
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # A process each, so that one's memory and imports do not count against the next.
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.run(command, cwd=FOLDER.parent, check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
