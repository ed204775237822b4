"""Which new line an old one became, and which words changed between the two."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

ALIKE = 0.4  # the share of two lines that must match for them to count as one line, changed
REFLOWED = 0.6  # the same, for lines that are compared as one text
MOST_COMPARISONS = 1600  # beyond this, lines are paired by their place alone
MOST_TOKENS = 400  # beyond this, all between the common start and the common end is marked

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_INK = re.compile(r"\w+|\S")
_HARDLY_ANYTHING = re.compile(r"\s*|\W")
_WORD = re.compile(rb"[\w\x80-\xff]+")

Span = tuple[int, int]


def pair_lines(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Pairs of indexes, rising on both sides, of the lines that are most alike."""
    if len(old) == len(new) == 1 or len(old) * len(new) > MOST_COMPARISONS:
        return [(index, index) for index in range(min(len(old), len(new)))]
    ours, theirs = ([_words(line) for line in side] for side in (old, new))
    # best[j] is the score and the pairs for the old lines so far and the first j new ones.
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(new) + 1)
    for i, words in enumerate(ours):
        row = [best[0]]
        for j, others in enumerate(theirs):
            likeness = 2 * len(words & others) / (len(words) + len(others))
            options = [row[j], best[j + 1]]
            if likeness >= ALIKE:
                options.append((best[j][0] + likeness, (*best[j][1], (i, j))))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    return list(best[-1][1])


def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The stretches of each line that differ. None, if so much does that marks would not help."""
    ours, theirs = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(ours), len(theirs)) > MOST_TOKENS:
        start = common_length(old, new)
        end = common_length(old[start:][::-1], new[start:][::-1])
        return [(start, len(old) - end)], [(start, len(new) - end)]
    old_at, new_at = (list(accumulate(map(len, side), initial=0)) for side in (ours, theirs))
    spans: tuple[list[Span], list[Span]] = ([], [])
    same = 0
    for tag, i, i_end, j, j_end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        if tag == "equal":
            same += len(old[old_at[i] : old_at[i_end]].strip())
        else:
            _extend(spans[0], old, old_at[i], old_at[i_end])
            _extend(spans[1], new, new_at[j], new_at[j_end])
    return spans if same >= ALIKE * min(len(old.strip()), len(new.strip())) else ([], [])


def changed_across_lines(
    old: Sequence[str], new: Sequence[str]
) -> tuple[list[list[Span]], list[list[Span]]] | None:
    """Each line's marks, for a few lines that were broken up or joined. None if they were not."""
    ours, theirs = (
        [(n, word) for n, line in enumerate(side) for word in _INK.finditer(line)]
        for side in (old, new)
    )
    if max(len(ours), len(theirs)) > MOST_TOKENS:
        return None
    words = [[word[0] for _, word in side] for side in (ours, theirs)]
    matcher = SequenceMatcher(None, words[0], words[1], False)
    if matcher.ratio() < REFLOWED:
        return None
    marks: tuple[list[list[Span]], list[list[Span]]] = ([[] for _ in old], [[] for _ in new])
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        for side, changed in enumerate([ours[i:i_end], theirs[j:j_end]] if tag != "equal" else []):
            for number, word in changed:
                _extend(marks[side][number], word.string, *word.span())
    return marks


def common_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How much of their start two texts share. By halving, since a line may have megabytes."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _words(line: bytes) -> set[bytes]:
    return set(_WORD.findall(line[:MOST_TOKENS])) or {line[:MOST_TOKENS].strip()}


def _extend(spans: list[Span], line: str, start: int, end: int) -> None:
    """Marks with only space or one sign between them read better as one."""
    if start == end:
        return
    if spans and _HARDLY_ANYTHING.fullmatch(line, spans[-1][1], start):
        start = spans.pop()[0]
    spans.append((start, end))
