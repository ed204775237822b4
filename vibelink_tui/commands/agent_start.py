"""`agent start`: one or several agents, with a first prompt and a worktree if wanted."""

from typing import Annotated, Any

from vibelink_tui.agents.service import Agents
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, Trailing, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import FocusFlag, WorkspaceFlag, started_json
from vibelink_tui.commands.worktree import BaseFlag, TitleFlag, new_worktree_json
from vibelink_tui.starting.starter import StartedAgent, Starter, StartOrder
from vibelink_tui.wire.errors import InvalidArguments


def _render(result: dict[str, Any] | list[dict[str, Any]]) -> str:
    if isinstance(result, dict):
        return str(result["id"])
    rows = [[p["id"], p["name"], p["worktree"]["branch"], p["worktree"]["path"]] for p in result]
    return table(["pane", "agent", "branch", "folder"], rows)


@command(
    "agent start",
    examples=[
        "agent start claude --prompt 'Fix the login test' --worktree fix-login",
        "agent start claude codex --prompt 'Speed up the parser'",
        "agent start claude -- --model opus",
    ],
    render=_render,
    timeout=None,
)
async def start(
    call: Call,
    targets: Targets,
    starter: Starter,
    agents: Agents,
    name: Annotated[list[str], Positional("Agents or profiles; several get a worktree each")],
    args: Annotated[list[str], Trailing("More arguments for the agent")],
    prompt: Annotated[str | None, Flag("The first prompt", stdin=True)] = None,
    worktree: Annotated[str | None, Flag("Start in a new worktree, on this branch")] = None,
    base: BaseFlag = None,
    title: TitleFlag = None,
    cwd: Annotated[str | None, Flag("The folder to start in, or to make the worktree from")] = None,
    workspace: WorkspaceFlag = None,
    focus: FocusFlag = False,
) -> Json:
    """Start an agent in a new tab.

    One name gives the pane, and several give a list of panes. Several agents get the same prompt,
    each in a new worktree on the branch WORKTREE-NAME, so that Review can compare them.
    """
    if not name:
        raise InvalidArguments(f"Which agent? Choose from: {', '.join(starter.names)}.")
    if worktree is None and len(name) == 1 and (base or title):
        raise InvalidArguments("--base and --title describe a task. Add --worktree BRANCH.")
    async with targets.workspace_for_new_pane(workspace, cwd) as place:
        folder = str(call.path(cwd)) if cwd else place.folder
        if not cwd and (here := targets.calling_pane) and here.workspace_id == place.id:
            here.check_foreground()
            folder = here.cwd
        shown = targets.takes_focus(focus)
        order = StartOrder(
            name, place, folder, prompt, worktree, args, shown, call.caller_env, base, title
        )
        started = [await _agent_json(agents, each) for each in await starter.start(order)]
    return started[0] if len(started) == 1 else started


async def _agent_json(agents: Agents, started: StartedAgent) -> dict[str, object]:
    return {
        **await started_json(agents, started.pane),
        "name": started.choice.name,
        "firstPrompt": started.first_prompt,
        "worktree": new_worktree_json(started.worktree) if started.worktree else None,
    }
