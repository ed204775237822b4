"""Finds the URLs and the `file:line` places in some rows of a terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from vibelink_tui.terminal.emulator import Terminal
from vibelink_tui.terminal.search import Paragraph

_URL = re.compile(r"https?://[^\s<>\"`\u2500-\u257f]+")  # a box drawn around it is no part of it
_PATH = r"(?<![\w./~@+-])(?P<path>[\w./~@+-]{1,1024})"
_PLACES = (
    re.compile(r'File "(?P<path>[^"]{1,1024})", line (?P<line>[0-9]{1,9})'),  # Python
    re.compile(_PATH + r":(?P<line>[0-9]{1,9})"),
    re.compile(_PATH + r"\((?P<line>[0-9]{1,9}),[0-9]+\)"),  # TypeScript and .NET
)
_OPENERS = {")": "(", "]": "[", "}": "{"}


@dataclass(frozen=True, slots=True)
class FilePlace:
    path: str
    line: int


FoundLink: TypeAlias = str | FilePlace  # a URL, or a place that may or may not exist


def find_links(terminal: Terminal, rows: range) -> list[FoundLink]:
    """The lowest first, each once. A wrapped line counts whole."""
    found: list[FoundLink] = []
    row = rows.stop - 1
    while row >= rows.start:
        paragraph = Paragraph(terminal, row)
        for number in paragraph.rows:
            targets = (pen.style.link for pen in terminal.line(number).pens)
            found += (url for url in dict.fromkeys(targets) if url and _URL.fullmatch(url))
        found += _links_in(paragraph.text)
        row = paragraph.rows.start - 1
    return list(dict.fromkeys(found))


def _links_in(text: str) -> Iterator[FoundLink]:
    for match in _URL.finditer(text):
        yield _without_punctuation(match[0])
    rest = _URL.sub(" ", text)
    for pattern in _PLACES:
        for match in pattern.finditer(rest):
            yield FilePlace(match["path"], int(match["line"]))


def _without_punctuation(url: str) -> str:
    """The sentence's own: a full stop, or a bracket that the URL did not open."""
    unopened = {close: url.count(close) - url.count(opener) for close, opener in _OPENERS.items()}
    end = len(url)
    while (last := url[end - 1]) in ".,;:!?'*" or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        end -= 1
    return url[:end]
