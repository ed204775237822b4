"""Small pieces of text that several parts of the screen need."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

SEPARATOR = Text.assemble((" · ", "dim"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(*parts: str | Text | None) -> Text:
    """The parts that have anything to say, with dots between them."""
    return SEPARATOR.join(Text.assemble(part) for part in parts if part)


def spread(left: Text, right: Text, width: int) -> Text:
    """One row with a text at each end. The left one gives way."""
    left = left.copy()
    left.truncate(max(1, width - right.cell_len), overflow="ellipsis", pad=True)
    return Text.assemble(left, right)


def shortened(path: str, width: int) -> str:
    """A path in `width` cells. Its folders give way first, from the middle."""
    if cell_len(path) <= width:
        return path
    name = path[max(0, path.rfind("/")) :]
    kept = name if cell_len(name) < width else name[-max(1, width // 2) :]
    while cell_len(kept) >= max(2, width):
        kept = kept[1:]
    start = path if kept == name else name.removeprefix("/")
    return f"{set_cell_size(start, max(0, width - 1 - cell_len(kept)))}…{kept}"
