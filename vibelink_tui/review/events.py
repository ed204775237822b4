"""What the inbox tells the rest of the server."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ItemFiled:
    item_id: str


@dataclass(frozen=True, slots=True)
class ItemsChanged:
    pass
