"""The recent messages, which every view can show again."""

import time
from collections import deque

from rich.text import Text

from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import printable
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.ui.widgets import theme

KEPT_MESSAGES = 100


class Messages:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._kept: deque[tuple[float, Notice]] = deque(maxlen=KEPT_MESSAGES)

    def keep(self, notice: Notice) -> None:
        self._kept.append((time.time(), notice))

    def as_text(self) -> Text:
        """The newest first."""
        notices = list(self._kept)
        if problem := self._configuration.problem:
            notices.append((time.time(), Notice(problem, "error")))
        lines = [
            Text.assemble(
                (time.strftime("%H:%M  ", time.localtime(at)), theme.DIM),
                (printable(notice.text), theme.LEVEL_STYLES[notice.level]),
            )
            for at, notice in reversed(notices)
        ]
        return Text("\n").join(lines) or Text("None yet.")
