"""Substring search for words of any length and script, on one trigram index.

A search word holds no white space, so it occurs in a text only if it occurs in one of the text's
distinct words, and those are all that is indexed.

Trigrams cannot find a word of one or two characters, and many Korean words are that short. So each
word is indexed a second time with a gap between its characters: "·토·큰·" yields the trigrams
"·토·", "토·큰" and "·큰·", one for every character and one for every pair.

The index keeps no positions, which would be most of the file. So it only finds the texts that have
all of a word's trigrams, and `holds` decides.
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


def holds(prompt: str, text: str, words: str) -> bool:
    """`words` are folded, with spaces between them."""
    folded = fold(f"{prompt}\n{text}")
    return all(word in folded for word in words.split(" "))


def index_entry(prompt: str, text: str) -> str:
    words = words_of(f"{prompt}\n{text}")
    return " ".join(words) + " " + _GAP.join(["", *" ".join(words), ""])


def match_expression(words: list[str]) -> str:
    """An FTS5 query for all of `words`, in which nothing that was typed is an operator."""
    forms = map(_indexed_form, words)
    trigrams = dict.fromkeys(form[at : at + 3] for form in forms for at in range(len(form) - 2))
    return " ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams)


def _indexed_form(word: str) -> str:
    if len(word) == 1:
        return _GAP + word + _GAP
    return _GAP.join(word) if len(word) == 2 else word
