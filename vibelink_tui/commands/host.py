"""`host`: other machines, whose agents join this inbox."""

import asyncio
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any

from vibelink_tui.base.host_ids import qualified
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import Verbatim, silent, table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, Trailing, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import pane_json
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.hosts.forwarding import forward
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.login import Logins
from vibelink_tui.hosts.results import HostPane
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.hosts.ssh import NeedsLogin
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound, VibeLinkError

_Name = Annotated[str, Positional("The host's name")]
_FILE_OPTIONS = ("-F", "-i")
CONNECT_SECONDS = 120.0
MAX_SHOWN_CHARACTERS = 1_000_000


def _host_json(host: Host, login: Pane | None = None) -> dict[str, object]:
    return {
        "name": host.name,
        "destination": host.address.destination,
        "connected": host.connected,
        "version": host.version,
        "error": host.error,
        "loginPaneId": login.id if login else None,
    }


def _condition(host: dict[str, Any]) -> str:
    return "connected" if host["connected"] else f"offline: {host['error']}"


def _render_list(hosts: list[dict[str, Any]]) -> str:
    rows = [[h["name"], h["destination"], h["version"], _condition(h)] for h in hosts]
    empty = "No hosts. `vibelink host add NAME --ssh DESTINATION` adds one."
    return table(["name", "ssh", "version", "state"], rows, empty)


def _render_connected(host: dict[str, Any]) -> str:
    if host["connected"]:
        return f"{host['name']} is connected. It runs VibeLink {host['version']}."
    return str(host["error"])


@command(
    "host add",
    examples=["host add devbox --ssh me@devbox.example.com", "host add gpu --ssh gpu -- -p 2222"],
    render=_render_connected,
    timeout=CONNECT_SECONDS,
)
async def add(
    call: Call,
    targets: Targets,
    hosts: Hosts,
    logins: Logins,
    name: Annotated[str, Positional("What to call it here")],
    ssh: Annotated[str, Flag("Its destination, as you would give it to ssh")],
    ssh_options: Annotated[list[str], Trailing("More options for ssh")],
    program: Annotated[str | None, Flag("Where `vibelink` is there, if it is not found")] = None,
) -> Json:
    """Add a machine that has VibeLink, and start its server.

    If ssh has to ask for a passphrase, a second factor or a new host key, it does so in a new tab.
    """
    options = [
        str(call.path(word)) if before in _FILE_OPTIONS and word != "none" else word
        for before, word in pairwise(["", *ssh_options])
    ]
    added = hosts.propose(HostAddress(name, ssh, program, tuple(options)))
    try:
        login = await _connect(targets, logins, added.host)
        await hosts.keep(added)
    except BaseException:
        await asyncio.shield(hosts.remove(name))
        raise
    return _host_json(added.host, login)


@command(
    "host connect",
    examples=["host connect devbox"],
    render=_render_connected,
    timeout=CONNECT_SECONDS,
)
async def connect(targets: Targets, hosts: Hosts, logins: Logins, name: _Name) -> Json:
    """Connect now, let ssh ask what it must, and start the host's server if none runs."""
    host = hosts[name].host
    return _host_json(host, await _connect(targets, logins, host))


@command("host list", examples=["host list"], render=_render_list)
async def list_hosts(hosts: Hosts) -> Json:
    """List the hosts, and why any is offline."""
    return [_host_json(followed.host) for followed in hosts]


@command("host remove", examples=["host remove devbox"], render=silent)
async def remove(hosts: Hosts, name: _Name) -> Json:
    """Forget a host. Its server and its panes go on."""
    removed = hosts[name]
    if unsent := [reply.id for reply in removed.store.record.replies if not reply.prompt_id]:
        raise Conflict(
            f"{name} has not had all your replies. Cancel them first: "
            f"`vibelink queue cancel {unsent[0]}`."
        )
    await hosts.remove(name)
    return _host_json(removed.host)


@command("host open", examples=["host open devbox --pane web"], render=silent, timeout=30)
async def open_pane(
    hosts: Hosts,
    panes: Panes,
    name: _Name,
    pane: Annotated[
        str | None, Flag("A pane's id or title there (default: its focused one)")
    ] = None,
) -> Json:
    """Show a pane of a host in a tab here."""
    followed = hosts[name]
    which = [f"--pane={pane}"] if pane else []
    there = await followed.host.ask(["terminal", "show", *which], HostPane)
    await followed.panes.catch_up()
    if (remote := followed.panes.get(qualified(name, there.id))) is None:
        raise NotFound(f"Pane {there.id} of {name} has just closed.")
    window = hosts.window_on(remote)
    panes.focus(window)
    return pane_json(window)


@command(
    "host run",
    examples=["host run devbox -- task list"],
    render=lambda result: Verbatim(result["output"]),
    timeout=None,
)
async def run(
    hosts: Hosts, name: _Name, command: Annotated[list[str], Trailing("A `vibelink` command")]
) -> Json:
    """Run a command on a host. This is what `--host` does from a key or the palette."""
    pieces: list[str] = []

    async def keep(text: str) -> None:
        pieces.append(text)
        if sum(map(len, pieces)) > MAX_SHOWN_CHARACTERS:
            raise InvalidArguments(f"That prints too much. Run it in a shell, with --host {name}.")

    status, complaint = await forward(hosts[name].host, command or ["status"], b"", keep)
    if status:
        raise VibeLinkError(f"{name}: {complaint.removeprefix('vibelink: ').strip()}")
    return {"output": "".join(pieces)}


async def _connect(targets: Targets, logins: Logins, host: Host) -> Pane | None:
    """Returns the pane in which ssh still asks, if it does."""
    with suppress(NeedsLogin):
        await host.connect(start_server=True)
        return None
    async with targets.workspace_for_new_pane(None, None) as workspace:
        return await logins.ask(host, workspace)
