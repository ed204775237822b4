"""An adapter's rules about its input box: when typed text is not a prompt, and how it pastes."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from vibelink_tui.adapters.rules import DEFAULT_SCREEN_ROWS, foot_of
from vibelink_tui.base.schema import TomlTable


class InputMode(StrEnum):
    SHELL = "shell"
    SEARCH = "search"
    VIM = "vim"  # its normal mode
    MENU = "menu"


class ModeRule(TomlTable, frozen=True):
    """An entry of `[[mode]]`. The pattern may span rows, and `^` and `$` match at each.

    With `when = "gone"` it describes the ordinary prompt. That counts only once it has been seen,
    so that an agent which has changed its looks still takes prompts.
    """

    name: InputMode
    pattern: re.Pattern[str]
    when: Literal["shown", "gone"] = "shown"
    within: int = DEFAULT_SCREEN_ROWS

    def is_on(self, screen: Sequence[str]) -> bool:
        foot = "\n".join(foot_of(screen, self.within))
        return re.search(self.pattern.pattern, foot, re.MULTILINE) is not None


class InputRules(TomlTable, frozen=True):
    """The `[input]` table."""

    repeat_enter: bool = False  # it may take an Enter for part of the paste before it
    paste_dialog: re.Pattern[str] | None = None  # a question about a long paste; Esc keeps the text
    placeholder: re.Pattern[str] | None = None  # a row that shows only while the box is empty
    space_at: re.Pattern[str] | None = None  # where a space keeps text from running as a command
    queues_prompts: bool = False  # a prompt typed during a turn's last message starts the next turn
