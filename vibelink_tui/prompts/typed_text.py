"""Knows whether an agent's input box holds something that a prompt would be glued to.

The keys are the first witness: they are replayed through a small line editor. The screen is the
second, for what keys cannot tell: history recall, an agent's own way of clearing the box, a menu.
It is believed only of a program that was seen to echo, and when in doubt there is a draft.
"""

import re
from collections.abc import Callable

from vibelink_tui.prompts.input_box import InputBox
from vibelink_tui.prompts.queue import MAX_PROMPT_BYTES, is_same_prompt

MAX_TRACKED_CHARACTERS = 2 * MAX_PROMPT_BYTES
LONGEST_DIALOG_ANSWER = len("yes")

Sides = tuple[str, str]  # the text before the caret, and after it


def _delete_word(left: str, right: str) -> Sides:
    kept = left.rstrip()
    return kept[: max(kept.rfind(" "), kept.rfind("\n")) + 1], right


def _line_start(left: str, right: str) -> Sides:
    start = left.rfind("\n") + 1
    return left[:start], left[start:] + right


def _line_end(left: str, right: str) -> Sides:
    line, newline, rest = right.partition("\n")
    return left + line, newline + rest


def _delete_to_line_start(left: str, right: str) -> Sides:
    return left[:-1] if left.endswith("\n") else _line_start(left, "")[0], right


_EDITS: dict[str, Callable[[str, str], Sides]] = {
    name: edit
    for names, edit in {
        "backspace shift+backspace ctrl+h": lambda left, right: (left[:-1], right),
        "delete ctrl+d": lambda left, right: (left, right[1:]),
        "left ctrl+b": lambda left, right: (left[:-1], left[-1:] + right),
        "right ctrl+f": lambda left, right: (left + right[:1], right[1:]),
        "home ctrl+a": _line_start,
        "end ctrl+e": _line_end,
        "ctrl+w alt+backspace ctrl+backspace": _delete_word,
        "ctrl+u": _delete_to_line_start,
        "ctrl+k": lambda left, right: (left, _line_end("", right)[1]),
        "ctrl+c": lambda left, right: ("", ""),
        "shift+enter alt+enter ctrl+j": lambda left, right: (left + "\n", right),
    }.items()
    for name in names.split()
}
# Keys that may fill the box with text that we never see typed, such as history, or open a menu.
_FILLING_KEYS = frozenset(
    ["up", "down", "tab", "right", *(f"ctrl+{letter}" for letter in "eglnprsvy_"), "alt+v"]
)
# Enter on a /command or an @name may open a picker, or complete the word, instead of submitting.
_MENU = re.compile(r"^/|(^|\s)@\S*$")


class TypedText:
    """`look` reads the input box. It is called sparingly, as it is on the path of each key."""

    def __init__(self, look: Callable[[], InputBox]) -> None:
        self._look = look
        self._left = self._right = ""
        self._empty: InputBox | None = None  # how the box looked before the draft began
        self._signs: set[str] | None = None  # all that an empty box has shown before its caret
        self._unseen_text = False  # a key may have added text
        self._leftover = ""  # a draft only if the screen shows it at the caret
        self._stray = ""  # typed while a dialog was thought to be open
        self._echoes = False
        self._drawn = True  # the program has printed something since the last key

    @property
    def text(self) -> str:
        return self._left + self._right

    @property
    def may_have_filled(self) -> bool:
        """Whether only the screen can tell, so that the agent must be given time to draw it."""
        return self._unseen_text and not self.text

    def type(self, text: str) -> None:
        self._before_key()
        self._left = (self._left + text)[-MAX_TRACKED_CHARACTERS:]

    def press(self, name: str) -> bool:
        """Follow a key that types nothing, and say whether it submitted something."""
        self._notice_echo()
        self._before_key()
        if name == "enter":
            return self._enter()
        if edit := _EDITS.get(name):
            self._left, self._right = edit(self._left, self._right)
        self._unseen_text |= name in _FILLING_KEYS
        return False

    def submitted(self) -> None:
        """We pressed Enter on our own paste, which an agent that is not listening ignores."""
        self._notice_echo()
        pasted = self.text
        self.clear()
        self._leftover = pasted

    def not_taken(self) -> None:
        """No turn followed our Enter, so whatever the box shows now is what became of the paste."""
        self._unseen_text = self._empty is not None

    def assume_some(self) -> None:
        """Something was typed under an earlier server. It is a draft unless the box is bare."""
        self._unseen_text = True

    def output(self) -> None:
        self._drawn = True

    def type_at_dialog(self, text: str) -> None:
        """No draft, unless the dialog had closed before its agent said so. "" is any other key."""
        self._stray = self._stray + text if text else ""

    def turn_ended(self, may_be_restored: str) -> None:
        stray, self._stray = self._stray, ""
        self._leftover = may_be_restored or (stray if len(stray) > LONGEST_DIALOG_ANSWER else "")

    def turn_started(self, prompt: str) -> None:
        """A turn may be the agent's own idea, and the user may be typing the next one already."""
        taken = is_same_prompt(self.text, prompt) if prompt else self._left.endswith("\n")
        if not self.text or (taken and len(self.text.strip()) >= len(prompt.strip())):
            self.clear()

    def agent_appeared(self) -> None:
        """What was typed so far may have gone to a shell or a start-up dialog."""
        typed = self.text
        self.clear()
        self._empty, self._signs, self._echoes = None, None, False
        self._leftover = typed

    def clear(self) -> None:
        self._left = self._right = self._leftover = ""
        self._unseen_text = False

    def exists(self) -> bool:
        self._adopt_leftover()
        if not (self.text or self._unseen_text):
            return False
        self._notice_echo()
        box = self._look()
        looks_empty = self._looks_empty(box)
        if not self.text:
            return not looks_empty
        # The caret may be on a blank line of a longer draft.
        shown = box.shows(self.text) if "\n" in self.text else box.ends_with(self.text)
        if looks_empty and self._echoes and self._drawn and not shown:
            self.clear()
        return bool(self.text)

    def is_just(self, text: str) -> bool:
        return self.exists() and self.text == text and self._look().ends_with(text)

    def _looks_empty(self, box: InputBox) -> bool:
        if self._empty is not None and box.looks_like(self._empty):
            return True
        # The search field of a menu is bare too, but has a sign of its own.
        return box.is_bare and (self._signs is None or self._signs.issuperset(box.before))

    def _enter(self) -> bool:
        if self._left.endswith("\\"):
            self._left = self._left[:-1] + "\n"
            return False
        submitted = bool(self.text.strip()) or self._unseen_text
        if self._echoes and (_MENU.search(self.text) or self.may_have_filled):
            self._left, self._right, self._unseen_text = "", "", True
        else:
            self.clear()
        return submitted

    def _before_key(self) -> None:
        self._adopt_leftover()
        self._leftover = ""
        if not (self.text or self._unseen_text) and (self._drawn or self._empty is None):
            self._remember_empty(self._look())
        self._drawn = False

    def _remember_empty(self, box: InputBox) -> None:
        # A key may come between an agent's erasing its box and drawing it again.
        if self._empty is None or self._empty.is_uncertain or not box.is_uncertain:
            self._empty = box
        if not box.is_uncertain:
            self._signs = set(box.before).union(self._signs or ())

    def _adopt_leftover(self) -> None:
        if self._leftover and not self.text and self._look().ends_with(self._leftover):
            self._left, self._leftover, self._echoes = self._leftover, "", True

    def _notice_echo(self) -> None:
        if not self._echoes and self._left:
            self._echoes = self._look().ends_with(self._left)
