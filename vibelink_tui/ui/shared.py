"""What all views have in common, apart from the services."""

from dataclasses import dataclass

from vibelink_tui.ui.board.catalog import BoardCatalog
from vibelink_tui.ui.catalog import ScreenCatalog
from vibelink_tui.ui.client.clipboard import Clipboard
from vibelink_tui.ui.client.painter import Echo
from vibelink_tui.ui.main.messages import Messages
from vibelink_tui.ui.widgets.summary import Summaries


@dataclass(frozen=True, slots=True)
class SharedParts:
    catalog: ScreenCatalog
    board_catalog: BoardCatalog
    summaries: Summaries
    messages: Messages
    clipboard: Clipboard
    echo: Echo
