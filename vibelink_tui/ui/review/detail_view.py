"""Draws what stands above and below the selected entry's text."""

from rich.text import Text

from vibelink_tui.base.text import duration
from vibelink_tui.prompts.queue import Prompt
from vibelink_tui.ui.document.diff.files import totals
from vibelink_tui.ui.document.diff.reader import DiffReader
from vibelink_tui.ui.document.pieces import hang, wrap
from vibelink_tui.ui.document.wording import counted, joined, shortened, spread
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.diff_view import diff_position
from vibelink_tui.ui.review.entries import ItemTab, is_stuck, standing
from vibelink_tui.ui.review.keys import Keymap, Mode, first_key, line_of
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.queue_view import short, whereabouts
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable

SHOWN_OUTGOING = 2
OFFLINE_ROWS = 3

_CHECK_MARKS = {
    "passed": ("✓ ", "green"),
    "failed": ("✗ ", "red"),
    "running": ("◐ ", "cyan"),
    "stale": ("stale ", "dim"),
}
_DIALOG_TITLES = {
    Mode.ANSWER: (" Your keys go to {agent} ", theme.ATTENTION + theme.REVERSE),
    Mode.SETTLE: (" {agent} is no longer waiting. Moving on ", theme.GOOD + theme.REVERSE),
}


def rule(left: Text, right: Text, width: int, style: str = "dim") -> Text:
    """A horizontal line with a label near each end."""
    left = Text.assemble(("─", style), left)
    right = Text.assemble(" ", right, (" ─", style)) if right else Text()
    left.append("─" * (width - left.cell_len - right.cell_len), style)
    return spread(left, right, width)


def heading(opened: Opened, mode: Mode, width: int, now: float) -> list[Text]:
    entry, item = opened.entry, opened.entry.item
    age = duration(now - entry.time)
    facts = joined(
        Text(short(entry.subject.title), "bold") if entry.subject else None,
        Text(short(entry.agent), "" if entry.subject else "bold"),
        Text(item.reason or "failed", "bold red") if item and entry.failed else None,
        *whereabouts(entry),
        f"{'waiting' if entry.waiting else 'working'} {age}" if entry.live else None,
    )
    changes = totals(opened.diff) if opened.diff else Text()
    prompt = Text(f"> {short(entry.prompt)}" if entry.prompt else "", "italic")
    if (both := joined(facts, changes)).cell_len <= width or entry.alone:
        facts, changes = both, Text()
    ago = Text(f" {age} ago", "dim")
    fits = not (entry.live or entry.alone) and facts.cell_len + ago.cell_len < width
    rows = [
        spread(facts, ago if fits else Text(), width),
        spread(prompt, Text.assemble(" ", changes), width),
    ]
    if item and item.usage and opened.tab is ItemTab.ANSWER:
        style = theme.ATTENTION if item.usage.nearly_full else theme.DIM
        rows.append(spread(Text(short(item.usage.line), style), Text(), width))
    rows = rows[:1] if item is None and (mode is Mode.ANSWER or not prompt) else rows
    lost = wrap(Text(entry.offline, theme.BAD), width)[:OFFLINE_ROWS] if entry.offline else []
    return [*rows, *lost]


def divider(
    opened: Opened, mode: Mode, width: int, hidden: tuple[int, int], keymap: Keymap
) -> Text:
    """`hidden` counts the rows of a live pane that are out of sight, above and below."""
    entry, body = opened.entry, opened.body
    if entry.outgoing:
        return rule(Text(" Your reply ", "bold"), Text(), width)
    tabs = _tabs(opened, width)
    if entry.live and opened.tab is ItemTab.ANSWER:
        more = (f"{arrow} {n} more" for arrow, n in zip("↑↓", hidden, strict=True) if n)
        keys = f"{first_key(keymap, 'page-up')}/{first_key(keymap, 'page-down')}"
        right = joined(*more, Text(keys * (any(hidden) and mode is Mode.LIST), theme.KEY))
        if mode in _DIALOG_TITLES:
            title, style = _DIALOG_TITLES[mode]
            tabs = Text(title.format(agent=short(entry.agent)), style)
        return rule(tabs, right, width)
    room = width - tabs.cell_len - 6
    if isinstance(body, DiffReader):
        return rule(tabs, diff_position(body, room), width)
    progress = body.viewport.progress
    place = Text("" if progress is None else f"{progress}%" if body.loaded else "↓", "dim")
    with_heading = joined(body.viewport.landmark, place)
    return rule(tabs, with_heading if with_heading.cell_len <= room else place, width)


def _tabs(opened: Opened, width: int) -> Text:
    """Those before the current one give way if it would be cut."""
    entry, drawn = opened.entry, {}
    for tab in entry.tabs:
        name = "Live" if entry.live and tab is ItemTab.ANSWER else tab
        text = Text(f" {name} ", "bold reverse" if tab is opened.tab else "dim")
        if tab is ItemTab.CHECK and entry.check and entry.check.state in _CHECK_MARKS:
            text = Text.assemble(text, _CHECK_MARKS[entry.check.state])
        drawn[tab] = clickable(text, line_of(tab.action))
    tabs, current = list(drawn.values()), entry.tabs.index(opened.tab)
    first = next(
        (
            n
            for n in range(current)
            if sum(t.cell_len + 1 for t in tabs[n : current + 1]) < width - 8
        ),
        current,
    )
    return Text.assemble(("─", "dim")).join(tabs[first:])


def outgoing_rows(prompts: list[Prompt], width: int, *, with_text: bool) -> list[Text]:
    rows: list[Text] = []
    if len(prompts) > SHOWN_OUTGOING:
        rows.append(Text(f"{len(prompts) - SHOWN_OUTGOING} earlier in the queue", "dim"))
    for prompt in prompts[-SHOWN_OUTGOING:]:
        mark, style = ("! ", "bold red") if is_stuck(prompt) else ("→ ", "bold cyan")
        reason = prompt.reason.removeprefix("paused: ")
        line = Text.assemble((standing(prompt).capitalize(), style), f": {reason}" * bool(reason))
        rows += hang(wrap(line, width - 2), Text(mark, style), Text("  "))
        if with_text:
            rows.append(spread(Text(f"  {short(prompt.text)}", "dim"), Text(), width))
    return rows


def draft_row(opened: Opened, width: int) -> Text:
    draft = opened.draft
    comments = counted(len(draft.comments), "comment") if draft.comments else None
    label = Text("✎ Draft", theme.ACCENT)
    return clickable(
        spread(joined(label, comments, short(draft.reply)), Text(), width), line_of("reply")
    )


def composer_title(composer: Composer, opened: Opened, width: int) -> Text:
    if (place := composer.place) is None:
        count = len(opened.draft.comments)
        comments = f", with {counted(count, 'comment')}" if count else ""
        title = f"Reply to {opened.entry.agent}{comments}"
    elif place.path:
        lines = f":{place.line}" * bool(place.line) + f"-{place.last_line}" * bool(place.last_line)
        title = f"Comment on {shortened(short(place.path), width - 16 - len(lines))}{lines}"
    else:
        title = "Comment on this block"
    return rule(Text(f" {short(title)} ", "bold"), Text(), width, "blue")
