"""Draws what stands above and below the selected entry's text."""

from rich.text import Text

from vibelink_tui.base.text import duration
from vibelink_tui.prompts.queue import Prompt
from vibelink_tui.ui.document.diff import totals
from vibelink_tui.ui.document.pieces import hang, wrap
from vibelink_tui.ui.document.wording import counted, joined, spread
from vibelink_tui.ui.review.composer import Composer
from vibelink_tui.ui.review.entries import is_stuck, standing
from vibelink_tui.ui.review.keys import Keymap, Mode, first_key, line_of
from vibelink_tui.ui.review.opened import ItemTab, Opened
from vibelink_tui.ui.review.queue_view import short, whereabouts
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable

SHOWN_OUTGOING = 2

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
    entry = opened.entry
    age = duration(now - entry.time)
    facts = joined(
        Text(short(entry.agent), "bold"),
        Text("failed", "bold red") if entry.failed else None,
        *whereabouts(entry),
        f"waiting {age}" if entry.waiting else None,
    )
    changes = totals(opened.diff) if opened.diff else Text()
    prompt = Text(f"> {short(entry.prompt)}" if entry.prompt else "", "italic")
    if (both := joined(facts, changes)).cell_len <= width:
        facts, changes = both, Text()
    ago = Text(f" {age} ago", "dim")
    fits = not entry.waiting and facts.cell_len + ago.cell_len < width
    rows = [
        spread(facts, ago if fits else Text(), width),
        spread(prompt, Text.assemble(" ", changes), width),
    ]
    return rows[:1] if entry.item is None and (mode is Mode.ANSWER or not prompt) else rows


def divider(
    opened: Opened, mode: Mode, width: int, hidden: tuple[int, int], keymap: Keymap
) -> Text:
    """`hidden` counts the rows of a live pane that are out of sight, above and below."""
    entry = opened.entry
    if entry.waiting:
        title, style = _DIALOG_TITLES.get(mode, (" Live ", "bold"))
        more = (f"{arrow} {n} more" for arrow, n in zip("↑↓", hidden, strict=True) if n)
        keys = f"{first_key(keymap, 'page-up')}/{first_key(keymap, 'page-down')}"
        scrolling = keys if any(hidden) and mode is Mode.LIST else ""
        right = joined(*more, Text(scrolling, theme.KEY))
        return rule(Text(title.format(agent=short(entry.agent)), style), right, width)
    if entry.outgoing:
        return rule(Text(" Your reply ", "bold"), Text(), width)
    tabs = Text.assemble(("─", "dim")).join(
        clickable(
            Text(f" {tab} ", "bold reverse" if tab is opened.tab else "dim"), line_of(tab.action)
        )
        for tab in ItemTab
    )
    viewport = opened.page.viewport
    progress = viewport.progress
    place = Text("" if progress is None else f"{progress}%" if opened.page.loaded else "↓", "dim")
    with_file = joined(viewport.landmark, place)
    if tabs.cell_len + with_file.cell_len + 6 <= width:
        place = with_file
    return rule(tabs, place, width)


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
        title = f"Comment on {place.path}" + (f":{place.line}" if place.line else "")
    else:
        title = "Comment on this block"
    return rule(Text(f" {short(title)} ", "bold"), Text(), width, "blue")
