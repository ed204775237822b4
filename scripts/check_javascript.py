"""Lint, format-check and type-check the JavaScript: the extension, and the agents' plugins.

    python -m scripts.check_javascript          # check
    python -m scripts.check_javascript --fix    # format, and apply the safe fixes

The tools are installed on first use, at exact versions, under `.tools/javascript/`. Their settings
are in `scripts/javascript/`, so that none of it ships with the extension.
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = ROOT / "scripts" / "javascript"
PINS = ("@biomejs/biome@2.6.11", "typescript@7.1.2", "@types/chrome@0.3.10")
FORMATTED = ("extension", "vibelink_tui/browser/in_page", "adapters")


def install_from_npm(name: str, pins: Sequence[str]) -> Path:
    """Install `pins` under `.tools/<name>/` unless they are there, and return `node_modules`."""
    folder = ROOT / ".tools" / name
    stamp = folder / ".installed"
    if not stamp.is_file() or stamp.read_text().split() != list(pins):
        folder.mkdir(parents=True, exist_ok=True)
        quiet = ("--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error")
        install = ["npm", "install", "--prefix", str(folder), "--ignore-scripts", "--save-exact"]
        subprocess.run([*install, *quiet, *pins], check=True, stdout=sys.stderr)
        stamp.write_text("\n".join(pins))
    return folder / "node_modules"


def main() -> None:
    parser = argparse.ArgumentParser(description="Check the JavaScript.")
    parser.add_argument("--fix", action="store_true", help="format, and apply the safe fixes")
    fix = ["--write"] if parser.parse_args().fix else []
    tools = install_from_npm("javascript", PINS) / ".bin"
    checks: list[list[str | Path]] = [
        [
            tools / "biome",
            "check",
            "--error-on-warnings",
            *fix,
            "--config-path",
            SETTINGS,
            *FORMATTED,
        ],
        [tools / "tsc", "--project", SETTINGS],
    ]
    sys.exit(max(subprocess.run(check, cwd=ROOT, check=False).returncode for check in checks))


if __name__ == "__main__":
    main()
