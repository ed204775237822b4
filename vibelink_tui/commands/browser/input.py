"""`vibelink browser`: the mouse, the keyboard and forms."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from vibelink_tui.browser import forms, pointer
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.keys import parse_key
from vibelink_tui.browser.page import Locator, Page
from vibelink_tui.commands.browser.orders import (
    TIMEOUT,
    Gate,
    Ref,
    Selector,
    TabId,
    render_outcome,
)
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Handler, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.wire.errors import InvalidArguments


def _input(name: str, *examples: str) -> Callable[[Handler], Handler]:
    shown = [f"browser {name} {example}" for example in examples]
    return command(f"browser {name}", examples=shown, render=render_outcome, timeout=TIMEOUT)


@_input("click", "--ref e12", "--selector '#save'")
async def click(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    button: Annotated[pointer.Button, Flag("Which mouse button")] = "left",
    tab: TabId = None,
) -> Json:
    """Click an element, once it is visible, enabled and uncovered."""
    locator = Locator(ref, selector)
    return await gate.act("click", tab, lambda page: pointer.click(page, locator, button))


@_input("double-click", "--ref e12")
async def double_click(
    gate: Gate, ref: Ref = None, selector: Selector = None, tab: TabId = None
) -> Json:
    """Double-click an element."""
    locator = Locator(ref, selector)
    return await gate.act("double-click", tab, lambda page: pointer.click(page, locator, count=2))


@_input("hover", "--ref e12")
async def hover(gate: Gate, ref: Ref = None, selector: Selector = None, tab: TabId = None) -> Json:
    """Move the mouse over an element."""
    locator = Locator(ref, selector)
    return await gate.act("hover", tab, lambda page: pointer.hover(page, locator))


@_input("fill", "--ref e7 --text ada@example.com")
async def fill(
    gate: Gate,
    text: Annotated[str, Flag("The new value; empty clears it", stdin=True)],
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Replace what is in a field."""
    locator = Locator(ref, selector)
    return await gate.act("fill", tab, lambda page: forms.fill(page, locator, text))


@_input("type", "--ref e7 --text Lis")
async def type_(
    gate: Gate,
    text: Annotated[str, Flag("What to type", stdin=True)],
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Type key by key, into a field or wherever the focus is."""
    locator = Locator.optional(ref, selector)
    return await gate.act("type", tab, lambda page: forms.type_text(page, locator, text))


@_input("keypress", "--key Enter", "--ref e7 --key Control+a")
async def keypress(
    gate: Gate,
    key: Annotated[str, Positional("Such as Enter, Escape, ArrowDown or Control+a")],
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Press one key, in an element or wherever the focus is."""
    locator, parsed = Locator.optional(ref, selector), parse_key(key)
    return await gate.act("keypress", tab, lambda page: forms.press_key(page, locator, parsed))


@_input("select", "--ref e9 --value Portugal")
async def select(
    gate: Gate,
    value: Annotated[Sequence[str], Flag("An option's value or label; repeat for several")] = (),
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Choose options in a <select>."""
    locator = Locator(ref, selector)
    if not value:
        raise InvalidArguments("Which option? Give --value its value or its label.")

    async def action(page: Page) -> Frame:
        return {"selected": await forms.select(page, locator, list(dict.fromkeys(value)))}

    return await gate.act("select", tab, action)


@_input("check", "--ref e4", "--ref e4 --uncheck")
async def check(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    uncheck: Annotated[bool, Flag("Clear it instead")] = False,
    tab: TabId = None,
) -> Json:
    """Tick a checkbox, radio button or switch, unless it already is."""
    locator = Locator(ref, selector)
    verb = "uncheck" if uncheck else "check"
    return await gate.act(verb, tab, lambda page: forms.set_checked(page, locator, not uncheck))


@_input("scroll", "--direction down --pixels 800", "--ref e40")
async def scroll(
    gate: Gate,
    direction: Annotated[pointer.Direction | None, Positional("Down, unless told")] = None,
    pixels: Annotated[int | None, Flag("How far; 600 unless told")] = None,
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Scroll the page or an element. Given only an element, bring it into view."""
    locator = Locator.optional(ref, selector)

    async def action(page: Page) -> Frame | None:
        if locator and direction is None and pixels is None:
            await pointer.reveal(page, locator)
            return None
        return await pointer.scroll(page, locator, direction or "down", pixels or 600)

    return await gate.act("scroll", tab, action)


@_input("upload", "--ref e5 --file report.pdf")
async def upload(
    call: Call,
    gate: Gate,
    targets: Targets,
    workspaces: Workspaces,
    file: Annotated[Sequence[str], Flag("A file in the workspace; repeat for several")] = (),
    ref: Ref = None,
    selector: Selector = None,
    tab: TabId = None,
) -> Json:
    """Put files into a file input."""
    locator = Locator(ref, selector)
    if not file:
        raise InvalidArguments("Upload what? Give --file a path.")
    # With no workspace at all, the caller's own folder stands in for one.
    folder = Path(targets.workspace().folder) if workspaces.current else call.cwd

    async def action(page: Page) -> None:
        paths = [page.policy.upload_path(call.path(each), folder) for each in file]
        await forms.upload(page, locator, paths)

    return await gate.act("upload", tab, action)
