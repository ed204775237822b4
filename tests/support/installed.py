import fcntl
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def build_wheel(folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(Path(folder).glob("*.whl"))


def install_wheel(folder):
    """`vibelink` from a freshly built wheel, installed once however many workers ask."""
    folder.mkdir(exist_ok=True)
    executable = folder / "venv" / "bin" / "vibelink"
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not executable.exists():
            wheel = build_wheel(folder / "dist")
            for command in (
                [UV, "venv", "--python", sys.executable, folder / "venv"],
                [UV, "pip", "install", "--python", folder / "venv", wheel],
            ):
                subprocess.run(command, check=True, capture_output=True)
    return executable
