"""`vibelink browser`: the mouse, the keyboard and forms."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from vibelink_tui.browser import dragging, forms, pointer, uploads
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.keys import parse_key, parse_modifiers
from vibelink_tui.browser.page import Locator, Page
from vibelink_tui.commands.browser.orders import (
    TIMEOUT,
    Changes,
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

At = Annotated[str | None, Flag("X,Y in pixels, from the element's corner or else the viewport's")]
Modifiers = Annotated[Sequence[str], Flag("Hold Shift, Control, Alt or Meta; repeat for several")]


def _input(name: str, *examples: str) -> Callable[[Handler], Handler]:
    shown = [f"browser {name} {example}" for example in examples]
    return command(f"browser {name}", examples=shown, render=render_outcome, timeout=TIMEOUT)


def _point(flag: str, text: str | None) -> Frame | None:
    return None if text is None else pointer.parse_point(flag, text)


@_input("click", "--ref e12", "--selector canvas --at 20,30", "--ref e12 --modifier Shift")
async def click(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    button: Annotated[pointer.Button, Flag("Which mouse button")] = "left",
    at: At = None,
    modifier: Modifiers = (),
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Click an element, once it is visible, enabled and uncovered, or a point."""
    locator = Locator.optional(ref, selector) if at is not None else Locator(ref, selector)
    how = pointer.Click(button, 1, parse_modifiers(modifier), _point("--at", at))
    return await gate.act("click", tab, lambda page: pointer.click(page, locator, how), changes)


@_input("double-click", "--ref e12")
async def double_click(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    at: At = None,
    modifier: Modifiers = (),
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Double-click an element or a point."""
    locator = Locator.optional(ref, selector) if at is not None else Locator(ref, selector)
    how = pointer.Click("left", 2, parse_modifiers(modifier), _point("--at", at))
    return await gate.act(
        "double-click", tab, lambda page: pointer.click(page, locator, how), changes
    )


@_input("drag", "--ref e12 --to-ref e15", "--selector .thumb --by 80,0")
async def drag(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    at: Annotated[str | None, Flag("X,Y where to take hold of it; else its middle")] = None,
    to_ref: Annotated[str | None, Flag("The element to drop it on")] = None,
    to_selector: Annotated[str | None, Flag("The element to drop it on, by CSS")] = None,
    to_at: Annotated[str | None, Flag("X,Y in that element; else its middle")] = None,
    by: Annotated[str | None, Flag("X,Y to move it by, in pixels")] = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Drag an element onto another, or by an offset."""
    if [to_ref, to_selector, by].count(None) != 2 or (by is not None and to_at is not None):
        raise InvalidArguments("Drag it where? Give one of --to-ref, --to-selector and --by X,Y.")
    order = dragging.Drag(
        source=Locator(ref, selector),
        at=_point("--at", at),
        target=Locator.optional(to_ref, to_selector),
        to_at=_point("--to-at", to_at),
        by=_point("--by", by),
    )
    return await gate.act("drag", tab, lambda page: dragging.drag(page, order), changes)


@_input("hover", "--ref e12")
async def hover(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Move the mouse over an element."""
    locator = Locator(ref, selector)
    return await gate.act("hover", tab, lambda page: pointer.hover(page, locator), changes)


@_input("fill", "--ref e7 --text ada@example.com")
async def fill(
    gate: Gate,
    text: Annotated[str, Flag("The new value; empty clears it", stdin=True)],
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Replace what is in a field."""
    locator = Locator(ref, selector)
    return await gate.act("fill", tab, lambda page: forms.fill(page, locator, text), changes)


@_input("type", "--ref e7 --text Lis")
async def type_(
    gate: Gate,
    text: Annotated[str, Flag("What to type", stdin=True)],
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Type key by key, into a field or wherever the focus is."""
    locator = Locator.optional(ref, selector)
    return await gate.act("type", tab, lambda page: forms.type_text(page, locator, text), changes)


@_input("keypress", "--key Enter", "--ref e7 --key Control+a")
async def keypress(
    gate: Gate,
    key: Annotated[str, Positional("Such as Enter, Escape, ArrowDown or Control+a")],
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Press one key, in an element or wherever the focus is."""
    locator, parsed = Locator.optional(ref, selector), parse_key(key)
    return await gate.act(
        "keypress", tab, lambda page: forms.press_key(page, locator, parsed), changes
    )


@_input("select", "--ref e9 --value Portugal")
async def select(
    gate: Gate,
    value: Annotated[Sequence[str], Flag("An option's value or label; repeat for several")] = (),
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Choose options in a <select>."""
    locator = Locator(ref, selector)
    if not value:
        raise InvalidArguments("Which option? Give --value its value or its label.")

    async def action(page: Page) -> Frame:
        return {"selected": await forms.select(page, locator, list(dict.fromkeys(value)))}

    return await gate.act("select", tab, action, changes)


@_input("check", "--ref e4", "--ref e4 --uncheck")
async def check(
    gate: Gate,
    ref: Ref = None,
    selector: Selector = None,
    uncheck: Annotated[bool, Flag("Clear it instead")] = False,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Tick a checkbox, radio button or switch, unless it already is."""
    locator = Locator(ref, selector)
    verb = "uncheck" if uncheck else "check"
    return await gate.act(
        verb, tab, lambda page: forms.set_checked(page, locator, not uncheck), changes
    )


@_input("scroll", "--direction down --pixels 800", "--ref e40")
async def scroll(
    gate: Gate,
    direction: Annotated[pointer.Direction | None, Positional("Down, unless told")] = None,
    pixels: Annotated[int | None, Flag("How far; 600 unless told")] = None,
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Scroll the page or an element. Given only an element, bring it into view."""
    locator = Locator.optional(ref, selector)

    async def action(page: Page) -> Frame | None:
        if locator and direction is None and pixels is None:
            await pointer.reveal(page, locator)
            return None
        return await pointer.scroll(page, locator, direction or "down", pixels or 600)

    return await gate.act("scroll", tab, action, changes)


@_input("upload", "--ref e5 --file report.pdf")
async def upload(
    call: Call,
    gate: Gate,
    targets: Targets,
    workspaces: Workspaces,
    file: Annotated[Sequence[str], Flag("A file in the workspace; repeat for several")] = (),
    ref: Ref = None,
    selector: Selector = None,
    changes: Changes = False,
    tab: TabId = None,
) -> Json:
    """Give files to a file input, or to the chooser that a button opens.

    With no element, it answers the chooser that the page last asked for.
    """
    locator = Locator.optional(ref, selector)
    if not file:
        raise InvalidArguments("Upload what? Give --file a path.")
    # With no workspace at all, the caller's own folder stands in for one.
    folder = Path(targets.workspace().folder) if workspaces.current else call.cwd

    async def action(page: Page) -> None:
        paths = [page.policy.upload_path(call.path(each), folder) for each in file]
        await uploads.upload(page, locator, paths)

    return await gate.act("upload", tab, action, changes)
