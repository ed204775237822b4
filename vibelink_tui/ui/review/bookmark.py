"""Where a terminal is in Review, to return there from the editor, a shell or a restart."""

from collections.abc import Mapping

from vibelink_tui.ui.review.question import Action
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.widgets.open_screen import Bookmark


def bookmark_of(session: ReviewSession) -> Bookmark | None:
    if (opened := session.opened) is None:
        return None
    entry, reader, composer = opened.entry, session.reader, session.composer
    return Bookmark(
        entry.key,
        entry.item.id if entry.item else None,
        opened.tab,
        session.reading,
        reader.file.diff.path if reader and reader.file else "",
        reader.line_number if reader and reader.file else 0,
        "" if composer is None else "comment" if composer.place else "reply",
    )


async def return_to_bookmark(session: ReviewSession, actions: Mapping[str, Action]) -> None:
    """Once, and only if its entry is still listed."""
    open_screen = session.view.open_screen
    mark, open_screen.return_to = open_screen.return_to, None
    if mark is None:
        return
    await session.listing.fetch(select=mark.item_id)
    if not session.listing.select(mark.entry_key):
        return
    await session.open_selected()
    if (opened := session.opened) is None:
        return
    if tab := next((tab for tab in opened.entry.tabs if tab == mark.tab), None):
        opened.show(tab)
        session.reading = mark.reading
        await opened.ready()
        if mark.path and (reader := opened.reader):
            await reader.go_to_line(mark.path, mark.line)
    if mark.writing in ("reply", "comment"):
        await actions[mark.writing]()
