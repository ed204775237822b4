"""The splits of one tab: an immutable binary tree whose leaves are pane ids."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

Direction: TypeAlias = Literal["left", "right", "up", "down"]

MIN_SPAN = 3  # a border on each side of one cell


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def contains(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def inset(self) -> "Rect":
        """What is left inside a border."""
        return Rect(self.x + 1, self.y + 1, max(1, self.width - 2), max(1, self.height - 2))

    def span(self, across: bool) -> tuple[int, int]:
        """Start and length, left to right if `across`, else top to bottom."""
        return (self.x, self.width) if across else (self.y, self.height)


@dataclass(frozen=True, slots=True)
class Split:
    across: bool  # side by side, not stacked
    first: "Node"
    second: "Node"
    ratio: float = 0.5


Node: TypeAlias = Split | str
Route: TypeAlias = tuple[bool, ...]  # from the root; True takes the second child


class Divider(NamedTuple):
    route: Route
    split: Split
    area: Rect
    position: int  # the first column or row of the second child


def panes(node: Node) -> list[str]:
    return [node] if isinstance(node, str) else panes(node.first) + panes(node.second)


def substitute(node: Node, replacements: dict[str, Node]) -> Node:
    if isinstance(node, str):
        return replacements.get(node, node)
    first, second = substitute(node.first, replacements), substitute(node.second, replacements)
    return replace(node, first=first, second=second)


def remove(node: Node, pane: str) -> Node | None:
    """The tree without `pane`, whose sibling takes its room."""
    if isinstance(node, str):
        return None if node == pane else node
    first, second = remove(node.first, pane), remove(node.second, pane)
    if first is None or second is None:
        return first or second
    return replace(node, first=first, second=second)


def arrange(node: Node, area: Rect) -> dict[str, Rect]:
    """Tile `area` exactly."""
    if isinstance(node, str):
        return {node: area}
    first, second = _halves(node, area)
    return arrange(node.first, first) | arrange(node.second, second)


def neighbour(node: Node, area: Rect, pane: str, direction: Direction) -> str | None:
    """The pane on that side which shares the longest edge with `pane`."""
    across = direction in ("left", "right")
    rects = arrange(node, area)
    start, length = rects[pane].span(across)
    low, breadth = rects[pane].span(not across)
    shared: dict[str, int] = {}
    for other, rect in rects.items():
        other_start, other_length = rect.span(across)
        other_low, other_breadth = rect.span(not across)
        if direction in ("right", "down"):
            touches = other_start == start + length
        else:
            touches = other_start + other_length == start
        overlap = min(low + breadth, other_low + other_breadth) - max(low, other_low)
        if touches and overlap > 0 and other != pane:
            shared[other] = overlap
    return max(shared, key=shared.__getitem__, default=None)


def dividers(node: Node, area: Rect, route: Route = ()) -> Iterator[Divider]:
    """Every split, outermost first."""
    if isinstance(node, Split):
        first, second = _halves(node, area)
        yield Divider(route, node, area, second.span(node.across)[0])
        yield from dividers(node.first, first, (*route, False))
        yield from dividers(node.second, second, (*route, True))


def divider_at(node: Node, area: Rect, x: int, y: int) -> Divider | None:
    """The divider that a cell belongs to: each is two borders thick."""
    for divider in dividers(node, area):
        offset = divider.position - (x if divider.split.across else y)
        if divider.area.contains(x, y) and offset in (0, 1):
            return divider
    return None


def move_divider(node: Node, divider: Divider, position: int) -> Node:
    start, length = divider.area.span(divider.split.across)
    ratio = _first_span(divider.split, length, position - start) / max(1, length)
    return _with_ratio(node, divider.route, ratio)


def resize(node: Node, area: Rect, pane: str, direction: Direction, cells: int) -> Node:
    """Move the nearest divider of `pane` on that axis."""
    across = direction in ("left", "right")
    for divider in reversed(list(dividers(node, area))):
        if divider.split.across == across and pane in panes(divider.split):
            step = cells if direction in ("right", "down") else -cells
            return move_divider(node, divider, divider.position + step)
    return node


def minimum_span(node: Node, across: bool) -> int:
    if isinstance(node, str):
        return MIN_SPAN
    spans = minimum_span(node.first, across), minimum_span(node.second, across)
    return sum(spans) if node.across == across else max(spans)


def _first_span(split: Split, length: int, wanted: int) -> int:
    least = minimum_span(split.first, split.across)
    most = length - minimum_span(split.second, split.across)
    return length // 2 if most < least else max(least, min(most, wanted))


def _halves(split: Split, area: Rect) -> tuple[Rect, Rect]:
    length = area.span(split.across)[1]
    cut = _first_span(split, length, round(length * split.ratio))
    if split.across:
        return area._replace(width=cut), area._replace(x=area.x + cut, width=length - cut)
    return area._replace(height=cut), area._replace(y=area.y + cut, height=length - cut)


def _with_ratio(node: Node, route: Route, ratio: float) -> Node:
    if isinstance(node, str):
        return node
    if not route:
        return replace(node, ratio=ratio)
    if route[0]:
        return replace(node, second=_with_ratio(node.second, route[1:], ratio))
    return replace(node, first=_with_ratio(node.first, route[1:], ratio))
