"""What an item's turn did in the browser, as rows under its answer."""

from rich.text import Text

from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.ui.document.pieces import BLANK, Piece, note, shown, wrap
from vibelink_tui.wire.errors import VibeLinkError


async def browser_pieces(turns: BrowserTurns, key: str, turn_id: str | None) -> list[Piece]:
    """`key` is the one that opens screenshots."""
    heading = "In the browser"
    try:
        turn = await turns.of(turn_id)
        lines = turn.lines() if turn else []
        if turn and turn.screenshots:
            heading += f" · {key} opens screenshots"
    except VibeLinkError as error:
        lines = [(str(error), True)]
    return [BLANK, note(heading, "bold"), *(_row(*line) for line in lines)] if lines else []


def _row(text: str, is_problem: bool) -> Piece:
    mark, style = ("✗ ", "red") if is_problem else ("· ", "dim")

    def draw(width: int) -> list[Text]:
        rows = wrap(Text(shown(text)), width - len(mark))
        return [Text("  " if index else mark, style) + row for index, row in enumerate(rows)]

    return Piece(draw)
