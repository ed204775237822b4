"""Compile the emulator's hot modules with mypyc: `python -m scripts.compile_terminal`.

It needs a C compiler and Python's headers. Without them it says so and succeeds, because the same
sources also run uncompiled. With `--strict` that is an error.
"""

import fcntl
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = Path("vibelink_tui", "terminal")
# By its path, since importing the package needs dependencies that a build does not have.
_COMPILED = runpy.run_path(str(ROOT / PACKAGE / "compiled.py"))
_SETUP = """
from mypyc.build import mypycify
from setuptools import setup

arguments = {sources} + ["--follow-imports=silent"]
modules = mypycify(arguments, opt_level="2", debug_level="0", group_name="{group}")
for module in modules:  # else every call between our functions goes through the dynamic linker
    module.extra_compile_args = [*module.extra_compile_args, "-fvisibility=hidden"]
setup(ext_modules=modules, packages=[], script_args=["-q", "build_ext", "--build-lib", "built"])
"""


def compile_terminal() -> Path | None:
    """The folder of the build, made if it is not there yet. None if it cannot be made."""
    folder = Path(_COMPILED["build_folder"]())
    folder.parent.mkdir(exist_ok=True)
    with open(folder.parent / "lock", "w") as lock, tempfile.TemporaryDirectory() as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.is_dir():
            return folder
        print("Compiling the terminal emulator. This happens once.", file=sys.stderr)
        if problem := _build_in(Path(scratch)):
            print(f"{problem}\nThe emulator will run uncompiled, and slower.", file=sys.stderr)
            return None
        for outdated in folder.parent.glob(f"{folder.name.rpartition('-')[0]}-*"):
            shutil.rmtree(outdated)
        # Renamed last, so that a server that starts meanwhile never finds half a build.
        os.rename(shutil.copytree(Path(scratch, "built", PACKAGE), f"{folder}.partial"), folder)
    return folder


def _build_in(scratch: Path) -> str:
    """Gives what went wrong, if anything."""
    shutil.copytree(ROOT / PACKAGE, scratch / PACKAGE, ignore=shutil.ignore_patterns("builds"))
    shutil.copy(ROOT / PACKAGE.parent / "__init__.py", scratch / PACKAGE.parent)
    sources = [f"{PACKAGE / name}.py" for name in _COMPILED["HOT_MODULES"]]
    setup = _SETUP.format(sources=sources, group=".".join([*PACKAGE.parts, "hot"]))
    done = subprocess.run(
        [sys.executable, "-c", setup], cwd=scratch, capture_output=True, text=True, check=False
    )
    return (done.stdout + done.stderr).strip()[-2000:] if done.returncode else ""


if __name__ == "__main__":
    sys.exit(compile_terminal() is None and "--strict" in sys.argv)
