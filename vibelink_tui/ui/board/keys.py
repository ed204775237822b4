"""The board's keys as they are bound now."""

from textual import events

from vibelink_tui.config.configuration import Configuration
from vibelink_tui.ui.review.keys import label, line_for

_OWN_GROUP = "board"


class BoardKeys:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration

    def line_of(self, event: events.Key) -> str | None:
        key = event.character if event.character and event.is_printable else event.key
        return line_for(self._configuration.settings.board.keys, key)

    def hints(self, words: dict[str, str]) -> list[tuple[str, str]]:
        """Each action's key with its word. `down/up` names two. One with no key is left out."""
        hints = [(self._shown(actions), word) for actions, word in words.items()]
        return [hint for hint in hints if hint[0]]

    def clicked(self, shown: str, words: dict[str, str]) -> str | None:
        """The action of the hint that shows these keys."""
        return next((each.split("/")[0] for each in words if self._shown(each) == shown), None)

    def _shown(self, actions: str) -> str:
        keymap = self._configuration.settings.board.keys
        firsts = (
            next((key for key, line in keymap.items() if action_of(line) == action), "")
            for action in actions.split("/")
        )
        return "/".join(label(key) for key in firsts if key)


def action_of(line: str | None) -> str | None:
    """None for a command that is not one of the board's own."""
    group, action, *_ = [*(line or "").split(), "", ""]
    return action if group == _OWN_GROUP else None
