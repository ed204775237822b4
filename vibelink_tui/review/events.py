"""What the inbox tells the rest of the server."""

from collections.abc import Awaitable
from dataclasses import dataclass

from vibelink_tui.review.drafts import Draft


@dataclass(frozen=True, slots=True)
class ItemFiled:
    item_id: str


@dataclass(frozen=True, slots=True)
class ItemsChanged:
    pass


@dataclass(slots=True)
class ReviewActionAsked:
    """An `inbox` command, for the Review that `view` shows. That one sets `work`."""

    view: object
    action: str
    work: Awaitable[None] | None = None


@dataclass(frozen=True, slots=True)
class DraftChanged:
    subject: str
    draft: Draft
