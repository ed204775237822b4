"""`terminal state` and `terminal complete`: the two reports that hooks send."""

from typing import Annotated, Literal

from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.service import Agents
from vibelink_tui.agents.tracker import MAX_AGENT_NAME_LENGTH
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.panes import Panes
from vibelink_tui.wire.errors import InvalidArguments, NotFound, StaleTarget

_Agent = Annotated[str, Flag("Any short name for the agent")]
_Workspace = Annotated[str | None, Flag("The workspace (default: $VIBELINK_SESSION_ID)")]
_Pane = Annotated[str | None, Flag("The pane (default: $VIBELINK_PANE_ID)")]
_Instance = Annotated[str | None, Flag("Its instance (default: $VIBELINK_PANE_INSTANCE_ID)")]
_Seq = Annotated[int, Flag("A rising number, which orders reports raised within 10 ms")]
# The client reads the payload, and sends it along with the request.
_HookStdin = Annotated[bool, Flag("Read the hook's payload from standard input")]


@command(
    "terminal state",
    examples=["terminal state --agent-id my-agent --state working"],
    render=silent,
)
async def state(
    call: Call,
    targets: Targets,
    panes: Panes,
    agents: Agents,
    agent_id: _Agent,
    state: Annotated[Literal["bind", "working", "waiting", "idle"], Flag("What the agent does")],
    workspace: _Workspace = None,
    pane: _Pane = None,
    pane_instance_id: _Instance = None,
    seq: _Seq = 0,
    hook_stdin: _HookStdin = False,
) -> Json:
    """Report an agent's state, from a hook.

    Without --json it prints nothing and exits 0 whatever happens; `doctor` shows failures.
    """
    return await _report(
        call,
        panes,
        agents,
        _instance(call, targets, panes, agents, workspace, pane, pane_instance_id),
        agent_id,
        state,
        seq,
    )


@command(
    "terminal complete",
    examples=["terminal complete --agent-id my-agent --hook-stdin < answer.md"],
    render=silent,
)
async def complete(
    call: Call,
    targets: Targets,
    panes: Panes,
    agents: Agents,
    agent_id: _Agent,
    workspace: _Workspace = None,
    pane: _Pane = None,
    pane_instance_id: _Instance = None,
    seq: _Seq = 0,
    hook_stdin: _HookStdin = False,
) -> Json:
    """Report the end of a turn, from a hook, and file its answer in Review.

    The payload is the answer itself, or JSON with vibelinkFinalResponse, transcript_path or
    session_id. Without --json it prints nothing and exits 0 whatever happens.
    """
    return await _report(
        call,
        panes,
        agents,
        _instance(call, targets, panes, agents, workspace, pane, pane_instance_id),
        agent_id,
        None,
        seq,
    )


async def _report(
    call: Call,
    panes: Panes,
    agents: Agents,
    instance: Instance,
    agent: str,
    state: str | None,
    seq: int,
) -> Json:
    if not (agent.strip() and agent.isprintable() and len(agent) <= MAX_AGENT_NAME_LENGTH):
        raise InvalidArguments(
            f"--agent-id must be a name of 1 to {MAX_AGENT_NAME_LENGTH} printable characters."
        )
    item_id = await agents.report(instance, agent, state, seq, call.request)
    pane = panes.get(instance.pane_id)
    status = pane.status if pane else None
    return {
        "paneId": instance.pane_id,
        "agent": status.agent if status else None,
        "state": status.state.value if status else None,
        "itemId": item_id,
    }


def _instance(
    call: Call,
    targets: Targets,
    panes: Panes,
    agents: Agents,
    workspace: str | None,
    pane: str | None,
    given: str | None,
) -> Instance:
    """The instance that all three ids name, provided that it was the pane's latest in time."""
    own_pane = call.env.get("VIBELINK_PANE_ID")
    if workspace is None and pane in (None, own_pane):
        workspace = call.env.get("VIBELINK_SESSION_ID") or None
    pane = own_pane if pane is None else pane
    given = call.env.get("VIBELINK_PANE_INSTANCE_ID") if given is None else given
    if not pane or given is None:
        raise InvalidArguments(
            "A report needs --pane and --pane-instance-id, or the variables that a pane has."
        )
    instance = agents.instances.get(given)
    pane_id = instance.pane_id if instance and instance.pane_id == pane else targets.pane(pane).id
    if instance is None or instance.pane_id != pane_id or not _is_current(call, panes, instance):
        raise StaleTarget(
            f"That is not the instance that pane {pane_id} runs now. Nothing changed."
        )
    if workspace is not None and not _names_workspace(targets, workspace, instance):
        raise StaleTarget(f"Pane {pane_id} is not in workspace {workspace!r}. Nothing changed.")
    return instance


def _is_current(call: Call, panes: Panes, instance: Instance) -> bool:
    if call.request.spooled or instance.ended_at is not None:
        # An agent's last answer may still be on its way when its pane closes.
        return instance.was_latest_at(call.request.raised_at)
    pane = panes.get(instance.pane_id)
    return pane is not None and pane.instance_id == instance.id


def _names_workspace(targets: Targets, selector: str, instance: Instance) -> bool:
    if selector == instance.workspace_id:  # it may have been deleted since
        return True
    try:
        return targets.workspace(selector).id == instance.workspace_id
    except NotFound:
        return False
