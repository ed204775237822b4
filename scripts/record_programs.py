"""Record what everyday programs print, for the tests and the benchmark.

    python -m scripts.record_programs [NAME...]

They work on a copy of this project and on generated sources, with no network. The bytes and the
screen that tmux makes of them go to tests/terminal/recordings/programs. Needs git, grep, gcc,
cargo, vim, less, htop and top.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

from scripts.recording import COLS, ROOT, ROWS, STAGE, save_recording
from tests.support import OuterTerminal

MAX_BYTES = 400_000
SECONDS_PER_KEY = 0.06
PATIENCE_SECONDS = 300
BUSY = "while :; do head -c 3000000 /dev/urandom | gzip >/dev/null; sleep 0.1; done"
WORKERS = f"for n in $(seq 30); do sh -c 'sleep {{}}' & p=$p,$!; done; sh -c '{BUSY}' & p=$!$p"
DOWNLOADS = """
import random, time
from rich.progress import *
columns = [*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn()]
with Progress(*columns, auto_refresh=False) as progress:
    tasks = [progress.add_task(f"layer {n}", total=random.uniform(4e7, 9e7)) for n in range(6)]
    while not progress.finished:
        for task in tasks:
            progress.advance(task, random.uniform(0, 5e5))
        progress.refresh()
        time.sleep(0.02)
"""


@dataclass(frozen=True)
class Take:
    """A shell script, and the keys for it. One with keys is recorded while it still runs."""

    script: str
    keys: str = ""


TAKES = {
    "git-log": Take("git --no-pager log -p --color --format='%C(auto)%h %s' -- vibelink_tui"),
    "grep": Take("grep -rn --color=auto self vibelink_tui"),
    "pytest": Take("$PYTHON -m pytest -v -p no:cacheprovider --rootdir ../checks ../checks"),
    "gcc": Take("cd ../c && gcc -Wall -Wextra -fdiagnostics-urls=always -fsyntax-only *.c"),
    "cargo": Take("cd ../crates && cargo check --offline"),
    "pip": Take("$PYTHON -m pip install --no-index --target ../installed ../wheels/*"),
    "rich-progress": Take(f"$PYTHON -c '{DOWNLOADS}'"),
    "git-progress": Take("for n in $(seq 12); do git clone --no-local . ../clone$n; done"),
    "ls": Take("ls -lR --color --hyperlink; ls -R --color"),
    "vim": Take("vim -u DEFAULTS -c 'set nu' ../all.py", "\x06" * 60 + "j" * 150 + "\x15" * 40),
    "less": Take("git log -p --color --format=%s | less -R", " " * 80 + "k" * 100 + "b" * 20),
    "htop": Take(WORKERS.format(20) + "; htop -d 1 -p $p", "\x0e" * 30 + "tHK" * 70),
    "top": Take(WORKERS.format(12) + "; top -d 0.1 -p ${p%,*,*,*,*,*,*,*,*,*,*,*,*}", "c1" * 80),
}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _set_stage() -> None:
    subprocess.run(["git", "clone", "--quiet", "--no-local", ROOT, STAGE / "project"], check=True)
    sources = sorted((STAGE / "project" / "vibelink_tui").rglob("*.py"))
    _write(STAGE / "all.py", "".join(path.read_text(encoding="utf-8") for path in sources))
    random = Random(0)
    words = sorted({path.stem for path in sources} - {"__init__", "__main__"})
    names = sorted({"_".join(random.sample(words, 2)) for _ in range(400)})
    for number, name in enumerate(names):
        _write(
            STAGE / "checks" / f"test_{name}.py",
            f"import pytest\n\n@pytest.mark.parametrize('word', {random.sample(words, 5)})\n"
            f"def test_{random.choice(words)}(word):\n    assert len(word) < 15\n",
        )
        _write(
            STAGE / "c" / f"{name}.c",
            f"#include <stdio.h>\nint {name}(unsigned size, char *label) {{\n"
            f'    int spare_{number};\n    if (size < -1) printf("%d\\n", label);\n}}\n',
        )
        _write_wheel(name)
    for name in names[:200]:
        crate = STAGE / "crates" / name
        _write(crate / "Cargo.toml", f'[package]\nname = "{name}"\nedition = "2021"\n')
        _write(crate / "src" / "lib.rs", "pub fn one() -> u8 { 1 }\n")
    _write(STAGE / "crates" / "Cargo.toml", f'[workspace]\nresolver = "2"\nmembers = {names[:200]}')


def _write_wheel(name: str) -> None:
    (STAGE / "wheels").mkdir(exist_ok=True)
    with zipfile.ZipFile(STAGE / "wheels" / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        about = f"{name}-1.0.dist-info"
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")


def record(take: Take) -> bytes:
    env = {
        "HOME": str(STAGE),
        "PATH": os.environ["PATH"],
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "PIP_CONFIG_FILE": os.devnull,
        "PYTHON": sys.executable,
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
    }
    terminal = OuterTerminal(["sh", "-c", take.script], env, STAGE / "project", COLS, ROWS)
    try:
        if take.keys:
            terminal.wait_until(lambda: any(terminal.lines))
            for key in take.keys:
                terminal.type(key)
                time.sleep(SECONDS_PER_KEY)
        else:
            terminal.wait_until(
                lambda: len(terminal.output) > MAX_BYTES or not terminal.process.isalive(),
                PATIENCE_SECONDS,
            )
        time.sleep(1)
        output = bytes(terminal.output)
    finally:
        terminal.close()
    if len(output) > MAX_BYTES:
        output = output[: output.rindex(b"\n", 0, MAX_BYTES) + 1]
    output = output.replace(sys.prefix.encode(), b"/opt/venv")
    return output.replace(f"file://{socket.gethostname()}/".encode(), b"file://localhost/")


def main() -> None:
    STAGE.mkdir()
    try:
        _set_stage()
        for name in sys.argv[1:] or TAKES:
            save_recording("programs", name, record(TAKES[name]))
    finally:
        shutil.rmtree(STAGE)


if __name__ == "__main__":
    main()
