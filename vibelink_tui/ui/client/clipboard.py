"""Copying: through a clipboard program where there is one, else through the terminal."""

import asyncio
import base64
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping

from vibelink_tui.base.background import spawn
from vibelink_tui.ui.client.connection import Client

PROGRAM_SECONDS = 3.0

# Each with the variable that says it is the right one. The others are tried afterwards.
_PROGRAMS = (
    (("pbcopy",), "HOME"),
    (("wl-copy",), "WAYLAND_DISPLAY"),
    (("xclip", "-selection", "clipboard"), "DISPLAY"),
    (("xsel", "--clipboard", "--input"), "DISPLAY"),
    (("clip.exe",), "WSL_DISTRO_NAME"),
)


class Clipboard:
    """Shared, so that what is copied in one terminal can be pasted in another."""

    def __init__(self) -> None:
        self.text = ""  # what was copied last
        self._unsent: tuple[Client, Callable[[str], None]] | None = None
        self._sending = False

    def copy(self, text: str, client: Client, tell: Callable[[str], None]) -> None:
        self.text, self._unsent = text, (client, tell)
        if not self._sending:
            self._sending = True
            spawn(self._send_latest())

    async def _send_latest(self) -> None:
        """One at a time, so that the last copy wins and a flood of them starts no more programs."""
        try:
            while self._unsent:
                (client, tell), self._unsent = self._unsent, None
                tell(await _send(client, self.text))
        finally:
            self._sending = False


async def _send(client: Client, text: str) -> str:
    """Returns what to tell the user. A terminal gives no receipt, so that is not called copied."""
    lines = len(text.splitlines())
    amount = f"{lines} lines" if lines > 1 else f"{len(text)} character{'s' * (len(text) != 1)}"
    copied = await asyncio.to_thread(_run_program, text, client.env)
    if not copied or "SSH_CONNECTION" in client.env:  # over ssh the program's is the wrong machine
        client.send(f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07")
    return f"Copied {amount}." if copied else f"Sent {amount} to the terminal's clipboard (OSC 52)."


def _run_program(text: str, env: Mapping[str, str]) -> bool:
    for argv in _installed(env):
        # clip.exe would copy a byte order mark as part of the text.
        encoding = "utf-16-le" if argv[0].endswith(".exe") else "utf-8"
        try:
            subprocess.run(
                argv,
                input=text.encode(encoding, errors="replace"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=env,
                timeout=PROGRAM_SECONDS,
                check=True,
                start_new_session=True,  # on X11 it stays, to serve the selection
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return True
    return False


def _installed(env: Mapping[str, str]) -> Iterator[list[str]]:
    for (name, *arguments), _ in sorted(_PROGRAMS, key=lambda program: program[1] not in env):
        if path := shutil.which(name, path=env.get("PATH")):
            yield [path, *arguments]
