"""Under WSL, Chrome is often the one of Windows, which knows files by other names."""

import os
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

PROGRAM_SECONDS = 5


@cache
def windows_name(path: Path) -> str | None:
    """What Windows calls one of our files. The first call for each blocks."""
    return _output_of("wslpath", "-w", str(path))


@cache
def downloads_folder() -> Path | None:
    """That of the Windows user. The first call blocks."""
    script = (
        "[Console]::OutputEncoding = [Text.UTF8Encoding]::new();"
        "(New-Object -ComObject Shell.Application).NameSpace('shell:Downloads').Self.Path"
    )
    theirs = _output_of("powershell.exe", "-NoProfile", "-Command", script)
    ours = theirs and _output_of("wslpath", "-u", theirs)
    return Path(ours) if ours else None


def _output_of(*argv: str) -> str | None:
    if "WSL_DISTRO_NAME" in os.environ:
        with suppress(OSError, subprocess.SubprocessError):
            output = subprocess.check_output(
                argv, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=PROGRAM_SECONDS
            )
            return os.fsdecode(output).rstrip("\r\n")
    return None
