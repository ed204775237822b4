"""The switcher of workspaces and their tasks. Typing a path opens that folder."""

import os
import shlex

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Picker, choice
from vibelink_tui.ui.widgets.row_list import ListRow
from vibelink_tui.ui.widgets.summary import Summaries, Summary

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
        super().__init__("Workspaces", choices)

    def matching(self, query: str) -> list[ListRow[str]]:
        found = super().matching(query)
        folder = self._home + query[1:] if query.startswith("~") else query
        if os.path.isabs(folder) and os.path.isdir(folder):
            line = shlex.join(["workspace", "open", "--folder", folder])
            found.insert(0, choice(line, query, "open this folder"))
        return found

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
    place = (one_line(f"  {task.topic} in {workspace.name}"), theme.DIM)
    detail = Text.assemble((f"{mark.glyph} {task.state}", mark.style), place)
    return choice(f"terminal focus --pane {task.pane_id}", task.name, detail)
