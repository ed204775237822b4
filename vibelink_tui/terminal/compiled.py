"""Finds the compiled form of the emulator's hot modules. It imports nothing of the package.

`scripts/compile_terminal.py` puts them in a folder that is named after their sources. So after an
edit the old build is never loaded: the sources run as they are until they are compiled again.
"""

import os
import sys
import zlib

PLAIN_PYTHON_VARIABLE = "VIBELINK_PLAIN_PYTHON"
PACKAGE_FOLDER = os.path.dirname(__file__)
HOT_MODULES = (
    "cache_budget", "cells", "controls", "device", "drawing", "emulator", "history", "input_parser",
    "interpreter", "line", "look", "page", "pen", "scanner", "screen", "steps", "strings",
    "tokenizer",
)  # fmt: skip


def build_folder() -> str:
    """Where the build of the present sources for this Python belongs."""
    checksum = 0
    for name in HOT_MODULES:
        with open(os.path.join(PACKAGE_FOLDER, f"{name}.py"), "rb") as source:
            checksum = zlib.crc32(source.read(), checksum)
    python = f"{sys.implementation.cache_tag}{sys.abiflags}"
    return os.path.join(PACKAGE_FOLDER, "builds", f"{python}-{checksum:08x}")


def usable_builds() -> list[str]:
    folder = build_folder()
    return [folder] if os.path.isdir(folder) and not os.environ.get(PLAIN_PYTHON_VARIABLE) else []


def is_compiled() -> bool:
    return not str(sys.modules[f"{__package__}.interpreter"].__file__).endswith(".py")
