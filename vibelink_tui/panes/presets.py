"""The ready-made layouts, under the names that tmux gives them. The first pane is the main one."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from vibelink_tui.panes.layout import Node, Rect, Split, minimum_span

Preset: TypeAlias = Literal[
    "even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled"
]

PRESETS: tuple[Preset, ...] = get_args(Preset)
MAIN_SHARE = 0.6


def build(preset: Preset, pane_ids: Sequence[str]) -> Node:
    main, *others = pane_ids
    if not others:
        return main
    if preset == "tiled":
        columns = math.ceil(math.sqrt(len(pane_ids)))
        rows = [pane_ids[start : start + columns] for start in range(0, len(pane_ids), columns)]
        return _even([_even(row, across=True) for row in rows], across=False)
    across = preset in ("even-horizontal", "main-vertical")
    if preset.startswith("even"):
        return _even(pane_ids, across=across)
    return Split(across, main, _even(others, across=not across), MAIN_SHARE)


def fits(root: Node, area: Rect) -> bool:
    return minimum_span(root, True) <= area.width and minimum_span(root, False) <= area.height


def following(root: Node, pane_ids: Sequence[str], area: Rect) -> Node:
    """The next preset that has room. After a layout made by hand, that is the first."""
    built = list(dict.fromkeys(build(preset, pane_ids) for preset in PRESETS))
    after = built.index(root) + 1 if root in built else 0
    return next((each for each in built[after:] + built[:after] if fits(each, area)), root)


def _even(nodes: Sequence[Node], *, across: bool) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    return Split(across, nodes[0], _even(nodes[1:], across=across), 1 / len(nodes))
