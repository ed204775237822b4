"""`host`: other machines, whose agents join this inbox."""

import asyncio
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any

from vibelink_tui.base.host_ids import own_id
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import Verbatim, silent, table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, Trailing, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import pane_json
from vibelink_tui.hosts.address import HostAddress
from vibelink_tui.hosts.forwarding import output_of
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.login import Logins
from vibelink_tui.hosts.results import HostPane
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.hosts.ssh import NeedsLogin
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.wire.errors import Conflict

_Name = Annotated[str, Positional("The host's name")]
_FILE_OPTIONS = ("-F", "-i")
CONNECT_SECONDS = 120.0


def _host_json(host: Host, login: Pane | None = None) -> dict[str, object]:
    return {
        "name": host.name,
        "destination": host.address.destination,
        "connected": host.connected,
        "version": host.version,
        "error": host.error,
        "missing": host.missing,
        "loginPaneId": login.id if login else None,
    }


def _condition(host: dict[str, Any]) -> str:
    if not host["connected"]:
        return f"offline: {host['error']}"
    return f"connected{_lacks(host)}"


def _lacks(host: dict[str, Any]) -> str:
    return f", without {', '.join(host['missing'])}" if host["missing"] else ""


def _render_list(hosts: list[dict[str, Any]]) -> str:
    rows = [[h["name"], h["destination"], h["version"], _condition(h)] for h in hosts]
    empty = "No hosts. `vibelink host add NAME --ssh DESTINATION` adds one."
    return table(["name", "ssh", "version", "state"], rows, empty)


def _render_connected(host: dict[str, Any]) -> str:
    if host["connected"]:
        return f"{host['name']} is connected. It runs VibeLink {host['version']}{_lacks(host)}."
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
    remote = next((each for each in followed.panes if own_id(each.id) == pane), None)
    if remote is None:
        words = ["terminal", "show", *[f"--pane={pane}"] * bool(pane)]
        remote = await followed.panes.adopt(await followed.host.ask(words, HostPane))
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
    return {"output": await output_of(hosts[name].host, command or ["status"])}


async def _connect(targets: Targets, logins: Logins, host: Host) -> Pane | None:
    """Returns the pane in which ssh still asks, if it does."""
    with suppress(NeedsLogin):
        await host.connect(start_server=True)
        return None
    async with targets.workspace_for_new_pane(None, None) as workspace:
        return await logins.ask(host, workspace)
