"""Substring search for words of any length and script, on one trigram index.

A search word holds no white space, so it occurs in a text only if it occurs in one of the text's
distinct words, and those are all that is indexed.

Trigrams cannot find a word of one or two characters, and many Korean words are that short. So each
word is indexed a second time with a gap between its characters: "·토·큰·" yields the trigrams
"·토·", "토·큰" and "·큰·", one for every character and one for every pair.
"""

import re
import unicodedata

# Longer texts would take seconds to index. They are rare, and are scanned instead.
MAX_INDEXED_CHARACTERS = 200_000

_GAP = "\x01"
_UNSEARCHABLE = re.compile("[\x00\x01\ud800-\udfff]")


def fold(text: str) -> str:
    """The form in which texts and queries are compared: composed, and without case."""
    return unicodedata.normalize("NFC", _UNSEARCHABLE.sub(" ", text).casefold())


def words_of(text: str) -> list[str]:
    return list(dict.fromkeys(fold(text).split()))


def index_entry(text: str) -> str:
    words = words_of(text)
    return " ".join(words) + " " + _GAP.join(["", *" ".join(words), ""])


def match_expression(words: list[str]) -> str:
    """An FTS5 query for all of `words`, in which nothing that was typed is an operator."""
    return " ".join('"' + _indexed_form(word).replace('"', '""') + '"' for word in words)


def _indexed_form(word: str) -> str:
    if len(word) == 1:
        return _GAP + word + _GAP
    return _GAP.join(word) if len(word) == 2 else word
