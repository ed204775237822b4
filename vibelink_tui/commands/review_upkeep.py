"""`vibelink review`: taking a turn back, and deleting items."""

import re
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any

from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.diffs.file_text import Edit
from vibelink_tui.diffs.revert import RevertResult, RevertScope
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Status
from vibelink_tui.review.pruning import PruneRule
from vibelink_tui.wire.errors import InvalidArguments

_DAY, _MEGABYTE = 86_400, 1 << 20
_EDIT = re.compile(r"-(\d{1,9}),(\d{1,9}) \+(\d{1,9}),(\d{1,9})")

Id = Annotated[str, Positional("The item, as `review list` shows it")]
SkipConflicts = Annotated[bool, Flag("Leave the files that clash, and do the others")]


def _render_files(result: Mapping[str, Any]) -> str:
    left = (f"Left alone ({each['reason']}): {each['path']}" for each in result["skipped"])
    return "\n".join(map(one_line, [*(result["files"] or ["No file had to change."]), *left]))


def _render_deleted(result: Mapping[str, Any]) -> str:
    verb = "Would delete about" if result.get("dryRun") else "Deleted"
    return f"{verb} {result['deleted']:,} item{'' if result['deleted'] == 1 else 's'}."


@command(
    "review revert",
    examples=["review revert 12", "review revert 12 --file src/app.py --hunk 2"],
    render=_render_files,
    timeout=120,
)
async def revert(
    inbox: Inbox,
    diffs: Diffs,
    id: Id,
    edit: Annotated[list[str], Flag("Only this change of the file, as in `-41,1 +41,2`")],
    file: Annotated[str | None, Flag("Only this file, as the diff names it")] = None,
    hunk: Annotated[int | None, Flag("Only this hunk of the file, counted from 1")] = None,
    skip_conflicts: SkipConflicts = False,
) -> Json:
    """Take a turn's edits out of the files, keeping later ones.

    If a later edit clashes, nothing changes. Commits stay as they are.
    """
    if (hunk is not None or edit) and file is None:
        raise InvalidArguments(f"{'--edit' if edit else '--hunk'} needs --file.")
    item, path = await inbox.store.get(id), file and file.removeprefix("./")
    edits = _edits_in(edit)
    if path and hunk is not None:
        edits += await diffs.hunk(item.turn_id, path, hunk)
    if any(a.new_stop > b.new_start for a, b in pairwise(sorted(edits))):
        raise InvalidArguments("Two of those changes overlap.")
    return _as_json(
        await diffs.reverts.revert(item.turn_id, RevertScope(path, edits, skip_conflicts))
    )


@command("review reapply", examples=["review reapply 12"], render=_render_files, timeout=120)
async def reapply(
    inbox: Inbox, diffs: Diffs, id: Id, skip_conflicts: SkipConflicts = False
) -> Json:
    """Put back what was taken back of a turn."""
    item = await inbox.store.get(id)
    return _as_json(await diffs.reverts.reapply(item.turn_id, skip_clashes=skip_conflicts))


@command("review delete", examples=["review delete 12 13"], render=_render_deleted, timeout=None)
async def delete(
    inbox: Inbox, ids: Annotated[list[str], Positional("The items", name="id")]
) -> Json:
    """Delete items for good, with their drafts and snapshots."""
    if not ids:
        raise InvalidArguments("Name the items to delete. `vibelink review list` shows them.")
    known = {(await inbox.store.get(each)).id for each in ids}
    await inbox.delete(known)
    return {"deleted": len(known)}


@command(
    "review prune",
    examples=["review prune --older-than 90", "review prune --max-megabytes 200 --dry-run"],
    render=_render_deleted,
    timeout=None,
)
async def prune(
    inbox: Inbox,
    older_than: Annotated[float | None, Flag("Items of more than this many days ago")] = None,
    max_megabytes: Annotated[
        float | None, Flag("The oldest, until items and snapshots fit in this")
    ] = None,
    status: Annotated[Status | None, Flag("Only this status (default: read and done)")] = None,
    dry_run: Annotated[bool, Flag("Only count them")] = False,
) -> Json:
    """Delete old items for good, with their snapshots. One with a draft stays."""
    limits = [limit for limit in (older_than, max_megabytes) if limit is not None]
    if not limits or not all(0 <= limit < 1e9 for limit in limits):
        raise InvalidArguments("Give --older-than DAYS or --max-megabytes N, of 0 or more.")
    rule = PruneRule(
        None if older_than is None else time.time() - older_than * _DAY,
        None if max_megabytes is None else int(max_megabytes * _MEGABYTE),
        (status,) if status else PruneRule().statuses,
    )
    deleted = len(await inbox.prunable(rule)) if dry_run else await inbox.prune(rule)
    return {"deleted": deleted, "dryRun": dry_run, "bytes": await inbox.bytes_kept()}


def _edits_in(headings: Sequence[str]) -> tuple[Edit, ...]:
    """Each is written as `git diff --unified=0` heads it, with both counts."""
    edits = []
    for heading in headings:
        if (found := _EDIT.fullmatch(heading)) is None:
            raise InvalidArguments(f"--edit takes lines as in `-41,1 +41,2`, not {heading!r}.")
        edits.append(Edit.of_heading(*map(int, found.groups())))
    return tuple(edits)


def _as_json(result: RevertResult) -> Json:
    skipped = [{"path": path, "reason": why} for path, why in result.left_alone.items()]
    return {"files": list(result.files), "skipped": skipped}
