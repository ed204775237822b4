"""`terminal state` and `terminal complete`: the two reports that hooks send."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vibelink_tui.agents.instance_history import Instance
from vibelink_tui.agents.service import Agents
from vibelink_tui.agents.tracker import MAX_AGENT_NAME_LENGTH
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.services import PerCall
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

PARTING_SECONDS = 60.0  # how long an agent may go on reporting that its pane has closed


@dataclass(frozen=True)
class Reporter(PerCall):
    """Checks a report's ids, and hands it to the agents' service."""

    _call: Call
    _targets: Targets
    _panes: Panes
    _agents: Agents

    def instance(
        self, workspace: str | None, pane: str | None, given: str | None
    ) -> Instance | None:
        """The instance that all three ids name, provided that it was the pane's latest in time.

        None for a hook that the closing of its own pane set off, which is no failure.
        """
        env = self._call.env
        own_pane = env.get("VIBELINK_PANE_ID")
        if workspace is None and pane in (None, own_pane):
            workspace = env.get("VIBELINK_SESSION_ID") or None
        pane = own_pane if pane is None else pane
        given = env.get("VIBELINK_PANE_INSTANCE_ID") if given is None else given
        if not pane or given is None:
            raise InvalidArguments(
                "A report needs --pane and --pane-instance-id, or the variables that a pane has."
            )
        instance = self._agents.instances.get(given)
        pane_id = pane if instance and instance.pane_id == pane else self._targets.pane(pane).id
        if instance is None or instance.pane_id != pane_id or not self._is_current(instance):
            if instance and instance.pane_id == pane_id and self._is_parting(instance):
                return None
            raise StaleTarget(
                f"That is not the instance that pane {pane_id} runs now. Nothing changed."
            )
        if workspace is not None and not self._names_workspace(workspace, instance):
            raise StaleTarget(f"Pane {pane_id} is not in workspace {workspace!r}. Nothing changed.")
        return instance

    async def report(self, instance: Instance, agent: str, state: str | None, seq: int) -> Json:
        if not (agent.strip() and agent.isprintable() and len(agent) <= MAX_AGENT_NAME_LENGTH):
            raise InvalidArguments(
                f"--agent-id must be a name of 1 to {MAX_AGENT_NAME_LENGTH} printable characters."
            )
        item_id = await self._agents.report(instance, agent, state, seq, self._call.request)
        pane = self._panes.get(instance.pane_id)
        status = pane.status if pane else None
        return {
            "paneId": instance.pane_id,
            "agent": status.agent if status else None,
            "state": status.state.value if status else None,
            "itemId": item_id,
        }

    def _is_current(self, instance: Instance) -> bool:
        request = self._call.request
        if request.spooled or instance.ended_at is not None:
            # An agent's last answer may still be on its way when its pane closes.
            return instance.was_latest_at(request.raised_at)
        pane = self._panes.get(instance.pane_id)
        return pane is not None and pane.instance_id == instance.id

    def _is_parting(self, instance: Instance) -> bool:
        if self._call.json or instance.ended_at is None:
            return False
        return self._call.request.raised_at < instance.ended_at + PARTING_SECONDS

    def _names_workspace(self, selector: str, instance: Instance) -> bool:
        if selector == instance.workspace_id:  # it may have been deleted since
            return True
        try:
            return self._targets.workspace(selector).id == instance.workspace_id
        except NotFound:
            return False


@command(
    "terminal state",
    examples=["terminal state --agent-id my-agent --state working"],
    render=silent,
)
async def state(
    reporter: Reporter,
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
    instance = reporter.instance(workspace, pane, pane_instance_id)
    return await reporter.report(instance, agent_id, state, seq) if instance else None


@command(
    "terminal complete",
    examples=["terminal complete --agent-id my-agent --hook-stdin < answer.md"],
    render=silent,
)
async def complete(
    reporter: Reporter,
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
    instance = reporter.instance(workspace, pane, pane_instance_id)
    return await reporter.report(instance, agent_id, None, seq) if instance else None
