"""Every workspace with its branch and agents, the most urgent first."""

import os

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable
from vibelink_tui.ui.widgets.summary import NO_MARK_URGENCY, Summary, summarise_pane

WIDTH = 30
OPENS_AT = 140  # columns; on a narrower terminal it opens only when asked


def agents_of(runtime: Runtime, workspace: Workspace) -> list[Summary]:
    summaries = (summarise_pane(runtime, runtime.panes[pane_id]) for pane_id in workspace.pane_ids)
    return sorted((each for each in summaries if each.mark), key=lambda each: each.urgency)


def place_of(runtime: Runtime, workspace: Workspace) -> Text:
    if not os.path.isdir(workspace.folder):
        return Text("folder is gone", theme.BAD)
    return Text(one_line(runtime.branches.of(workspace.folder) or ""), theme.DIM)


def draw_sidebar(runtime: Runtime, width: int, height: int) -> list[Text]:
    inner = width - 1
    groups = [(workspace, agents_of(runtime, workspace)) for workspace in runtime.workspaces]
    groups.sort(key=lambda group: group[1][0].urgency if group[1] else NO_MARK_URGENCY)
    most = max((len(agents) for _, agents in groups), default=0)
    # Where all does not fit, topics go first. Then each workspace keeps only its urgent agents.
    for limit, topics in [(most, True), *((fewer, False) for fewer in range(most, -1, -1))]:
        lines = [line for group in groups for line in _group(runtime, *group, limit, inner, topics)]
        if len(lines) <= height:
            break
    lines += [Text() for _ in range(height - len(lines))]
    for line in lines:
        line.truncate(inner, overflow="ellipsis", pad=True)
    return [Text.assemble(line, ("│", theme.DIM)) for line in lines]


def _group(
    runtime: Runtime,
    workspace: Workspace,
    agents: list[Summary],
    limit: int,
    width: int,
    topics: bool,
) -> list[Text]:
    current = workspace is runtime.workspaces.current
    title = Text.assemble(("▌" if current else " ", theme.ACCENT))
    if not limit and agents and agents[0].mark:
        title.append(f"{agents[0].mark.glyph} ", agents[0].mark.style)
    title.append(one_line(workspace.name), theme.BOLD).append(" ")
    title.append_text(place_of(runtime, workspace))
    lines = [clickable(title, f"workspace open {workspace.id}")]
    for agent in agents[:limit]:
        lines.append(_agent(runtime, agent, width))
        if topics and agent.topic and not agent.named:
            lines.append(Text(f"     {agent.topic}", theme.DIM))
    if 0 < limit < len(agents):
        lines.append(Text(f"    and {len(agents) - limit} more", theme.DIM))
    return [*lines, Text()] if limit else lines


def _agent(runtime: Runtime, agent: Summary, width: int) -> Text:
    mark = agent.mark or theme.IDLE
    focused = agent.pane_id == runtime.workspaces.focused_pane_id
    state = Text.assemble(" ", (agent.state, mark.style), (f" {agent.age:>3} ", theme.DIM))
    name = Text(agent.topic if agent.named else agent.name, theme.BOLD if focused else theme.PLAIN)
    workspace, tab = runtime.workspaces.locate(agent.pane_id)
    number = (f"{workspace.tabs.index(tab) + 1:>2} ", theme.DIM)
    line = Text.assemble(number, (mark.glyph, mark.style), " ", name)
    line.truncate(width - state.cell_len, overflow="ellipsis", pad=True)
    return clickable(line.append_text(state), f"terminal focus --pane {agent.pane_id}")
