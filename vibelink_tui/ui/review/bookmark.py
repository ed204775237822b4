"""Where a terminal was in Review when it left for the editor or a shell, to return there."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from vibelink_tui.ui.review.entries import ItemTab
from vibelink_tui.ui.review.session import ReviewSession


@dataclass(frozen=True, slots=True)
class _Bookmark:
    entry_key: str
    item_id: str | None
    tab: ItemTab
    path: str
    line: int


_BY_VIEW: WeakKeyDictionary[object, _Bookmark] = WeakKeyDictionary()


def leave_bookmark(session: ReviewSession) -> None:
    if (opened := session.opened) and (reader := session.reader) and reader.file:
        entry, path = opened.entry, reader.file.diff.path
        item_id = entry.item.id if entry.item else None
        _BY_VIEW[session.view] = _Bookmark(entry.key, item_id, opened.tab, path, reader.line_number)


async def return_to_bookmark(session: ReviewSession) -> None:
    """Once, and only if its entry is still listed."""
    if (mark := _BY_VIEW.pop(session.view, None)) is None:
        return
    await session.listing.fetch(select=mark.item_id)
    if session.listing.select(mark.entry_key):
        await session.open_selected()
        if (opened := session.opened) and mark.tab in opened.entry.tabs:
            opened.show(mark.tab)
            session.reading = True
            await opened.ready()
            if reader := opened.reader:
                await reader.go_to_line(mark.path, mark.line)
