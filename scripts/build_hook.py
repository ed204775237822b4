"""Hatch's hook: a wheel holds the compiled emulator, where it can be compiled."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        script = runpy.run_path(str(Path(self.root, "scripts", "compile_terminal.py")))
        folder = script["compile_terminal"]()
        # An editable install finds the build where it lies.
        if folder and version != "editable":
            build_data["force_include"][str(folder)] = str(folder.relative_to(script["ROOT"]))
            build_data.update(pure_python=False, infer_tag=True)
