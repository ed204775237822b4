"""Keeps what a program printed, with the screen that tmux makes of it."""

import gzip
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RECORDINGS = ROOT / "tests" / "terminal" / "recordings"
COLS, ROWS = 120, 40
# A fixed place, because programs print their folder and it must say nothing of the machine.
STAGE = Path("/tmp/recording")

# tmux answers queries in order, so the answer to this last one means that all is drawn.
_PLAYER = r"""
import os, sys, subprocess, tty
tty.setraw(0)
output = open(sys.argv[1], "rb").read() + b"\x1b[5n"
sys.stdout.buffer.write(output)
sys.stdout.buffer.flush()
answers = b""
while answers.count(b"\x1b[0n") < output.count(b"\x1b[5n"):
    answers += os.read(0, 4096)
subprocess.run(["tmux", "wait-for", "-S", "drawn"])
os.read(0, 1)
"""


def save_recording(folder: str, name: str, output: bytes) -> None:
    for private in (str(ROOT), str(Path.home()) + "/", f"@{socket.gethostname()}"):
        if private.encode() in output:
            sys.exit(f"{name} printed {private}, which does not belong in a recording.")
    stem = RECORDINGS / folder / f"{name}.{COLS}x{ROWS}"
    stem.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{stem}.bin.gz").write_bytes(gzip.compress(output, mtime=0))
    Path(f"{stem}.txt").write_text(screen_in_tmux(output), encoding="utf-8")
    print(f"{name}: {len(output):,} bytes", flush=True)


def screen_in_tmux(output: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "output")
        file.write_bytes(output)
        player = shlex.join([sys.executable, "-c", _PLAYER, str(file)])
        env = {"HOME": folder, "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}

        def tmux(*words: str) -> str:
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket", *words]
            return subprocess.check_output(command, env=env, encoding="utf-8", timeout=60)

        tmux("new-session", "-d", "-x", str(COLS), "-y", str(ROWS), player)
        try:
            tmux("wait-for", "drawn")
            return tmux("capture-pane", "-p")
        finally:
            tmux("kill-server")
