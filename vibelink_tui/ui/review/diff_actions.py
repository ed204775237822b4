"""What the `inbox` commands for a diff do, taking edits back included."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.revert import NAMED_FILES, RevertClash, RevertResult, RevertScope
from vibelink_tui.diffs.revert_service import Reverts
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.hosts.turns import TurnsOfHost
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Item
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.wording import counted
from vibelink_tui.ui.review.entries import ItemTab
from vibelink_tui.ui.review.question import Action, Question
from vibelink_tui.ui.review.replies import Replies
from vibelink_tui.ui.review.session import ReviewSession


class DiffActions:
    def __init__(
        self, session: ReviewSession, inbox: Inbox, reverts: Reverts, hosts: Hosts, replies: Replies
    ) -> None:
        self._session = session
        self._inbox = inbox
        self._reverts = reverts
        self._hosts = hosts
        self._replies = replies

    def by_name(self) -> dict[str, Action]:
        in_a_diff: dict[str, Callable[[DiffReader], Awaitable[None]]] = {
            "next-hunk": lambda reader: reader.jump_to_hunk(1),
            "previous-hunk": lambda reader: reader.jump_to_hunk(-1),
            "files": self._files,
            "viewed": self._viewed,
            "select": self._select,
            "whole-file": DiffReader.toggle_whole_file,
            "side-by-side": self._side_by_side,
            "whitespace": self._whitespace,
        }
        actions = {name: partial(self._in_diff, work) for name, work in in_a_diff.items()}
        return {**actions, "revert": self._ask_what_to_revert, "reapply": self._reapply}

    async def _in_diff(self, work: Callable[[DiffReader], Awaitable[None]]) -> None:
        session = self._session
        if not (session.opened and (reader := session.opened.reader)):
            session.message = f"That key is for a diff, which {session.key_of('diff')} shows."
            return
        session.reading = True
        await session.opened.ready()
        if await reader.ready():
            await work(reader)

    async def _files(self, reader: DiffReader) -> None:
        reader.in_tree, reader.selecting_from = not reader.in_tree, None

    async def _select(self, reader: DiffReader) -> None:
        reader.in_tree = False
        reader.selecting_from = None if reader.selecting_from else reader.cursor

    async def _side_by_side(self, reader: DiffReader) -> None:
        reader.set_side_by_side(not reader.document.side_by_side)

    async def _whitespace(self, reader: DiffReader) -> None:
        await reader.toggle_whitespace()
        shown = "hidden" if reader.document.hide_whitespace else "shown"
        self._session.message = f"Whitespace changes are {shown}."

    async def _viewed(self, reader: DiffReader) -> None:
        """A file that has been viewed folds, and the next one that has not comes up."""
        file, diff, files = reader.file, reader.document.diff, reader.document.files
        if not (file and diff and diff.comparison):
            return
        root, viewed = diff.comparison.root, not file.viewed
        await self._inbox.store.set_viewed(root, file.diff.path, file.diff.version, viewed=viewed)
        file.viewed = viewed
        await reader.set_folded(viewed or bool(file.bulk))
        later = (n for n in range(reader.cursor.file, len(files)) if not files[n].viewed)
        if viewed and (index := next(later, None)) is not None:
            await reader.go_to_file(index)

    async def _ask_what_to_revert(self) -> None:
        session = self._session
        if not ((opened := session.opened) and (item := opened.entry.item)):
            session.message = "Only a turn that has ended can be taken back."
            return
        if opened.tab in (ItemTab.SINCE_DONE, ItemTab.TASK):
            session.message = f"Edits are taken back by turn, in {session.key_of('diff')}."
            return
        scopes = {"t": ("the turn", RevertScope())}
        await opened.ready()
        if (reader := opened.reader) and await reader.ready() and reader.file:
            path = reader.file.diff.path
            scopes = {"f": ("this file", RevertScope(path)), **scopes}
            if edits := reader.edits:
                what = "the selected changes" if reader.selecting_from else "this hunk"
                scopes = {"h": (what, RevertScope(path, edits)), **scopes}
        choices = {k: (what, partial(self._revert, item, s)) for k, (what, s) in scopes.items()}
        session.question = Question("Take back", choices)

    async def _revert(self, item: Item, scope: RevertScope) -> None:
        try:
            result = await self._reverts_of(item).revert(item.turn_id, scope)
        except RevertClash as clash:
            self._offer_the_rest(
                clash, partial(self._revert, item, replace(scope, skip_clashes=True))
            )
            return
        if (opened := self._session.opened) and opened.reader:
            opened.reader.selecting_from = None
        what = "your edits to"
        if edits := scope.edits:
            first, last = edits[0].new_start + 1, max(edits[-1].new_stop, edits[0].new_start + 1)
            what = f"your edit at what was line {first}{f'-{last}' * (last > first)} of"
        self._report(item, result, "Took back", f"I reverted {what}")

    async def _reapply(self, *, skip_clashes: bool = False) -> None:
        if not ((entry := self._session.entry) and (item := entry.item)):
            return
        if owner := self._hosts.acting_for(item.pane_id):
            reverted = await owner.turns.is_reverted(item.turn_id)
        else:
            reverted = self._reverts.is_reverted(item.turn_id)
        if not reverted:
            self._session.message = "Nothing of this turn has been taken back."
            return
        try:
            result = await self._reverts_of(item).reapply(item.turn_id, skip_clashes=skip_clashes)
        except RevertClash as clash:
            self._offer_the_rest(clash, partial(self._reapply, skip_clashes=True))
        else:
            self._report(item, result, "Put back", "I restored your edits to")

    def _reverts_of(self, item: Item) -> Reverts | TurnsOfHost:
        return owner.turns if (owner := self._hosts.acting_for(item.pane_id)) else self._reverts

    def _offer_the_rest(self, clash: RevertClash, without_clashes: Action) -> None:
        self._session.view.tell(clash.summary, "warning")
        if clash.clean:
            choice = (f"only the {counted(clash.clean, 'clean file')}", without_clashes)
            self._session.question = Question("Go on with", {"y": choice})

    def _report(self, item: Item, result: RevertResult, did: str, telling: str) -> None:
        session = self._session
        if left := [f"{path} ({why})" for path, why in result.left_alone.items()]:
            session.view.tell(f"Left alone: {_listed(left)}.", "warning")
        if not result.files:
            session.message = "No file had to change."
            return
        text = f"{telling} {_listed(result.files)}. Read the files again before you change them."
        tell = partial(self._replies.tell, item, text)
        choices = {"y": (f"tell {one_line(item.agent)}", tell)}
        session.question = Question(f"{did} {counted(len(result.files), 'file')}.", choices, "no")


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED_FILES:,} more" if len(names) > NAMED_FILES else ""
    return one_line(", ".join(names[:NAMED_FILES])) + more
