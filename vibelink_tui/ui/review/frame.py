"""Lays out the whole screen as rows, and remembers where things are for the mouse."""

from dataclasses import dataclass, field

from rich.text import Text
from textual.geometry import Offset
from textual.strip import Strip

from vibelink_tui.base.notices import Notice
from vibelink_tui.panes.pane import Pane
from vibelink_tui.review.items import Status
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.diff.tints import Tints
from vibelink_tui.ui.document.page import LazyPage
from vibelink_tui.ui.document.pieces import shown, wrap
from vibelink_tui.ui.document.wording import spread
from vibelink_tui.ui.review import detail_view
from vibelink_tui.ui.review.diff_view import draw_diff
from vibelink_tui.ui.review.help_page import help_rows
from vibelink_tui.ui.review.hints import hint_line, prefix_line
from vibelink_tui.ui.review.keys import Mode, line_of
from vibelink_tui.ui.review.live import live_rows, needed_width
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.queue_view import QueueView, counts, short
from vibelink_tui.ui.review.session import ReviewSession
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable
from vibelink_tui.ui.widgets.strips import strip_of, strip_of_text

WIDE = 120  # columns. Below this the list makes way for whatever is being read or answered.
NARROW = 60  # Below this the list and the text never share the screen.
TALL = 32  # rows. From here on there is room for more air, and two rows for every entry.
LIST_SHARE = 0.39
WIDEST_LIST = 60
STACKED_LIST_ROWS = 4
SEARCH_COLUMNS = 30
MARGIN = 2  # left of the text: the dividing line, which is also the cursor's bar, and a space


@dataclass(slots=True)
class Frame:
    rows: list[Strip] = field(default_factory=list)
    cursor: Offset | None = None
    top: int = 1  # the first screen row under the title
    list_width: int = 0
    tree_width: int = 0  # of a diff's list of files
    left: int = 0  # the first screen column of the text
    entries: dict[int, str] = field(default_factory=dict)  # their keys, by screen row
    body: range = range(0)  # the screen rows of the text or the live pane


class FramePainter:
    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._queue = QueueView()

    def paint(
        self,
        width: int,
        height: int,
        now: float,
        notice: Notice | None,
        *,
        prefixed: bool,
        dark: bool,
    ) -> Frame:
        session, frame = self._session, Frame()
        self._tints = Tints.on(session.colours, dark=dark)
        news = notice.text if notice and notice.level == "info" else ""
        frame.list_width = 0 if session.mode is Mode.HELP else self._list_width(width)
        if stacked := self._dialog_is_too_wide(frame.list_width, width, height):
            frame.list_width = 0
        top = [self._title(frame, width, news)]
        if tall := height >= TALL:
            joint = "┬" if 0 < frame.list_width < width else "─"
            top.append(Text(("─" * frame.list_width + joint).ljust(width, "─")[:width], "dim"))
        frame.top = len(top)
        keys = prefix_line(session) if prefixed else hint_line(session, width)
        bottom = [*_warning(notice, width)[: height // 4], keys]
        if session.question and session.question.detail:
            detail = wrap(Text(shown(session.question.detail), theme.ATTENTION), width - 2)
            bottom = [*(Text.assemble(" ", row) for row in detail), keys]
        inner = max(1, height - len(top) - len(bottom))
        if session.mode is Mode.HELP:
            rows = help_rows(session.keymap, width)
            session.help_scroll = max(0, min(session.help_scroll, len(rows) - inner))
            middle = _fitted(rows[session.help_scroll :], width, inner)
        elif stacked:
            middle = self._list(frame, width, STACKED_LIST_ROWS, now, tall=False)
            frame.top += len(middle)
            middle += self._detail(frame, width, inner - len(middle), now)
        else:
            left = self._list(frame, frame.list_width, inner, now, tall=tall)
            right = self._detail(frame, width - frame.list_width, inner, now)
            middle = [Strip.join(halves) for halves in zip(left, right, strict=False)]
        frame.rows = _fitted(top, width, len(top)) + middle + _fitted(bottom, width, len(bottom))
        if (cursor := frame.cursor) and 0 <= cursor.y < len(frame.rows):
            frame.rows[cursor.y] = _with_cursor(frame.rows[cursor.y], cursor.x)
        return frame

    def _list_width(self, width: int) -> int:
        session = self._session
        absorbed = session.reading or session.mode in (Mode.ANSWER, Mode.SETTLE)
        if (
            not session.listing.entries
            or (absorbed and width < WIDE)
            or session.reader
            or session.listing.subject
        ):
            return 0
        if width < NARROW:
            return 0 if session.composer else width
        return min(WIDEST_LIST, int(width * LIST_SHARE))

    def _dialog_is_too_wide(self, list_width: int, width: int, height: int) -> bool:
        """Whether it would not fit beside the list. The list then shrinks to a few rows above."""
        entry, pane = self._session.entry, self._session.live_pane
        if not (list_width and pane and entry and entry.waiting) or height < 3 * STACKED_LIST_ROWS:
            return False
        beside = width - list_width - MARGIN - 1
        return beside < MARGIN * 4 or needed_width(pane.terminal) > beside

    def _title(self, frame: Frame, width: int, news: str) -> Text:
        session, query = self._session, self._session.listing.query
        summary = counts(session.listing, session.listing.unread_count)
        summary = Text() if session.listing.subject else summary
        left = Text.assemble((" Review", "bold"), "   ", summary, "   ", (short(news), "italic"))
        statuses = "" if query.statuses == tuple(Status) else query.statuses[0]
        filters = {
            "next-agent": query.agent,
            "next-workspace": query.workspace_id and session.workspace_name,
            "next-status": statuses,
        }
        chips = [
            Text.assemble(clickable(Text(f" {short(value)} ", "reverse"), line_of(action)), " ")
            for action, value in filters.items()
            if value
        ]
        if session.search and session.mode is Mode.SEARCH:
            columns = min(SEARCH_COLUMNS, width // 2)
            (typed,), x, _ = session.search.layout(columns, 1)
            box = Text.assemble(
                ("/ ", "bold"), spread(Text.assemble(typed, style="underline"), Text(), columns)
            )
            frame.cursor = Offset(width - columns - 1 + x, 0)
        else:
            sought = session.reader.document.sought if session.reader else query.words
            words = Text(short(sought)) if sought else Text("search", "dim")
            words.truncate(SEARCH_COLUMNS, overflow="ellipsis")
            box = clickable(Text.assemble(("/ ", "bold"), words), line_of("search"))
        return spread(left, Text.assemble(" ", *chips, box, " "), width)

    def _list(
        self, frame: Frame, width: int, height: int, now: float, *, tall: bool
    ) -> list[Strip]:
        session = self._session
        if not width:
            return _fitted([], 0, height)
        active = session.mode in (Mode.LIST, Mode.SEARCH)
        rows = self._queue.draw(session.listing, width, height, now, tall=tall, active=active)
        frame.entries = {y: entry.key for y, (_, entry) in enumerate(rows, frame.top) if entry}
        return _fitted([text for text, _ in rows], width, height)

    def _detail(self, frame: Frame, outer_width: int, height: int, now: float) -> list[Strip]:
        session = self._session
        # A pane as wide as the screen keeps every column, so its dialog looks the same here.
        margin = 0 if session.live_pane and not frame.list_width else MARGIN
        width = outer_width - margin - bool(margin)
        frame.left = frame.list_width + margin
        if width < MARGIN * 4:
            return _fitted([], outer_width, height)
        marked: set[int] = set()
        diff: list[Strip] = []
        if (opened := session.opened) is None:
            rows = _fitted(self._nothing_selected(width, height), width, height)
        else:
            top = detail_view.heading(opened, session.mode, width, now)
            bottom = self._footer(frame, opened, width, height)
            room = max(1, height - len(top) - 1 - len(bottom))
            start = frame.top + len(top) + 1
            frame.body = range(start, start + room)
            if pane := session.live_pane:
                body, hidden = self._dialog(frame, pane, width)
            elif isinstance(text := opened.body, LazyPage):
                body, hidden = self._text(frame, text, width, marked), (0, 0)
            else:
                body = diff = self._diff(frame, text, outer_width)
                hidden = (0, 0)
            top.append(detail_view.divider(opened, session.mode, width, hidden, session.keymap))
            rows = (
                [strip_of_text(row, width) for row in top]
                + body
                + [strip_of_text(r, width) for r in bottom]
            )
        plain = strip_of_text(Text("│" if frame.list_width else "", "dim"), MARGIN).crop(0, margin)
        bar = strip_of_text(Text("┃", theme.KEY), MARGIN)
        edges = (bar if y in marked else plain for y in range(frame.top, frame.top + height))
        return [
            row if diff and y in frame.body else Strip.join([edge, row])
            for y, (edge, row) in enumerate(zip(edges, rows, strict=False), frame.top)
        ]

    def _diff(self, frame: Frame, reader: DiffReader, width: int) -> list[Strip]:
        session, height = self._session, len(frame.body)
        commenting = bool(session.composer and session.composer.place)
        picture = draw_diff(
            reader, width, height, self._tints, active=session.reading, commenting=commenting
        )
        frame.tree_width = picture.tree_width
        return _fitted(picture.rows, width, height)

    def _nothing_selected(self, width: int, height: int) -> list[Text]:
        if self._session.listing.filtered:
            title, text = "Nothing matches", "Esc clears the search and the filters."
        else:
            title, text = "✓ All clear", "When an agent waits for you or finishes, it appears here."
        rows = [Text(title, "bold"), Text(), *wrap(Text(text, "dim"), width - 4)]
        centred = [Text.assemble(" " * ((width - row.cell_len) // 2), row) for row in rows]
        return [Text()] * (height // 3) + centred

    def _footer(self, frame: Frame, opened: Opened, width: int, height: int) -> list[Text]:
        session, entry = self._session, opened.entry
        if composer := session.composer:
            lines, x, y = composer.field.layout(width, max(1, height // 3))
            first = frame.top + height - len(lines)
            frame.cursor = Offset(frame.left + x, first + y)
            return [detail_view.composer_title(composer, opened, width), *lines]
        if session.mode in (Mode.ANSWER, Mode.SETTLE):
            return []
        rows = detail_view.outgoing_rows(session.outgoing, width, with_text=not entry.outgoing)
        if opened.draft:
            rows.append(detail_view.draft_row(opened, width))
        return [detail_view.rule(Text(), Text(), width), *rows] if rows else []

    def _text(self, frame: Frame, page: LazyPage, width: int, marked: set[int]) -> list[Strip]:
        session, viewport = self._session, page.viewport
        viewport.resize(width, len(frame.body))
        if session.composer and session.composer.place:
            viewport.show_end_of_target()
        visible = viewport.visible()
        if session.reading and (target := viewport.target):
            rows = enumerate(visible, frame.body.start)
            marked.update(y for y, (piece, _) in rows if piece.target is target)
        words = session.listing.query.words.split()
        return _fitted([_with_matches(row, words) for _, row in visible], width, len(frame.body))

    def _dialog(self, frame: Frame, pane: Pane, width: int) -> tuple[list[Strip], tuple[int, int]]:
        """The rows that fit, and how many are hidden above and below them."""
        session, height = self._session, len(frame.body)
        rows = live_rows(pane.terminal, width)
        hidden = max(0, len(rows) - height)
        session.dialog_scroll = min(max(0, session.dialog_scroll), hidden)
        above, strips = hidden - session.dialog_scroll, []
        for y, row in zip(frame.body, rows[above:], strict=False):
            shown_cells = strip_of(row.line).crop(row.cells.start, row.cells.stop)
            strips.append(shown_cells.adjust_cell_length(width, theme.PLAIN))
            if row.cursor is not None and session.mode is Mode.ANSWER:
                frame.cursor = Offset(frame.left + row.cursor, y)
        return strips + _fitted([], width, height - len(strips)), (above, session.dialog_scroll)


def _with_matches(row: Text, words: list[str]) -> Text:
    if words:
        row = row.copy()
        row.highlight_words(words, theme.REVERSE, case_sensitive=False)
    return row


def _warning(notice: Notice | None, width: int) -> list[Text]:
    if notice is None or notice.level == "info":
        return []
    text = Text(shown(notice.text), theme.LEVEL_STYLES[notice.level])
    return [Text.assemble(" ", row) for row in wrap(text, width - 2)]


def _with_cursor(row: Strip, x: int) -> Strip:
    """The terminal's own cursor is hidden while a screen is up, so one is drawn."""
    wide = row.crop(x, x + 2).text
    end = x + (2 if len(wide) == 1 and x + 1 < row.cell_length else 1)
    return Strip.join([row.crop(0, x), row.crop(x, end).apply_style(theme.REVERSE), row.crop(end)])


def _fitted(rows: list[Text], width: int, height: int) -> list[Strip]:
    strips = [strip_of_text(row, width) for row in rows[:height]]
    return strips + [Strip.blank(width, theme.PLAIN)] * (height - len(strips))
