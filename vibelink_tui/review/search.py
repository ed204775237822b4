"""Substring search for words of any length and script, on one index.

A search word holds no white space, so it can occur only inside one of a text's words. The index
has every run of one, two or three characters of those: many Korean words are that short.

It keeps no positions, which would be most of the file. So it finds the texts that have all of a
word's runs, and `holds` decides.
"""

import re
import unicodedata

# Longer texts would take seconds to index. They are rare, and are scanned instead.
MAX_INDEXED_CHARACTERS = 200_000

_RUN_SIZES = (1, 2, 3)
_UNSEARCHABLE = re.compile("[\x00\x01\ud800-\udfff]")


def fold(text: str) -> str:
    """The form in which texts and queries are compared: composed, and without case."""
    return unicodedata.normalize("NFC", _UNSEARCHABLE.sub(" ", text).casefold())


def words_of(text: str) -> list[str]:
    return list(dict.fromkeys(fold(text).split()))


def holds(prompt: str, text: str, words: str) -> bool:
    """`words` are folded, with spaces between them."""
    folded = fold(f"{prompt}\n{text}")
    return all(word in folded for word in words.split(" "))


def index_entry(prompt: str, text: str) -> str:
    words = " ".join(words_of(f"{prompt}\n{text}"))
    runs = {words[at : at + size] for size in _RUN_SIZES for at in range(len(words))}
    return " ".join(_token(run) for run in runs if " " not in run)


def match_expression(words: list[str]) -> str:
    """An FTS5 query for all of `words`, in which nothing that was typed is an operator."""
    size = max(_RUN_SIZES)
    runs = (word[at : at + size] for word in words for at in range(max(1, len(word) + 1 - size)))
    return " ".join(map(_token, dict.fromkeys(runs)))


def _token(run: str) -> str:
    return run.encode().hex()
