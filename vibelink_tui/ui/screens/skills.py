"""Skills: read one, install it for every project or for this one, or delete it."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.base.text import printable
from vibelink_tui.skills import CopyState, Entry, Library, Scope, SkillCopy, SkillOutcome
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.dialogs import Confirm, TextQuestion
from vibelink_tui.ui.widgets.list_detail import ListDetailScreen
from vibelink_tui.ui.widgets.row_list import ListRow
from vibelink_tui.wire.errors import VibeLinkError

_STATE_STYLES = {CopyState.CURRENT: theme.GOOD, CopyState.LINKED: theme.PLAIN}


class SkillsScreen(ListDetailScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "apply('global')"),
        Binding("w", "apply('workspace')"),
        Binding("x", "delete"),
        Binding("a", "add"),
    ]

    def __init__(self, adapters: Adapters, env: Mapping[str, str]) -> None:
        home = env.get("HOME", "/")
        super().__init__("Skills", "Instructions that agents load when a task needs them.", home)
        self._adapters, self._env = adapters, env
        self._project = Path(self.view.workspace.folder if self.view.workspace else home)
        self._folder: str | None = None  # a skill that the user has named, perhaps not installed
        self._entries: dict[str, Entry] = {}  # by id, the named one first
        self._message = Text()

    async def on_mount(self) -> None:
        await self._reload()

    async def describe(self, value: str) -> None:
        entry, message, self._message = self._entries[value], self._message, Text()
        copies = [self._line_of(c) for c in entry.copies if c.state is not CopyState.MISSING]
        text = [entry.skill.description, entry.skill.body] if entry.skill else []
        hints = [("g", "install"), ("w", "only here"), *[("x", "delete")] * bool(entry.scopes)]
        self.show_detail(
            [message, Text("\n").join(copies), *(Text(printable(part)) for part in text)],
            [*hints, ("a", "add")],
        )

    async def action_apply(self, scope: str) -> None:
        if chosen := self.listed.selected:
            source = (
                self._folder if self._folder and chosen == next(iter(self._entries)) else chosen
            )

            def apply(library: Library) -> SkillOutcome:
                # Found again, since a copy may have been edited while this screen was open.
                found = library.find(source, self._project, Scope(scope))
                return library.apply(found, Scope(scope))

            await self._change(apply, "Installed. An agent that is running may need a restart.")

    def action_delete(self) -> None:
        if not (entry := self._entries.get(self.listed.selected or "")) or not entry.scopes:
            return

        scope = entry.scopes[-1]  # the nearer one first

        async def delete(confirmed: bool | None) -> None:
            if confirmed:
                await self._change(lambda library: library.delete(entry.id, scope), "Deleted.")

        paths = "\n".join(self.tidy(copy.path) for copy in entry.installed(scope))
        self.app.push_screen(Confirm(f"Delete the {scope} skill?", paths, "delete"), delete)

    def action_add(self) -> None:
        async def add(folder: str | None) -> None:
            if folder:
                self._folder = folder.strip()
                await self._reload(from_top=True)

        self.app.push_screen(TextQuestion("Folder with a SKILL.md"), add)

    async def _change(self, change: Callable[[Library], SkillOutcome], done: str) -> None:
        try:
            outcome = await asyncio.to_thread(lambda: change(self._library()))
            said = done if outcome.changed else "It is up to date."
            self._message = Text(self.tidy(said), theme.GOOD)
        except VibeLinkError as error:
            self._message = Text(self.tidy(error), theme.BAD)
        await self._reload()

    async def _reload(self, *, from_top: bool = False) -> None:
        try:
            self._entries = {each.id: each for each in await asyncio.to_thread(self._read_entries)}
        except VibeLinkError as error:
            self._folder, self._message = None, Text(self.tidy(error), theme.BAD)
            self.show_detail([self._message], [])
        await self.show_rows([_row(entry) for entry in self._entries.values()], from_top=from_top)

    def _read_entries(self) -> list[Entry]:
        library = self._library()
        named = [library.find(self._folder, self._project)] if self._folder else []
        others = [entry for entry in library.entries() if all(entry.id != n.id for n in named)]
        return [*named, *others]

    def _library(self) -> Library:
        return Library(self._adapters, self._env, self._project)

    def _line_of(self, copy: SkillCopy) -> Text:
        state = (f"{copy.state:<8}", _STATE_STYLES.get(copy.state, theme.ATTENTION))
        return Text.assemble(state, self.tidy(copy.path))


def _row(entry: Entry) -> ListRow[str]:
    cells = [
        Text(entry.id),
        Text(f"✓ {entry.summary}", theme.GOOD) if entry.scopes else Text("○ not installed"),
        Text(entry.skill.description if entry.skill else "", theme.DIM),
    ]
    return ListRow(entry.id, cells)
