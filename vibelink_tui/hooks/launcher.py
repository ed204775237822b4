"""The file that VIBELINK_CLI_EXE names: `vibelink`, tied to one server and needing no variable."""

import os
import shlex
import sys

from vibelink_tui.wire.files import private_directory, write_atomically
from vibelink_tui.wire.paths import Paths

_MAX_SHEBANG = 127

# -I ignores the agent's PYTHON* variables, and -S with a fixed path skips `site`, which would be a
# good part of a hook's run time.
_SCRIPT = """\
import sys
sys.path[:] = {path!a}
from vibelink_tui.cli import main
from vibelink_tui.wire.paths import Paths
sys.exit(main(Paths({config_dir!a}, {data_dir!a})))
"""


def write_launcher(paths: Paths) -> None:
    script = _SCRIPT.format(path=sys.path, config_dir=paths.config_dir, data_dir=paths.data_dir)
    shebang = f"#!{sys.executable} -IS\n"
    if " " in sys.executable or len(os.fsencode(shebang)) > _MAX_SHEBANG:
        content = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-ISc", script])} "$@"\n'
    else:
        content = shebang + script
    private_directory(os.path.dirname(paths.launcher))
    write_atomically(paths.launcher, os.fsencode(content), 0o700)
