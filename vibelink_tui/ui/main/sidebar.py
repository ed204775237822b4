"""Every workspace with its branch and agents, the most urgent first, and then every host."""

import textwrap

from rich.text import Text

from vibelink_tui.base.host_ids import host_of, own_id
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.workspaces import Viewpoint, Workspace, Workspaces
from vibelink_tui.ui.main.clicks import runs
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.summary import NO_MARK_URGENCY, HostSummary, Summaries, Summary

WIDTH = 30
REASON_ROWS = 3
OPENS_AT = 140  # columns; on a narrower terminal it opens only when asked


class Sidebar:
    def __init__(self, workspaces: Workspaces, viewpoint: Viewpoint, summaries: Summaries) -> None:
        self._workspaces = workspaces
        self._viewpoint = viewpoint
        self._summaries = summaries

    def draw(self, width: int, height: int) -> list[Text]:
        inner = width - 1
        groups = [
            (workspace, self._summaries.agents_of(workspace)) for workspace in self._workspaces
        ]
        groups.sort(key=lambda group: group[1][0].urgency if group[1] else NO_MARK_URGENCY)
        hosts = self._summaries.of_hosts()
        sizes = [len(agents) for _, agents in groups] + [len(host.agents) for host in hosts]
        most = max(sizes, default=0)
        # Where all does not fit, topics go first. Then each workspace keeps only its urgent agents.
        for limit, topics in [(most, True), *((fewer, False) for fewer in range(most, -1, -1))]:
            if limit and sum(1 + min(size, limit) for size in sizes) > height:
                continue  # without the cost of drawing it
            lines = [line for group in groups for line in self._group(*group, limit, inner, topics)]
            lines += [line for host in hosts for line in self._host(host, limit, inner, topics)]
            if len(lines) <= height:
                break
        lines += [Text() for _ in range(height - len(lines))]
        for line in lines:
            line.truncate(inner, overflow="ellipsis", pad=True)
        return [Text.assemble(line, ("│", theme.DIM)) for line in lines]

    def _group(
        self,
        workspace: Workspace,
        agents: list[Summary],
        limit: int,
        width: int,
        topics: bool,
    ) -> list[Text]:
        current = workspace is self._viewpoint.workspace
        title = Text.assemble(("▌" if current else " ", theme.ACCENT))
        if not limit and agents and agents[0].mark:
            title.append(f"{agents[0].mark.glyph} ", agents[0].mark.style)
        title.append(one_line(workspace.name), theme.BOLD).append(" ")
        title.append_text(self._summaries.place_of(workspace))
        title = runs(title, "workspace open", workspace=workspace.id)
        return [title, *self._agents(agents, limit, width, topics)]

    def _host(self, host: HostSummary, limit: int, width: int, topics: bool) -> list[Text]:
        if host.error:
            title = Text(f" {theme.OFFLINE.glyph} {host.name} {theme.OFFLINE.word}", theme.DIM)
            reason = textwrap.wrap(
                host.error, max(1, width - 4), max_lines=REASON_ROWS, placeholder="…"
            )
            lines = [title, *(Text(f"   {row}", theme.DIM) for row in reason)]
            lines = [runs(line, "host connect", name=host.name) for line in lines]
            return [*lines, Text()] if limit or topics else lines[:1]
        title = Text(" ")
        if not limit and host.agents and (mark := host.agents[0].mark):
            title.append(f"{mark.glyph} ", mark.style)
        title.append(host.name, theme.HOST + theme.BOLD).append(" host", theme.DIM)
        title = runs(title, "host open", name=host.name)
        return [title, *self._agents(host.agents, limit, width, topics)]

    def _agents(self, agents: list[Summary], limit: int, width: int, topics: bool) -> list[Text]:
        lines = []
        for agent in agents[:limit]:
            lines.append(self._agent(agent, width))
            if topics and agent.topic and not agent.named:
                lines.append(Text(f"     {agent.topic}", theme.DIM))
        if 0 < limit < len(agents):
            lines.append(Text(f"    and {len(agents) - limit} more", theme.DIM))
        return [*lines, Text()] if limit else lines

    def _agent(self, agent: Summary, width: int) -> Text:
        mark = agent.mark or theme.IDLE
        focused = agent.pane_id == self._viewpoint.pane_id
        state = Text.assemble(" ", (agent.state, mark.style), (f" {agent.age:>3} ", theme.DIM))
        name = Text(
            agent.topic if agent.named else agent.name, theme.BOLD if focused else theme.PLAIN
        )
        number = ""
        if (host := host_of(agent.pane_id)) is None:
            workspace, tab = self._workspaces.locate(agent.pane_id)
            number = str(workspace.tabs.index(tab) + 1)
        line = Text.assemble((f"{number:>2} ", theme.DIM), (mark.glyph, mark.style), " ", name)
        line.truncate(width - state.cell_len, overflow="ellipsis", pad=True)
        if host:
            return runs(line.append_text(state), "host open", name=host, pane=own_id(agent.pane_id))
        return runs(line.append_text(state), "terminal focus", pane=agent.pane_id)
