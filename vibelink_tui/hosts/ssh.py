"""The command lines of the system's ssh, and what its complaints mean."""

import asyncio
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.base.text import one_line
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.wire.errors import Denied, Unavailable, VibeLinkError

CONTROL_SECONDS = 5.0
LOGIN_KEPT_SECONDS = 120  # how long a login outlives its last use, as across a server restart

# The first value of an option counts, so these come before the user's. A host gets no way back.
_ALWAYS = {
    "ClearAllForwardings": "yes",
    "ForwardAgent": "no",
    "ForwardX11": "no",
    "PermitLocalCommand": "no",
    "RemoteCommand": "none",
    "ConnectTimeout": "10",
    "ServerAliveInterval": "15",
}
_ASKS_THE_USER = ("Permission denied", "Host key verification failed")


class NeedsLogin(Denied):
    """ssh might get in if it could ask: for a passphrase, a second factor or a new host's key."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Ssh:
    """Run these in `folder`: the control socket's name is relative, as a full one may not fit."""

    address: HostAddress
    folder: Path
    env: Mapping[str, str]
    uses_own_master: bool = True  # else that of the user's ControlMaster, which is running

    def session(self, command: str, *, terminal: bool = False) -> tuple[str, ...]:
        """It never asks anything. The first session's connection serves the later ones."""
        shares = terminal or not self.uses_own_master
        master = {"ControlMaster": "no" if shares else "auto", "ControlPersist": "no"}
        flags = ("-tt", "-e", "none", "-q") if terminal else ("-T",)
        return self._argv({"BatchMode": "yes", **master}, flags, command)

    def login(self) -> tuple[str, ...]:
        """For a pane. It asks what it must, and leaves a connection behind for the sessions."""
        master = {"ControlMaster": "auto", "ControlPersist": str(LOGIN_KEPT_SECONDS)}
        return self._argv(master, ("-T",), "true")

    async def control(self, order: str) -> bool:
        """Tell the running connection to `check` or `exit`, and say whether there was one."""
        process = await self.start(self._argv({}, ("-O", order)), subprocess.DEVNULL)
        try:
            return await asyncio.wait_for(process.wait(), CONTROL_SECONDS) == 0
        except TimeoutError:
            process.kill()
            return False

    async def start(
        self, argv: tuple[str, ...], streams: int, limit: int = 2**16
    ) -> asyncio.subprocess.Process:
        try:
            return await asyncio.create_subprocess_exec(
                *argv,
                cwd=self.folder,
                env=self.env,
                stdin=streams,
                stdout=streams,
                stderr=streams,
                start_new_session=True,
                limit=limit,
            )
        except OSError as error:
            raise Unavailable(f"Cannot run ssh: {error.strerror}. Install OpenSSH.") from None

    def _argv(
        self, settings: Mapping[str, str], flags: tuple[str, ...], *command: str
    ) -> tuple[str, ...]:
        address = self.address
        own = {"ControlPath": f"{address.name}.sock"} if self.uses_own_master else {}
        options = (f"-o{name}={value}" for name, value in {**_ALWAYS, **own, **settings}.items())
        return ("ssh", *options, *flags, *address.options, "--", address.destination, *command)


def explain(address: HostAddress, complaint: str) -> VibeLinkError:
    """Why ssh ended, from its standard error. A banner may come before the cause."""
    if "REMOTE HOST IDENTIFICATION HAS CHANGED" in complaint:
        return Denied(
            f"The host key of {address.destination} has changed, so ssh refuses it. "
            f"If you expected that, `ssh {address.destination}` says how to remove the old one."
        )
    last = one_line(complaint.strip().rpartition("\n")[2], 200).removesuffix(".")
    if any(words in last for words in _ASKS_THE_USER):
        return NeedsLogin(f"{last}.", f"`vibelink host connect {address.name}` lets ssh ask you.")
    return Unavailable(f"{last or 'The connection was closed'}.")
