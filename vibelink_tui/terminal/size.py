"""The size of a terminal, in cells."""

from typing import NamedTuple


class Size(NamedTuple):
    cols: int
    rows: int
