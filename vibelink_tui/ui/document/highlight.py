"""Syntax colours from the terminal's own palette."""

import asyncio
import os
from functools import lru_cache

from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.text import Text

# Some lexers take quadratic time on a long line, and such lines are data rather than code.
LONGEST_COLOURED_LINE = 400

# Red and green are left to the diff. Yellow and white vanish on light backgrounds.
_THEME = ANSISyntaxTheme(
    {
        ("Comment",): Style(dim=True, italic=True),
        ("Comment", "Preproc"): Style(color="magenta"),
        ("Keyword",): Style(color="magenta"),
        ("Operator", "Word"): Style(color="magenta"),
        ("Keyword", "Type"): Style(color="blue"),
        ("Name", "Builtin"): Style(color="blue"),
        ("Name", "Decorator"): Style(color="blue"),
        ("Name", "Tag"): Style(color="blue"),
        ("Name", "Class"): Style(bold=True),
        ("Name", "Function"): Style(bold=True),
        ("Literal",): Style(color="cyan"),
        ("Generic", "Deleted"): Style(color="red"),
        ("Generic", "Inserted"): Style(color="green"),
        ("Generic", "Heading"): Style(bold=True),
        ("Generic", "Subheading"): Style(color="cyan"),
    }
)


class Highlighter:
    def __init__(self, syntax: Syntax | None = None) -> None:
        self._syntax = syntax

    def lines(self, code: str) -> list[Text]:
        """One text for each line of `code`."""
        plain = code.split("\n")
        if self._syntax and max(map(len, plain)) <= LONGEST_COLOURED_LINE:
            coloured = self._syntax.highlight(code + "\n")
            if coloured.plain == code + "\n":  # a few lexers drop or reorder text
                coloured.style = ""
                return list(coloured.split("\n", allow_blank=True))[: len(plain)]
        return [Text(line) for line in plain]


async def for_language(name: str) -> Highlighter:
    """Loading a lexer imports it and compiles its patterns, so that is done off the loop."""
    return await asyncio.to_thread(_for_language, name.lower()) if name else Highlighter()


async def for_file(path: str) -> Highlighter:
    stem, suffix = os.path.splitext(os.path.basename(path))
    return await asyncio.to_thread(_for_file_name, f"file{suffix}" if suffix else stem)


@lru_cache(maxsize=64)
def _for_language(name: str) -> Highlighter:
    lexer = Syntax("", name).lexer
    return Highlighter(Syntax("", lexer, theme=_THEME) if lexer else None)


@lru_cache(maxsize=64)
def _for_file_name(name: str) -> Highlighter:
    return _for_language(Syntax.guess_lexer(name))
