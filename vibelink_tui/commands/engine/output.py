"""Results for people: tables and plain text."""

from collections.abc import Iterable, Mapping, Sequence

from rich.cells import cell_len

from vibelink_tui.base.text import one_line

MAX_CELL = 60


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
