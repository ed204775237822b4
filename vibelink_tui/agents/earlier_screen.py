"""What was on the screen before an agent started: an earlier run's input box proves nothing."""

from vibelink_tui.terminal import Terminal


class EarlierScreen:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._texts = set(terminal.screen_text().splitlines())
        self._last_line = terminal.screen_top + terminal.cursor.y

    def forget(self) -> None:
        """The agent was there first, so all of the screen may be its own."""
        self._texts.clear()

    def fresh_rows(self) -> list[str]:
        """The rows of the screen, less those that are still as they were."""
        terminal = self._terminal
        if terminal.alternate or terminal.screen_top + terminal.cursor.y < self._last_line:
            self._texts.clear()  # it has drawn over them, perhaps with the very same text
        rows = enumerate(terminal.screen_text().splitlines(), terminal.screen_top)
        return [row for line, row in rows if line >= self._last_line or row not in self._texts]
