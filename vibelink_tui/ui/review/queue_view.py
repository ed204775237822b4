"""Draws the title and the list of entries."""

from collections import Counter
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from vibelink_tui.base.text import duration, one_line
from vibelink_tui.review.items import Status
from vibelink_tui.ui.document.wording import joined, spread
from vibelink_tui.ui.review.entries import QueueEntry, Section, is_stuck, standing
from vibelink_tui.ui.review.listing import Listing
from vibelink_tui.ui.widgets import theme

AGENT_COLUMNS = 8  # or a quarter of a wide list
HOST_COLUMNS = 10
ROOMY_COLUMNS = 40
SHORTEST_PROMPT = 12  # columns, with its margins: less of it would say nothing
FEW_ROWS = 4
SCROLL_MARGIN = 2
SHOWN_CHARACTERS = 400  # of any one-line text: more than any screen is wide

Row = tuple[QueueEntry, int]  # an entry, and which of its rows this is


def short(text: str) -> str:
    return one_line(text[:SHOWN_CHARACTERS])


def glyph(entry: QueueEntry) -> Text:
    if entry.waiting:
        return Text(theme.WAITING.glyph, theme.WAITING.style)
    if entry.live:
        return Text(theme.WORKING.glyph, theme.WORKING.style)
    if entry.outgoing:
        return Text("!", "bold red") if is_stuck(entry.outgoing) else Text("→", "cyan")
    if entry.failed:
        return Text(theme.FAILED.glyph, theme.FAILED.style if entry.unread else theme.DIM)
    return Text(theme.UNREAD.glyph, theme.UNREAD.style) if entry.unread else Text(" ")


def whereabouts(entry: QueueEntry) -> list[str]:
    took = "" if entry.took is None else f"took {duration(entry.took)}"
    return [short(entry.workspace), short(entry.branch or ""), took]


def counts(listing: Listing, unread: int) -> Text:
    if listing.filtered:
        found = len(listing.entries)
        return Text(f"{found}{'' if listing.complete else '+'} found")
    waiting = sum(entry.waiting for entry in listing.entries)
    outgoing = Counter(standing(entry.outgoing) for entry in listing.entries if entry.outgoing)
    return joined(
        f"{waiting} waiting" if waiting else "",
        f"{unread:,} unread" if unread else "",
        *(f"{count} {word}" for word, count in outgoing.items()),
        *(Text(f"{name} offline", theme.BAD) for name in listing.offline_hosts),
    )


class QueueView:
    def __init__(self) -> None:
        self._top = 0
        self._short_queue: bool | None = None  # decided once, so that the rows hold still
        self._anchor: tuple[str, int] | None = None  # the selected key, and its row last time

    def draw(
        self, listing: Listing, width: int, height: int, now: float, *, tall: bool, active: bool
    ) -> list[tuple[Text, QueueEntry | None]]:
        """The visible rows, each with the entry that a click on it selects."""
        if self._short_queue is None and height > FEW_ROWS:
            sections = {entry.section for entry in listing.entries}
            self._short_queue = 2 * (len(listing.entries) + len(sections)) <= height
        roomy = height > FEW_ROWS and bool(tall or self._short_queue or width < ROOMY_COLUMNS)
        rows: list[Row | str] = []
        for section, entries in groupby(listing.entries, lambda entry: entry.section):
            rows += ["", section] if roomy and rows else [section]
            rows += [(entry, line) for entry in entries for line in range(1 + roomy)]
        self._scroll(rows, listing.selected, height)
        longest = max((cell_len(each.agent) for each in listing.entries), default=0)
        agents = min(longest, max(AGENT_COLUMNS, width // 4))
        raced = _shared_titles(listing.entries)
        drawn: list[tuple[Text, QueueEntry | None]] = []
        for row in rows[self._top : self._top + height]:
            if isinstance(row, str):
                drawn.append((Text(f" {row}", "bold" if row == Section.WAITING else "dim"), None))
                continue
            entry, line = row
            selected = entry is listing.selected
            if line:
                text = _second_row(entry, width - 1)
            else:
                text = _row(entry, agents, raced, width - 1, now, selected=selected and active)
            bar = Text("▌", theme.ACCENT if active else theme.DIM) if selected else Text(" ")
            drawn.append((Text.assemble(bar, text), entry))
        return drawn

    def _scroll(self, rows: list[Row | str], selected: QueueEntry | None, height: int) -> None:
        if selected is None:
            self._top, self._anchor = 0, None
            return
        row = next(n for n, each in enumerate(rows) if each and each[0] is selected)
        if self._top and self._anchor and self._anchor[0] == selected.key:
            self._top += row - self._anchor[1]  # arrivals above it do not move it on screen
        self._anchor = selected.key, row
        margin = min(SCROLL_MARGIN, (height - 1) // 2)
        self._top = min(max(self._top, row + margin + 1 - height), row - margin)
        self._top = max(0, min(self._top, len(rows) - height))


def _shared_titles(entries: list[QueueEntry]) -> set[str]:
    """Those that several tasks have, as in a race."""
    tasks = {entry.subject.task_id: entry.subject.title for entry in entries if entry.subject}
    return {title for title, count in Counter(tasks.values()).items() if count > 1}


def _row(
    entry: QueueEntry,
    agent_columns: int,
    raced: set[str],
    width: int,
    now: float,
    *,
    selected: bool,
) -> Text:
    agent = Text(short(entry.agent), "bold" if entry.waiting or entry.unread else "")
    agent.truncate(agent_columns, overflow="ellipsis", pad=True)
    done = entry.item is not None and entry.item.status is Status.DONE
    style = theme.KEY if selected else theme.DIM if done else theme.PLAIN
    gap = "  " if width >= ROOMY_COLUMNS else " "
    words = Text.assemble(agent, gap, short(entry.summary), style=style)
    if entry.subject:
        title = Text(short(entry.subject.title), agent.style)
        name = Text(short(entry.agent), "dim")
        # The end of a row may be cut off, and only the agent tells rivals apart.
        first, last = (name, title) if entry.subject.title in raced else (title, name)
        words = Text.assemble(first, gap, last, style=style)
    draft = "✎ " if entry.item and entry.item.has_draft else ""
    host = (f"{one_line(entry.host, HOST_COLUMNS)} " if entry.host else "", theme.HOST)
    age = (f"{duration(now - entry.time):>3} ", "dim")
    end = Text.assemble(" ", (draft, theme.ACCENT), host, age)
    row = spread(Text.assemble(glyph(entry), " ", words), end, width)
    return theme.faded(row) if entry.offline else row


def _second_row(entry: QueueEntry, width: int) -> Text:
    if entry.subject or width < ROOMY_COLUMNS:  # what tells entries apart, before where they are
        said = entry.summary if entry.subject else entry.prompt
        text = joined(Text(short(said), "italic"), *whereabouts(entry))
        return spread(Text.assemble("  ", text, style="dim"), Text(" "), width)
    text = joined(*whereabouts(entry))
    if text.cell_len + SHORTEST_PROMPT < width:
        text = joined(text, Text(short(entry.prompt), "italic"))
    return spread(Text.assemble("  ", text, style="dim"), Text(" "), width)
