"""Writing a reply or a comment. Every keystroke goes into the draft, so nothing can be lost."""

from dataclasses import replace

from vibelink_tui.review.drafts import CommentPlace, Draft
from vibelink_tui.ui.review.opened import Opened
from vibelink_tui.ui.review.text_field import TextField


class Composer:
    def __init__(self, opened: Opened, place: CommentPlace | None = None) -> None:
        """With a `place` it writes the comment there, and without one the reply."""
        self._opened = opened
        self.place = place
        self.field = TextField(self._drafted)

    @property
    def _drafted(self) -> str:
        draft = self._opened.draft
        return draft.comment_at(self.place) if self.place else draft.reply

    def reread(self) -> None:
        """The draft was changed elsewhere."""
        if self.field.text != self._drafted:
            self.field.replace_all(self._drafted)

    def insert(self, text: str) -> None:
        self.field.insert(text)
        self._keep()

    def press(self, key: str) -> None:
        self.field.press(key)
        self._keep()

    def rewrite(self, text: str) -> None:
        self.field.replace_all(text.rstrip("\n"))
        self._keep()

    def _keep(self) -> None:
        draft = self._with_text(self._opened.draft, self.field.text)
        if draft != self._opened.draft:
            self._opened.keep(draft)

    def _with_text(self, draft: Draft, text: str) -> Draft:
        return draft.with_comment(self.place, text) if self.place else replace(draft, reply=text)
