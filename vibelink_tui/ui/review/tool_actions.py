"""Out to the user's tools: the editor, a shell, and any command, for the selected entry."""

import os
from typing import cast

from vibelink_tui.base.background import spawn
from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.invocation import Invocation, bind
from vibelink_tui.commands.engine.parsing import parse, parse_binding, split_words
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ui.review.bookmark import bookmark_of
from vibelink_tui.ui.review.keys import action_of
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.errors import NotFound, VibeLinkError

SHOWN_CHARACTERS = 400

# The pane's shell finds the editor, which may have flags. The file and line stay variables.
_EDIT = """editor=${VISUAL:-${EDITOR:-vi}}
case ${editor%% *} in
*code|*codium|*cursor) set -- --goto "$VIBELINK_FILE:$VIBELINK_LINE" ;;
*hx|*helix|*subl|*zed) set -- "$VIBELINK_FILE:$VIBELINK_LINE" ;;
*) set -- "+$VIBELINK_LINE" "$VIBELINK_FILE" ;;
esac
eval "exec $editor"' "$@"'
"""


class ToolActions:
    def __init__(
        self, session: ReviewSession, panes: Panes, workspaces: Workspaces, dispatcher: Dispatcher
    ) -> None:
        self._session = session
        self._panes = panes
        self._workspaces = workspaces
        self._dispatcher = dispatcher

    async def run(self, line: str) -> None:
        """A word that is only a variable, such as `$VIBELINK_FILE`, stands for its value."""
        variables = await self._variables()
        if action_of(line) == "shell":
            script = parse_binding(line).arguments.get("script")
            self._open(("/bin/sh", "-c", script) if script else None, variables)
            return
        words = [variables.get(w[1:], w) if w[:1] == "$" else w for w in split_words(line)]
        self.start(parse(CommandLine(words)))

    async def edit(self) -> None:
        variables = await self._variables()
        if not (path := variables["VIBELINK_FILE"]):
            self._session.message = "The editor opens a file of a diff."
        elif not os.path.lexists(path):
            self._session.message = "That file is not there now."
        else:
            self._open(("/bin/sh", "-c", _EDIT), variables, os.path.basename(path))

    async def open_screenshots(self) -> None:
        if (entry := self._session.entry) and entry.item:
            self.start(bind("browser record", item=entry.item.id, open=True))

    def _open(
        self, argv: tuple[str, ...] | None, variables: dict[str, str], title: str = ""
    ) -> None:
        """In a tab of its own."""
        session, folder = self._session, variables["VIBELINK_FOLDER"]
        workspace = self._workspaces.get(session.entry.workspace_id) if session.entry else None
        if not (workspace := workspace or session.view.workspace):
            raise NotFound("There is no workspace to open a tab in.")
        folder = folder or workspace.folder
        launch = Launch(
            argv or self._panes.shell(folder).argv, folder, variables, one_line(title) or None
        )
        pane = self._panes.open(launch, workspace)
        if session.reader:
            session.view.open_screen.return_to = bookmark_of(session)
        session.host.leave(for_pane=pane)

    async def _variables(self) -> dict[str, str]:
        opened, path, line, folder = self._session.opened, "", "", ""
        item = opened.entry.item if opened else None
        if opened:
            await opened.ready()
            pane, comparison = self._panes.get(opened.entry.pane_id), None
            folder = (item.cwd if item else None) or (pane.cwd if pane else "")
            if (reader := opened.reader) and await reader.ready() and opened.diff:
                comparison = opened.diff.comparison
            if comparison and reader and reader.file:
                folder, line = str(comparison.root), str(reader.line_number)
                path = os.path.join(folder, os.fsdecode(reader.file.diff.name))
        return {
            "VIBELINK_ITEM_ID": item.id if item else "",
            "VIBELINK_FOLDER": folder,
            "VIBELINK_FILE": path,
            "VIBELINK_LINE": line,
        }

    def start(self, invocation: Invocation) -> None:
        """As if it were typed in the entry's pane. It may take long, so no key waits for it."""
        view, entry = self._session.view, self._session.entry
        pane = self._panes.get(entry.pane_id) if entry else view.pane
        workspace = self._workspaces.get(entry.workspace_id) if entry else view.workspace

        async def run() -> None:
            try:
                result = await self._dispatcher.run(
                    invocation, cast(View, view), pane=pane, workspace=workspace
                )
            except VibeLinkError as error:
                view.tell(str(error), "warning")
            else:
                if output := invocation.command.as_text(result).strip():
                    view.tell(output[:SHOWN_CHARACTERS])

        spawn(run())
