"""The file that VIBELINK_CLI_EXE names: `vibelink`, tied to one server and needing no variable.

It is a shell script, because it has to outlast the Python that wrote it.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import vibelink_tui
from vibelink_tui.base.findings import Finding
from vibelink_tui.wire.files import private_directory, write_atomically
from vibelink_tui.wire.paths import Paths

CHECK_SECONDS = 10.0
OTHER_PYTHONS = ("/opt/homebrew/bin/python3", "/usr/local/bin/python3", "/usr/bin/python3")

_PROGRAM = """\
import sys
assert sys.version_info >= (3, 11)
sys.path += {path!a}
from vibelink_tui.cli import main
from vibelink_tui.wire.paths import Paths
sys.exit(main(Paths({config_dir!a}, {data_dir!a})))"""

# -I ignores the agent's PYTHON* variables. -S skips `site`, a good part of a hook's run time.
_SCRIPT = """\
#!/bin/sh
if [ -x {python} ] && [ -e {library} ] && [ -e {package} ]; then
    exec {python} -ISc {program} "$@"
fi
for python in {python} {others}; do
    if "$python" -Ic {program} --version </dev/null >/dev/null 2>&1; then
        exec "$python" -Ic {program} "$@"
    fi
done
case " $* " in
*" terminal state "*) exit 0 ;;
*" terminal complete "*) ;;
*) echo 'vibelink: Its Python is gone. Install VibeLink again.' >&2; exit 3 ;;
esac
exec >/dev/null 2>&1
PATH=/usr/bin:/bin:$PATH
umask 077
mkdir -p {spool} && file=$(mktemp {spool}/shell-XXXXXXXXXXXX) || exit 0
printf 'vibelink-shell-spool 1\\n' >"$file"
printf '%s\\0' "$PWD" "$VIBELINK_SESSION_ID" "$VIBELINK_PANE_ID" "$VIBELINK_PANE_INSTANCE_ID" \\
    "$#" "$@" >>"$file"
case " $* " in *" --hook-stdin "*)
    exec 3<&0
    cat <&3 >>"$file" &
    reader=$!
    (sleep 1; kill $reader) 3<&- &  # plugins leave the pipe open
    timer=$!
    wait $reader
    kill $timer
esac
mv "$file" "$file.report"
exit 0
"""


def write_launcher(paths: Paths) -> None:
    package, library = Path(vibelink_tui.__file__), Path(os.__file__)
    # Each Python finds its own standard library, wherever an upgrade has put it.
    ours = [str(package.parents[1]), *(entry for entry in sys.path if not _is_standard(entry))]
    program = _PROGRAM.format(
        path=list(dict.fromkeys(ours)), config_dir=paths.config_dir, data_dir=paths.data_dir
    )
    words = {"python": sys.executable, "library": library, "package": package}
    words |= {"program": program, "spool": paths.spool}
    script = _SCRIPT.format(
        others=shlex.join(OTHER_PYTHONS), **{name: shlex.quote(str(w)) for name, w in words.items()}
    )
    private_directory(os.path.dirname(paths.launcher))
    write_atomically(paths.launcher, os.fsencode(script), 0o700)


def launcher_findings(paths: Paths) -> list[Finding]:
    """Runs it as a hook would. Before a server's first start there is none."""
    if not os.path.exists(paths.launcher):
        return []
    try:
        command = [paths.launcher, "--version"]
        subprocess.run(command, env={}, capture_output=True, timeout=CHECK_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        text = f"{paths.launcher} finds no Python that runs VibeLink, so hooks report no state."
        return [Finding("launcher", False, text, "Run `vibelink server restart`.")]
    return []


def _is_standard(entry: str) -> bool:
    library, path = Path(os.__file__).parent, Path(entry)
    return path == library or path.name == "lib-dynload" or path.suffix == ".zip"
