"""What an item's turn did in the browser, as rows under its answer."""

from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.ui.document.pieces import BLANK, Piece, note
from vibelink_tui.wire.errors import VibeLinkError


async def browser_pieces(turns: BrowserTurns, turn_id: str | None) -> list[Piece]:
    try:
        turn = await turns.of(turn_id)
        lines = turn.lines() if turn else []
    except VibeLinkError as error:
        lines = [(str(error), True)]
    rows = [note(f"✗ {text}", "red") if bad else note(f"· {text}") for text, bad in lines]
    return [BLANK, note("In the browser", "bold"), *rows] if rows else []
