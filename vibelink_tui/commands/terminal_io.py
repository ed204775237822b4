"""`terminal read|send|wait`: a script's eyes and hands in a pane."""

import asyncio
from contextlib import ExitStack
from typing import Annotated, Any, Literal

from vibelink_tui.adapters.state import State
from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import Verbatim, silent
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag, pane_json
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.waiting import CUES, Watch
from vibelink_tui.terminal import encode_key_name
from vibelink_tui.wire.errors import InvalidArguments, NotFound, TimedOut

ENTER_DELAY_SECONDS = 0.05  # agents take an Enter that comes with the text for part of a paste


def _render_text(result: dict[str, Any]) -> str:
    return Verbatim(result["text"])  # the emulator wrote it, so it holds only what --ansi asked for


@command(
    "terminal read",
    examples=["terminal read --pane web --source history --lines 200"],
    render=_render_text,
)
async def read(
    targets: Targets,
    pane: PaneFlag = None,
    source: Annotated[
        Literal["screen", "history"], Flag("History adds the scrollback and joins wrapped lines")
    ] = "screen",
    lines: Annotated[int | None, Flag("Only this many lines from the end")] = None,
    ansi: Annotated[bool, Flag("Keep colours and styles")] = False,
) -> Json:
    """Print a pane's text."""
    target = targets.pane(pane, or_focused=True)
    if lines is not None and lines < 1:
        raise InvalidArguments("--lines must be 1 or more.")
    if source == "history":
        return {"paneId": target.id, "text": target.terminal.history_text(lines, ansi=ansi)}
    rows = target.terminal.screen_text(ansi=ansi).split("\n")
    return {"paneId": target.id, "text": "\n".join(rows[-lines:] if lines else rows)}


@command(
    "terminal send",
    examples=["terminal send --pane web --text 'ls' --enter", "terminal send --key ctrl+c"],
    render=silent,
)
async def send(
    targets: Targets,
    key: Annotated[list[str], Flag("A key, such as enter, escape, up or ctrl+c; may be repeated")],
    pane: PaneFlag = None,
    text: Annotated[str | None, Flag("What to type; - reads standard input", stdin=True)] = None,
    enter: Annotated[bool, Flag("Press Enter afterwards")] = False,
) -> Json:
    """Type into a pane, unguarded. For an agent, `agent prompt` is safer."""
    if text is None and not key and not enter:
        raise InvalidArguments(
            "Give --text, --key or --enter. See `vibelink terminal send --help`."
        )
    target = targets.pane(pane)
    typed = (text or "").encode(errors="surrogateescape")
    presses = [_encode_key(name, target) for name in [*key, *["enter"] * enter]]
    for index, data in enumerate(filter(None, [typed, *presses])):
        if index:
            await asyncio.sleep(ENTER_DELAY_SECONDS)
        target.write(data, "script")
    return {"paneId": target.id, "sent": len(typed) + sum(map(len, presses))}


def _encode_key(name: str, pane: Pane) -> bytes:
    try:
        return encode_key_name(name, pane.terminal.modes)
    except ValueError:
        raise InvalidArguments(
            f"{name!r} is not a key. Write it as in enter, escape, up, f5, ctrl+c or alt+x."
        ) from None


@command(
    "terminal wait",
    examples=[
        "terminal wait --pane web --text Listening --timeout 60",
        "terminal wait --state idle",
    ],
    render=silent,
)
async def wait(
    call: Call,
    targets: Targets,
    panes: Panes,
    events: EventBus,
    pane: PaneFlag = None,
    text: Annotated[str | None, Flag("Text in the scrollback or on screen", stdin=True)] = None,
    regex: Annotated[str | None, Flag("A Python regular expression, likewise")] = None,
    state: Annotated[State | None, Flag("The state of the pane's agent")] = None,
    exited: Annotated[bool, Flag("The end of the pane's program", name="exit")] = False,
) -> Json:
    """Wait until all that is asked for holds in a pane."""
    if text is None and regex is None and state is None and not exited:
        raise InvalidArguments("Give --text, --regex, --state or --exit.")
    target = targets.pane(pane)
    watch = Watch(target, text, regex, state, exited)
    with ExitStack() as subscriptions:
        for kind in CUES:
            subscriptions.callback(events.subscribe(kind, watch.note))
        try:
            async with asyncio.timeout(call.timeout):
                while not watch.holds():
                    if panes.get(target.id) is None:
                        raise NotFound(f"Pane {target.id} closed while this waited.")
                    await watch.changed()
        except TimeoutError:
            ending = "" if target.alive else f" Its program has {target.ending}."
            raise TimedOut(
                f"It did not happen in pane {target.id} within {call.timeout:g} s.{ending}"
            ) from None
    return {**pane_json(target), "paneId": target.id, "matched": True}
