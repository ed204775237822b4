"""A card as a row of the board, and as the paragraphs below the list."""

from collections import Counter
from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from vibelink_tui.base.text import one_line, printable
from vibelink_tui.tasks.task import Clash, Task
from vibelink_tui.ui.board.cards import Card, Phase
from vibelink_tui.ui.document.markdown import markdown_pieces
from vibelink_tui.ui.document.pieces import Piece
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.row_list import ListRow

WIDE, NARROW = 100, 60  # columns of the terminal
MAX_STATE = 30
CHECK_LINES = 12
NAMED_FILES = 5
MAX_TEXT = 4000  # characters of an answer or a prompt

GLYPHS: dict[Phase, tuple[str, Style]] = {
    Phase.WAITING: (theme.WAITING.glyph, theme.WAITING.style),
    Phase.FAILED: (theme.FAILED.glyph, theme.BAD),
    Phase.READY: (theme.UNREAD.glyph, theme.GOOD),
    Phase.LANDING: ("↓", theme.WORKING.style),
    Phase.WORKING: (theme.WORKING.glyph, theme.WORKING.style),
    Phase.LIMITED: ("◔", theme.DIM),
    Phase.IDLE: (theme.IDLE.glyph, theme.DIM),
    Phase.QUEUED: ("…", theme.DIM),
    Phase.OFFLINE: (theme.OFFLINE.glyph, theme.DIM),
    Phase.LANDED: ("■", theme.DIM),
    Phase.DISCARDED: ("×", theme.DIM),
}
_CHECKS = {
    "running": ("check ◐", theme.WORKING.style),
    "passed": ("check ✓", theme.GOOD),
    "failed": ("check ✗", theme.BAD),
    "stale": ("check stale", theme.DIM),
}


def tally(cards: Sequence[Card], offline_hosts: Sequence[str]) -> Text:
    counts = Counter(card.phase for card in cards if card.phase < Phase.OFFLINE)
    parts = [Text(f"{n} {phase.name.lower()}", GLYPHS[phase][1]) for phase, n in counts.items()]
    parts += [Text(f"{name} offline", theme.BAD) for name in offline_hosts]
    return Text.assemble((" · ", theme.DIM)).join(parts)


def row(card: Card, columns: int) -> ListRow[str]:
    glyph, style = GLYPHS[card.phase]
    over = card.phase >= Phase.LANDED
    task = None if over else card.task
    title = Text.assemble((glyph, style), " ", (card.title, theme.DIM if over else theme.PLAIN))
    state = Text(one_line(card.state, MAX_STATE), style)
    host = Text(card.host or "", theme.HOST)
    cells = [title, host, state]
    if columns >= NARROW:
        cells = [title, host, Text(card.agent, theme.DIM), state, Text(card.age, theme.DIM)]
        cells += [size(task, with_files=columns >= WIDE), check(task), _remark(card, columns)]
    if card.offline:
        cells = [theme.faded(cell) for cell in cells]
    return ListRow(card.key, cells, f"{card.agent} {card.task.branch if card.task else ''}")


def size(task: Task | None, *, with_files: bool = True) -> Text:
    if task is None or not (progress := task.progress) or not progress.files:
        return Text()
    files = f"{progress.files} file{'s' * (progress.files != 1)} " if with_files else ""
    added, deleted = f"+{progress.additions}", f"−{progress.deletions}"
    return Text.assemble((files, theme.DIM), (added, theme.GOOD), " ", (deleted, theme.BAD))


def check(task: Task | None) -> Text:
    return Text(*_CHECKS[task.check_state]) if task and task.check_state else Text()


def facts(task: Task) -> Text:
    """The branch, where it will land, and how far apart they are."""
    words = [f"{task.branch} → {task.base}{' (a guess)' * task.guessed}"]
    if task.has_worktree and (progress := task.progress):
        counts = ((progress.ahead, "ahead"), (progress.behind, "behind"))
        words += [f"{count} {word}" for count, word in counts if count]
    words += filter(None, (f"port {task.port}" if task.port else None, task.url))
    return Text(one_line(" · ".join(words)), theme.ACCENT)


def troubles(task: Task, clashes: Sequence[Clash]) -> Text:
    lines = [Text(printable(task.note), theme.DIM)] if task.note else []
    if task.setback:
        lines.append(Text(printable(task.setback.summary), theme.BAD))
    for clash in clashes:
        files = ", ".join(clash.files[:NAMED_FILES])
        if (more := len(clash.files) - NAMED_FILES) > 0:
            files += f" and {more} more"
        lead = (one_line(f"Clashes with {clash.other}:"), theme.ATTENTION)
        lines.append(Text.assemble(lead, " ", one_line(files)))
    if task.check and task.check_state == "failed":
        lines.append(Text(one_line(f"$ {task.check.command}  ({task.check.summary})"), theme.BAD))
        lines += map(Text, printable(task.check.output).splitlines()[-CHECK_LINES:])
    return Text("\n").join(lines)


def excerpt(text: str) -> Text:
    return Text(printable(text[:MAX_TEXT]).strip() + "…" * (len(text) > MAX_TEXT))


async def answer(text: str, width: int) -> Text:
    """The start of an answer, laid out as in Review."""
    return Text("\n").join(rows_of(await pieces_of(text), width))


async def pieces_of(text: str) -> list[Piece]:
    return [piece async for piece in markdown_pieces(text[:MAX_TEXT])] if text else []


def rows_of(pieces: Sequence[Piece], width: int) -> list[Text]:
    return [row for piece in pieces for row in piece.draw(max(1, width))]


def _remark(card: Card, columns: int) -> Text:
    task = card.task if card.phase < Phase.LANDED else None
    if others := [clash.other for clash in card.clashes]:
        whom = others[0] if len(others) == 1 else len(others)
        return Text(
            one_line(f"clashes with {whom}") if columns >= WIDE else "clashes", theme.ATTENTION
        )
    if task and task.progress and task.progress.behind and columns >= WIDE:
        return Text(one_line(f"{task.progress.behind} behind {task.base}"), theme.DIM)
    return Text()
