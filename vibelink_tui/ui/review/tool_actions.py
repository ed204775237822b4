"""Out to the user's tools: the editor, a shell, and any command, for the selected entry."""

import os
from functools import partial

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.parsing import parse_binding, split_words
from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.hosts.diffs import HostComparison
from vibelink_tui.hosts.items import own_item_id
from vibelink_tui.hosts.remote_panes import RemotePane
from vibelink_tui.hosts.service import FollowedHost, Hosts
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.ui.review.bookmark import bookmark_of
from vibelink_tui.ui.review.entries import QueueEntry
from vibelink_tui.ui.review.keys import action_of
from vibelink_tui.ui.review.question import Action
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.runner import RowRunner, perform
from vibelink_tui.wire.errors import NotFound

_HOSTS_SHELL = ("/bin/sh", "-c", 'exec "${SHELL:-/bin/sh}"')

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
    """Each acts on the entry's own machine."""

    def __init__(
        self,
        session: ReviewSession,
        panes: Panes,
        workspaces: Workspaces,
        hosts: Hosts,
        runner: RowRunner,
    ) -> None:
        self._session = session
        self._panes = panes
        self._workspaces = workspaces
        self._hosts = hosts
        self._runner = runner

    def by_name(self) -> dict[str, Action]:
        return {
            "edit": self._edit,
            "screenshots": self._open_screenshots,
            "reopen": self._reopen,
            "continue": partial(self.run, "agent continue"),
        }

    async def run(self, line: str) -> None:
        """A word that is only a variable, such as `$VIBELINK_FILE`, stands for its value."""
        if action_of(line) == "shell":
            script = parse_binding(line).arguments.get("script")
            await self._open(("/bin/sh", "-c", script) if script else None, await self._variables())
            return
        view, entry, words = self._session.view, self._session.entry, split_words(line)
        variables = await self._variables() if "$" in line else {}
        words = [variables.get(w[1:], w) if w[:1] == "$" else w for w in words]
        place = (entry.place, entry.workspace_id) if entry else (None, None)
        perform(view, self._runner.run(view, words, *place))

    @property
    def _owner(self) -> FollowedHost | None:
        return self._hosts.acting_for(entry.place) if (entry := self._session.entry) else None

    async def _edit(self) -> None:
        variables = await self._variables()
        if not (path := variables["VIBELINK_FILE"]):
            self._session.message = "The editor opens a file of a diff."
        elif not (self._owner or os.path.lexists(path)):
            self._session.message = "That file is not there now."
        else:
            await self._open(("/bin/sh", "-c", _EDIT), variables, os.path.basename(path))

    async def _open_screenshots(self) -> None:
        if owner := self._owner:
            self._session.message = f"Its screenshots stay on {owner.host.name}."
        elif (entry := self._session.entry) and entry.item:
            await self.run(f"browser record {entry.item.id} --open")

    async def _reopen(self) -> None:
        if (owner := self._owner) and (entry := self._session.entry) and entry.item:
            self._session.screen.leave(
                await owner.panes.adopt(await owner.turns.reopen(entry.item))
            )
        else:
            await self.run("review reopen $VIBELINK_ITEM_ID")

    async def _open(
        self, argv: tuple[str, ...] | None, variables: dict[str, str], title: str = ""
    ) -> None:
        """In a tab of its own."""
        session, folder, title = self._session, variables["VIBELINK_FOLDER"], one_line(title)
        workspace_id = session.entry.workspace_id if session.entry else ""
        pane: Pane
        if owner := self._owner:
            settings = (f"{name}={value}" for name, value in variables.items())
            argv = ("env", *settings, *(argv or _HOSTS_SHELL))
            pane = await owner.panes.open(workspace_id, folder, argv, title)
        elif workspace := self._workspaces.get(workspace_id) or session.view.workspace:
            folder = folder or workspace.folder
            launch = Launch(
                argv or self._panes.shell(folder).argv, folder, variables, title or None
            )
            pane = self._panes.open(launch, workspace)
        else:
            raise NotFound("There is no workspace to open a tab in.")
        if session.reader:
            session.view.open_screen.return_to = bookmark_of(session)
        session.screen.leave(for_pane=pane)

    async def _variables(self) -> dict[str, str]:
        opened, item_id, path, line, folder = self._session.opened, "", "", "", ""
        if opened:
            await opened.ready()
            if item := opened.entry.item:
                item_id = own_item_id(item.turn_id) if self._owner else item.id
            reader = opened.reader
            comparison = (
                opened.diff.comparison if reader and await reader.ready() and opened.diff else None
            )
            if comparison and reader and reader.file and (folder := _root_of(comparison)):
                line = str(reader.line_number)
                path = os.path.join(folder, os.fsdecode(reader.file.diff.name))
            folder = folder or await self._folder_of(opened.entry)
        return {
            "VIBELINK_ITEM_ID": item_id,
            "VIBELINK_FOLDER": folder,
            "VIBELINK_FILE": path,
            "VIBELINK_LINE": line,
        }

    async def _folder_of(self, entry: QueueEntry) -> str:
        item, pane = entry.item, self._panes.get(entry.pane_id)
        if (owner := self._owner) is None:
            return (item.cwd if item else None) or (pane.cwd if pane else "")
        if item and (folder := await owner.turns.folder_of(item)):
            return folder
        if entry.task:
            return owner.tasks.folder_of(entry.task)
        return pane.folder_there if isinstance(pane, RemotePane) else ""


def _root_of(comparison: Comparison) -> str:
    return comparison.root_there if isinstance(comparison, HostComparison) else str(comparison.root)
