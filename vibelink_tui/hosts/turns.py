"""What a host's turn changed: its diff, and taking it back. The host does the work."""

import re

from vibelink_tui.base.host_ids import own_id
from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.revert import RevertClash, RevertResult, RevertScope
from vibelink_tui.hosts.diffs import MAX_NOTE, PatchTrees
from vibelink_tui.hosts.host import Feature, Host
from vibelink_tui.hosts.items import own_item_id
from vibelink_tui.hosts.results import HostDiff, HostItem, HostPane, HostRevert
from vibelink_tui.review.items import Item
from vibelink_tui.wire.errors import Conflict, VibeLinkError

_CLASH = re.compile(r"Later changes clash in (.+)\. Nothing was changed\.(?:.* the ([\d,]+) )?")


class TurnsOfHost:
    """A turn is named by its copy's `turn_id`."""

    def __init__(self, host: Host, trees: PatchTrees) -> None:
        self._host = host
        self._trees = trees

    async def diff(self, item: Item, since_done: bool) -> TurnDiff:
        return await self._diff(
            "review", "diff", own_item_id(item.turn_id), *["--since-done"] * since_done
        )

    async def so_far(self, pane_id: str) -> TurnDiff:
        return await self._diff("agent", "diff", "--pane", own_id(pane_id))

    async def reopen(self, item: Item) -> HostPane:
        words = ["review", "reopen", own_item_id(item.turn_id)]
        return await self._host.ask(words, HostPane, seconds=None)

    async def folder_of(self, item: Item) -> str:
        """It is not kept with the copy, where it could be taken for a folder of this machine."""
        found = await self._host.ask(
            ["review", "export", own_item_id(item.turn_id)], list[HostItem]
        )
        return next((each.cwd for each in found if each.cwd), "")

    async def is_reverted(self, turn_id: str | None) -> bool:
        self._host.require(Feature.REVERT)
        return (await self._host.ask(["review", "diff", own_item_id(turn_id)], HostDiff)).reverted

    async def revert(self, turn_id: str | None, scope: RevertScope) -> RevertResult:
        which = [f"--file={scope.path}"] if scope.path else []
        which += [f"--edit={edit.heading}" for edit in scope.edits]
        return await self._change(["revert", own_item_id(turn_id), *which], scope.skip_clashes)

    async def reapply(self, turn_id: str | None, *, skip_clashes: bool = False) -> RevertResult:
        return await self._change(["reapply", own_item_id(turn_id)], skip_clashes)

    async def _diff(self, *words: str) -> TurnDiff:
        try:
            return await self._trees.read(await self._host.ask(words, HostDiff))
        except VibeLinkError as error:
            return TurnDiff(unavailable=one_line(str(error), MAX_NOTE))

    async def _change(self, words: list[str], skip_clashes: bool) -> RevertResult:
        self._host.require(Feature.REVERT)
        try:
            done = await self._host.ask(
                ["review", *words, *["--skip-conflicts"] * skip_clashes], HostRevert, seconds=None
            )
        except Conflict as error:
            if clash := _CLASH.match(str(error)):
                raise RevertClash([clash[1]], int((clash[2] or "0").replace(",", ""))) from None
            raise
        files = tuple(one_line(path, MAX_NOTE) for path in done.files)
        left = {one_line(s.path, MAX_NOTE): one_line(s.reason, MAX_NOTE) for s in done.skipped}
        return RevertResult(files, left)
