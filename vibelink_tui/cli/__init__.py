"""The `vibelink` entry point. It picks the client that is needed, and imports that one alone."""

import os
import sys

from vibelink_tui import __version__
from vibelink_tui.wire.argv import REPORT_VALUE_FLAGS, CommandLine
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.paths import Paths

INTERRUPTED = 130


def main(paths: Paths | None = None) -> int:
    """Run the command line. A pane's launcher passes the `paths` of its own server."""
    argv = sys.argv[1:]
    line = CommandLine(argv)
    if line.is_report:
        line = CommandLine(argv, REPORT_VALUE_FLAGS)
    paths = paths or Paths.from_environment(os.environ)
    try:
        return _run(argv, line, paths)
    except VibeLinkError as error:
        if line.json:
            from vibelink_tui.wire.envelope import failure

            sys.stdout.write(failure(error))
        else:
            sys.stderr.write(f"vibelink: {error}\n")
        return error.exit_status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as in `vibelink events | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 0


def _run(argv: list[str], line: CommandLine, paths: Paths) -> int:
    if line.is_report:
        from vibelink_tui.cli.hook import report

        return report(argv, line, paths)
    if line.host is not None:
        from vibelink_tui.cli.command import run

        return run(argv, line, paths)
    if line.words[:2] == ["terminal", "mirror"] and not line.help:
        from vibelink_tui.cli.mirror import mirror

        return mirror(argv, paths)
    if line.words in (["--version"], ["-V"]):
        from vibelink_tui.wire.envelope import success

        print(success({"version": __version__}).strip() if line.json else f"vibelink {__version__}")
        return 0
    if argv in (["--help"], ["-h"], ["help"]):
        from vibelink_tui.commands.engine.overview import overview

        print(overview())
        return 0
    if not line.words and not line.help:
        from vibelink_tui.cli.attach import attach

        return attach(line, paths)
    from vibelink_tui.cli.command import run

    return run(argv, line, paths)
