"""Lets a running server go on importing its own release after an upgrade has replaced that."""

import os
import shutil
import sys
from pathlib import Path

import vibelink_tui
from vibelink_tui.wire.files import private_directory


def keep_unloaded_modules(folder: Path) -> None:
    """Copy what is not yet imported into `folder`, and import it from there. This blocks.

    To import it all now would cost every server the time and memory of screens it may never show.
    """
    source, name = Path(vibelink_tui.__file__).parent, vibelink_tui.__name__
    modules = [module for key, module in sys.modules.copy().items() if key.split(".")[0] == name]
    loaded = {
        getattr(module, kind, None) for module in modules for kind in ("__file__", "__cached__")
    }

    def already_loaded(parent: str, names: list[str]) -> list[str]:
        return [each for each in names if each == "bundled" or os.path.join(parent, each) in loaded]

    shutil.rmtree(folder, ignore_errors=True)
    private_directory(folder)
    shutil.copytree(source, folder / name, ignore=already_loaded)
    for module in modules:
        if packages := getattr(module, "__path__", None):
            packages.insert(0, str(folder / name / Path(packages[0]).relative_to(source)))
