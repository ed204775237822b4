"""`vibelink browser record`: what the turn of an item in Review did in the browser."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from subprocess import DEVNULL
from typing import Annotated, Any

from vibelink_tui.base.background import spawn
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.browser.turns import BrowserTurn
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.wire.errors import NotFound, Unavailable

_VIEWER_FAILS_WITHIN_SECONDS = 1.0


def _render(result: Any) -> str:
    if result["opened"]:
        return f"Opened {result['screenshots'][-1]}"
    lines = [text for text, _ in BrowserTurn.parse(result).lines()]
    return "\n".join(lines) or "That turn did not use the browser."


@command(
    "browser record", examples=["browser record 12", "browser record 12 --open"], render=_render
)
async def record(
    call: Call,
    inbox: Inbox,
    browser: BrowserService,
    item: Annotated[str, Positional("An item from `review list`")],
    open: Annotated[bool, Flag("Show its screenshots in your image viewer")] = False,
) -> Json:
    """Show what an item's turn did in the browser, and the console errors that it left."""
    turn = await browser.turns.of((await inbox.store.get(item)).turn_id) or BrowserTurn()
    if open:
        if not turn.screenshots:
            raise NotFound("That turn took no screenshot.")
        await _show(turn.screenshots, call.env)
    return {**asdict(turn), "opened": open}


async def _show(pictures: Sequence[str], env: Mapping[str, str]) -> None:
    # xdg-open takes one file. The others are beside it, and viewers step through a folder.
    argv = ["open", *pictures] if sys.platform == "darwin" else ["xdg-open", pictures[-1]]
    failure = Unavailable(f"{argv[0]} could not show {pictures[-1]}")
    try:
        viewer = await asyncio.create_subprocess_exec(
            *argv, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
        )
    except OSError as error:
        raise failure from error
    await asyncio.wait([spawn(viewer.wait())], timeout=_VIEWER_FAILS_WITHIN_SECONDS)
    if viewer.returncode:
        raise failure
