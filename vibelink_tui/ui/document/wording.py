"""Small pieces of text that several parts of the screen need."""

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
