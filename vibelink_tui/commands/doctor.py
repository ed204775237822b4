"""`doctor`: what is well and what is not, each fault with its fix."""

import asyncio
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vibelink_tui import __version__
from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.base.findings import Finding
from vibelink_tui.base.notices import Problems
from vibelink_tui.base.text import duration, iso_time, one_line
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.services import Absence, Uptime
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.commands.hooks import hook_findings
from vibelink_tui.commands.skill import skill_findings
from vibelink_tui.config.configuration import load_settings
from vibelink_tui.hooks.launcher import launcher_findings
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.variables import has_true_colour
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.terminal import is_compiled
from vibelink_tui.wire import login, spool
from vibelink_tui.wire.client import NoServer
from vibelink_tui.wire.errors import VibeLinkError

SHOWN_FAILURES = 5
RECENT_SECONDS = 24 * 3600


def _render(result: dict[str, Any]) -> str:
    width = max(len(finding["area"]) for finding in result["findings"])
    lines = []
    for finding in result["findings"]:
        glyph = "✓" if finding["ok"] else "✗"
        lines.append(f"{glyph} {finding['area']:<{width}}  {one_line(finding['text'])}")
        if finding["fix"]:
            lines.append(f"  {'':<{width}}  → {one_line(finding['fix'])}")
    return "\n".join(lines)


@command("doctor", needs_server=False, timeout=30, render=_render)
async def doctor(
    call: Call,
    absence: Absence | None,
    uptime: Uptime | None,
    holder: HolderLink | None,
    workspaces: Workspaces | None,
    environment: Environment | None,
    browser: BrowserService | None,
    hosts: Hosts | None,
    problems: Problems | None,
) -> Json:
    """Check the server, the terminal, the hooks and the browser bridge."""
    pane_ids = [pane_id for each in workspaces or () for pane_id in each.pane_ids]
    # Inside a pane the caller's variables are ours, and say nothing of the user's terminal.
    inside = call.env.get("VIBELINK_PANE_ID") in pane_ids
    findings = [
        *([_no_server(absence.error)] if absence else []),
        *(_server(call, uptime, len(pane_ids)) if uptime else []),
        *([_logout(holder.pid or os.getpid())] if holder else []),
        *_lost_folders(workspaces or ()),
        *_terminal(environment.latest if environment and inside else call.env),
        *await asyncio.to_thread(_on_disk, call),
        *(browser.findings() if browser else []),
        *(_host(followed.host) for followed in hosts or ()),
        *_failures(call, list(problems or ())),
    ]
    return {"ok": all(each.ok for each in findings), "findings": list(map(asdict, findings))}


def _no_server(reason: VibeLinkError) -> Finding:
    if isinstance(reason, NoServer):
        return Finding("server", False, "It is not running.", "Run `vibelink`.")
    return Finding("server", False, str(reason), "Run `vibelink server restart`.")


def _server(call: Call, uptime: Uptime, pane_count: int) -> Iterator[Finding]:
    age = duration(time.time() - uptime.started_at)
    yield Finding("server", True, f"VibeLink {__version__}, up {age}, {pane_count} panes.")
    slower = "It is not compiled, and so slower. Compiling needs a C compiler at install."
    yield Finding("emulator", True, "It is compiled." if is_compiled() else slower)
    if call.request.version != __version__:
        text = f"The server is {__version__}, and this command is {call.request.version}."
        yield Finding("server", False, text, "Run `vibelink server restart`.")


def _logout(holder_pid: int) -> Finding:
    again = "then `vibelink server stop` and `vibelink`"
    if login.ends_at_logout(holder_pid):
        text = "systemd will end your agents when you log out."
        return Finding("logout", False, text, f"Run `loginctl enable-linger`, {again}.")
    on_macos = f"If panes lose the network or the keychain after one, log in, {again}."
    return Finding(
        "logout", True, "Agents outlive a logout.", on_macos * (sys.platform == "darwin")
    )


def _host(host: Host) -> Finding:
    if host.connected:
        return Finding("host", True, f"{host.name} is connected, with VibeLink {host.version}.")
    fix = f"`vibelink host connect {host.name}` tries again at once."
    return Finding("host", False, f"{host.name} is offline. {host.error}", fix)


def _lost_folders(workspaces: Iterable[Workspace]) -> Iterator[Finding]:
    for workspace in workspaces:
        if not Path(workspace.folder).is_dir():
            text = f"The folder of {workspace.name}, {workspace.folder}, is gone."
            fix = f"Put it back, or run `vibelink workspace delete {workspace.id}`."
            yield Finding("workspace", False, text, fix)


def _terminal(env: Mapping[str, str]) -> list[Finding]:
    term = env.get("TERM", "")
    if term in ("", "dumb"):
        return [Finding("terminal", False, "TERM is not set.", "Set TERM=xterm-256color.")]
    truecolor = has_true_colour(env)
    fix = "" if truecolor else "If it has 24-bit colour, set COLORTERM=truecolor."
    found = [Finding("terminal", True, f"TERM={term}{', 24-bit colour' * truecolor}.", fix)]
    locale = env.get("LC_ALL") or env.get("LC_CTYPE") or env.get("LANG") or ""
    if "utf8" not in locale.lower().replace("-", ""):
        text = "The locale is not UTF-8, so programs in panes may garble text."
        found.append(Finding("terminal", False, text, "Set LANG to a UTF-8 locale."))
    if "TMUX" in env:
        fix = 'Press ctrl+b twice, or set prefix = "ctrl+a" in config.toml.'
        found.append(Finding("terminal", True, "It runs inside tmux, which sees keys first.", fix))
    return found


def _on_disk(call: Call) -> list[Finding]:
    try:
        load_settings(call.paths.config, parse_binding)
        state = "is fine" if Path(call.paths.config).exists() else "is absent; the defaults apply"
        config = Finding("config", True, f"{call.paths.config} {state}.")
    except VibeLinkError as error:
        config = Finding("config", False, str(error), "Mend it. The last good settings stay.")
    adapters = [
        Finding("adapter", False, problem, "Mend it. It is read again when you save it.")
        for problem in Adapters.load(Path(call.paths.config_dir)).problems
    ]
    return [
        config,
        *adapters,
        *launcher_findings(call.paths),
        *hook_findings(call),
        *skill_findings(call),
    ]


def _failures(call: Call, problems: list[tuple[float, str]]) -> list[Finding]:
    found = []
    if waiting := len(spool.waiting(call.paths.spool)):
        text = f"{waiting} reports are spooled and not yet filed."
        found.append(Finding("spool", False, text, "A running server files them by itself."))
    since = iso_time(time.time() - RECENT_SECONDS)
    try:
        logged = Path(call.paths.hook_log).read_text(errors="replace").splitlines()
    except OSError:
        logged = []
    for line in [line for line in logged if line > since][-SHOWN_FAILURES:]:
        if spool.NOTICE in line:
            found.append(Finding("failure", not waiting, line))
        else:
            fix = f"Check the hook's flags. {call.paths.hook_log} has more."
            found.append(Finding("failure", False, line, fix))
    for at, text in problems[-SHOWN_FAILURES:]:
        found.append(Finding("failure", False, f"{iso_time(at)} {text}"))
    return found or [Finding("failure", True, "None lately.")]
