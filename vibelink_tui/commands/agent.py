"""`agent list` and `agent explain`: who is running, and why VibeLink thinks what it thinks."""

import time
from typing import Any

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.evidence import Evidence
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.text import duration, iso_time
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import fields, table
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag, WorkspaceFlag, pane_json
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.ptys.processes import unix_time

_CLOCK = slice(len("2026-01-01T"), -1)


def _render_list(agents: list[dict[str, Any]]) -> str:
    rows = [
        [a["id"], a["agent"], _condition(a), duration(a["secondsInState"]), _subject(a)]
        for a in agents
    ]
    empty = "No agent is running. `vibelink agent start NAME` starts one."
    return table(["pane", "agent", "state", "for", "about"], rows, empty)


def _condition(agent: dict[str, Any]) -> str:
    return "starting" if agent["state"] == "idle" and agent["starting"] else str(agent["label"])


def _subject(agent: dict[str, Any]) -> object:
    return agent["detail"] or agent["firstPrompt"] or None


def _render_adapters(adapters: list[dict[str, Any]]) -> str:
    rows = [[a["id"], a["name"], a["executable"] or "not found"] for a in adapters]
    return table(["agent", "name", "executable"], rows)


def _render_explanation(result: dict[str, Any]) -> str:
    rows = [[e["at"][_CLOCK], e["source"], e["saw"], e["effect"]] for e in result["evidence"]]
    evidence = table(["time (utc)", "source", "saw", "effect"], rows, "No evidence yet.")
    if result["agent"] is None:
        return f"No agent runs in pane {result['id']}.\n\n{evidence}"
    reason = result["reason"]
    summary = {
        "agent": result["agent"],
        "state": f"{_condition(result)} for {duration(result['secondsInState'])}",
        "because": f"{reason['source']}: {reason['saw']}",
        "asks": result["detail"],
        "hooks": "reporting" if result["hooksSeen"] else "none heard from; see `hooks status`",
        "conversation": result["conversation"],
    }
    return f"{fields({name: text for name, text in summary.items() if text})}\n\n{evidence}"


@command("agent list", examples=["agent list", "agent list --workspace api"], render=_render_list)
async def list_agents(targets: Targets, panes: Panes, workspace: WorkspaceFlag = None) -> Json:
    """List the panes that run an agent, in every workspace."""
    only = targets.workspace(workspace).id if workspace else None
    near = (pane for pane in panes if only in (None, pane.workspace_id))
    return [_agent_json(pane) for pane in near if pane.status]


@command("agent kinds", examples=["agent kinds"], render=_render_adapters)
async def kinds(call: Call, adapters: Adapters) -> Json:
    """List the agents that have an adapter, and where each is installed."""
    return [
        {
            "id": adapter.id,
            "name": adapter.name,
            "executable": adapter.find_executable(call.env),
            "adapter": str(adapter.folder),
        }
        for adapter in adapters
    ]


@command("agent explain", examples=["agent explain --pane claude"], render=_render_explanation)
async def explain(targets: Targets, agents: Agents, pane: PaneFlag = None) -> Json:
    """Show the evidence behind a pane's state, oldest first."""
    target = targets.pane(pane, or_focused=True)
    tracker = agents.tracker(target)
    return _agent_json(target) | {
        "hooksSeen": bool(tracker and tracker.occupant and tracker.occupant.hooked),
        "reason": _evidence_json(tracker.machine.reason) if tracker else None,
        "evidence": [_evidence_json(e) for e in tracker.machine.evidence] if tracker else [],
    }


def _agent_json(pane: Pane) -> dict[str, object]:
    status = pane.status
    limit = status.limit if status else None
    return pane_json(pane) | {
        "paneId": pane.id,
        "secondsInState": status and round(max(0.0, time.time() - status.since), 1),
        "detail": status and status.detail,
        "label": status and status.label,
        "failed": status is not None and status.failed,
        "limited": limit is not None,
        "limitedUntil": limit and limit.until and iso_time(limit.until),
        "ready": status is not None and status.ready,
        "starting": status is not None and status.starting,
        "conversation": status and status.conversation,
        "firstPrompt": status and status.first_prompt,
        "resume": status and status.resume,
    }


def _evidence_json(evidence: Evidence) -> dict[str, object]:
    return {
        "at": iso_time(unix_time(evidence.time)),
        "source": evidence.source.value,
        "saw": evidence.saw,
        "effect": evidence.effect,
    }
