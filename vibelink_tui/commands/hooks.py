"""`hooks`: connect agents to VibeLink through their own configuration. No server is needed."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.base.findings import Finding
from vibelink_tui.base.text import duration, iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.hooks import (
    HookHistory,
    HookState,
    HookStatus,
    Installer,
    Plan,
    hook_status,
)
from vibelink_tui.wire.errors import NotFound, VibeLinkError

_Agents = Annotated[list[str], Positional("Which agents (default: those found on this machine)")]
_DryRun = Annotated[bool, Flag("Show the change as a diff, and make none")]

NO_AGENTS = "No agent was found on this machine. Name one, as in `vibelink hooks install claude`."
_DONE = {"create": "created", "edit": "edited", "delete": "deleted"}


def _render_results(results: list[dict[str, Any]]) -> str:
    return "\n".join(map(_render_result, results)) or NO_AGENTS


def _render_result(result: dict[str, Any]) -> str:
    changes = result["changes"]
    if not changes:
        lines = [f"{result['name']}: nothing to change."]
    elif result["dryRun"]:
        lines = [f"{result['name']}: this would change.", result["diff"]]
    else:
        lines = [f"{result['name']}: hooks {result['action']}ed."]
        lines += [f"  {_DONE[change['action']]} {change['path']}" for change in changes]
        lines += [f"  backup {path}" for path in result["backups"]]
    return "\n".join([*lines, f"  {result['note']}"] if result["note"] else lines)


def _render_statuses(statuses: list[dict[str, Any]]) -> str:
    rows = [
        [s["agent"], s["summary"], _last_event(s), next(iter(s["files"]), None)] for s in statuses
    ]
    overview = table(["agent", "hooks", "last event", "file"], rows, NO_AGENTS)
    fixes = "\n".join(f"{each['agent']}: {each['fix']}" for each in statuses if each["fix"])
    return f"{overview}\n\n{fixes}".rstrip()


def _last_event(status: dict[str, Any]) -> str:
    if not status["lastEventAt"]:
        return "none seen yet"
    moment = datetime.fromisoformat(status["lastEventAt"]).astimezone()
    return f"{moment:%Y-%m-%d %H:%M:%S} ({duration(time.time() - moment.timestamp())} ago)"


@command(
    "hooks install",
    local=True,
    examples=["hooks install", "hooks install claude codex --dry-run"],
    render=_render_results,
)
def install(call: Call, agents: _Agents, dry_run: _DryRun = False) -> Json:
    """Add VibeLink's hooks to each agent's configuration.

    Everything else in the file stays as it is, and a backup goes to VibeLink's data directory.
    """
    return _carry_out(call, agents, Installer.plan_install, dry_run=dry_run)


@command("hooks uninstall", local=True, examples=["hooks uninstall gemini"], render=_render_results)
def uninstall(call: Call, agents: _Agents, dry_run: _DryRun = False) -> Json:
    """Take VibeLink's hooks out again, and nothing else."""
    return _carry_out(call, agents, Installer.plan_uninstall, dry_run=dry_run)


@command("hooks status", local=True, examples=["hooks status codex"], render=_render_statuses)
def status(
    call: Call,
    agents: _Agents,
    dry_run: Annotated[bool, Flag("Accepted; this command changes nothing")] = False,
) -> Json:
    """Show whether each agent's hooks are installed, current, trusted and heard from."""
    return [_status_json(each) for each in _statuses(call, agents)]


def hook_findings(call: Call) -> list[Finding]:
    """For `doctor`: one for each agent on this machine. It reads files, so use a thread."""
    try:
        statuses = _statuses(call, ())
    except VibeLinkError as error:
        return [Finding("hooks", False, "Their status cannot be read", str(error))]
    findings = []
    for found in statuses:
        text = f"{found.adapter.name}: {found.summary}"
        if found.state is not HookState.NOT_INSTALLED:
            text += f"; last event: {_last_event(_status_json(found))}"
        findings.append(Finding("hooks", found.state is HookState.INSTALLED, text, found.fix))
    return findings or [Finding("hooks", True, "No agent was found on this machine")]


def _statuses(call: Call, names: Sequence[str]) -> list[HookStatus]:
    data_dir = Path(call.paths.data_dir)
    try:
        seen = HookHistory.load(data_dir).last_events
    except OSError as error:
        raise VibeLinkError(
            f"{error.filename} cannot be read ({error.strerror}). Fix that, or delete it."
        ) from None
    return [
        hook_status(each, call.env, data_dir, seen.get(each.id)) for each in _chosen(call, names)
    ]


def _status_json(found: HookStatus) -> dict[str, object]:
    return {
        "agent": found.adapter.id,
        "name": found.adapter.name,
        "status": found.state.value,
        "summary": found.summary,
        "installed": found.state not in (HookState.NOT_INSTALLED, HookState.BLOCKED),
        "files": [str(path) for path in found.files],
        "lastEventAt": iso_time(found.last_event_at) if found.last_event_at else None,
        "fix": found.fix or None,
    }


def _chosen(call: Call, names: Sequence[str]) -> list[Adapter]:
    adapters = Adapters.load(Path(call.paths.config_dir))
    known = {adapter.id: adapter for adapter in adapters if adapter.install}
    if not names:
        return [adapter for adapter in known.values() if adapter.is_on_this_machine(call.env)]
    if unknown := [name for name in names if name not in known]:
        problem = f"No hooks are known for {unknown[0]!r}. The agents are {', '.join(known)}."
        raise NotFound("\n".join([problem, *adapters.problems]))
    return [known[name] for name in dict.fromkeys(names)]


def _carry_out(
    call: Call, names: Sequence[str], make_plan: Callable[[Installer, Adapter], Plan], dry_run: bool
) -> list[dict[str, Any]]:
    """One agent's trouble does not hold up the others. It fails the command once they are done."""
    installer = Installer(Path(call.paths.data_dir), call.env)
    results, failures = [], []
    for adapter in _chosen(call, names):
        try:
            plan = make_plan(installer, adapter)
            results.append(_result_json(plan, None if dry_run else installer.apply(plan)))
        except VibeLinkError as error:
            failures.append(VibeLinkError.from_code(error.code, f"{adapter.name}: {error}"))
    if failures:
        message = "\n\n".join([*map(str, failures), *map(_render_result, results)])
        raise VibeLinkError.from_code(failures[0].code, message)
    return results


def _result_json(plan: Plan, backups: list[Path] | None) -> dict[str, Any]:
    """`backups` is None for a dry run."""
    return {
        "agent": plan.adapter.id,
        "name": plan.adapter.name,
        "action": "uninstall" if plan.removes else "install",
        "dryRun": backups is None,
        "changed": bool(plan.changes) and backups is not None,
        "changes": [{"path": str(each.path), "action": each.action} for each in plan.changes],
        "diff": plan.diff,
        "backups": [str(path) for path in backups or ()],
        "note": plan.note or None,
    }
