"""The switcher of workspaces, their tasks and the hosts' panes. Typing a path opens that folder."""

import os
import shlex
from dataclasses import replace

from rich.text import Text

from vibelink_tui.base.host_ids import own_id
from vibelink_tui.base.text import one_line
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Picker, choice
from vibelink_tui.ui.widgets.row_list import ListRow
from vibelink_tui.ui.widgets.summary import HostSummary, Summaries, Summary

MAX_GLYPHS = 8


class Switcher(Picker[str]):
    """Its result is the command line that goes there."""

    placeholder = "a workspace, a task, or a /path or ~/path to open"

    def __init__(self, workspaces: Workspaces, summaries: Summaries, home: str) -> None:
        self._summaries, self._home = summaries, home
        # The current one comes last, so that Enter alone goes somewhere.
        ordered = sorted(workspaces, key=lambda each: each is self.view.workspace)
        choices = [
            choice(f"workspace open {each.id}", each.name, self._detail(each)) for each in ordered
        ]
        choices += [_task_row(task, each) for each in ordered for task in summaries.tasks_of(each)]
        choices += [row for host in summaries.of_hosts() for row in self._host_rows(host)]
        super().__init__("Workspaces", choices)

    def matching(self, query: str) -> list[ListRow[str]]:
        found = super().matching(query)
        folder = self._home + query[1:] if query.startswith("~") else query
        if os.path.isabs(folder) and os.path.isdir(folder):
            line = shlex.join(["workspace", "open", "--folder", folder])
            found.insert(0, choice(line, query, "open this folder"))
        return found

    def _host_rows(self, host: HostSummary) -> list[ListRow[str]]:
        if host.error:
            row = choice(f"host connect {host.name}", host.name, f"offline: {host.error}")
            return [replace(row, cells=[theme.faded(cell) for cell in row.cells])]
        rows = []
        for pane in (*host.agents, *host.others):
            state = (f"{pane.mark.glyph} {pane.state}  ", pane.mark.style) if pane.mark else ""
            topic = (one_line(pane.topic) + " in " * bool(pane.topic), theme.DIM)
            detail = Text.assemble(state, topic, (self._summaries.workspace_of(pane), theme.HOST))
            line = f"host open {host.name} --pane {own_id(pane.pane_id)}"
            rows.append(choice(line, f"{host.name}: {pane.name}", detail))
        return rows

    def _detail(self, workspace: Workspace) -> Text:
        agents = self._summaries.agents_of(workspace)[:MAX_GLYPHS]
        glyphs = Text.assemble(
            *((each.mark.glyph, each.mark.style) for each in agents if each.mark)
        )
        folder = workspace.folder
        if self._home and folder.startswith(self._home + os.sep):
            folder = "~" + folder.removeprefix(self._home)
        parts = (glyphs, self._summaries.place_of(workspace), Text(one_line(folder), theme.DIM))
        return Text("  ").join(part for part in parts if part)


def _task_row(task: Summary, workspace: Workspace) -> ListRow[str]:
    mark = task.mark or theme.IDLE
    place = ("  " + one_line(f"{task.topic} in {workspace.name}"), theme.DIM)
    detail = Text.assemble((f"{mark.glyph} {task.state}", mark.style), place)
    return choice(f"terminal focus --pane {task.pane_id}", task.name, detail)
