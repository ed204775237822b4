"""Results for people: tables and plain text."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rich.cells import cell_len

from vibelink_tui.base.text import one_line, printable

MAX_CELL = 60

_ACTS_ON_TERMINALS = re.compile("[\x05\x07\x08\x0e\x0f\x1b\x80-\x9f]")
_SIGNS_NOTE = "# Control characters are shown as signs. `--json` gives the exact patch.\n"


class Verbatim(str):
    """Output that must reach standard output as it is, escape sequences and all."""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "None.") -> str:
    """Aligned columns. Only the last may be long."""
    lines = [[*(_cell(value, MAX_CELL) for value in row[:-1]), _cell(row[-1])] for row in rows]
    if not lines:
        return empty
    lines.insert(0, [heading.upper() for heading in headings])
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )


def fields(record: Mapping[str, object]) -> str:
    """One `name  value` line for each field."""
    width = max(map(len, record), default=0)
    return "\n".join(f"{name:<{width}}  {_cell(value)}" for name, value in record.items())


def silent(_: object) -> str:
    return ""


def plain(result: object) -> str:
    """For a command with no `render` of its own."""
    if isinstance(result, Mapping):
        return fields(result)
    if isinstance(result, list):
        return "\n\n".join(map(plain, result))
    return "" if result is None else str(result)


def _cell(value: object, limit: int | None = None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else one_line(str(value), limit)


def as_patch(patch: str, notes: str = "") -> Verbatim:
    """`git apply` skips what comes before a patch, but needs its carriage returns intact."""
    shown, changed = _ACTS_ON_TERMINALS.subn(lambda found: printable(found[0]), patch)
    return Verbatim(notes + (_SIGNS_NOTE if changed else "") + shown)
