"""Names for the branches of agents that are started in worktrees."""

import itertools
import re
from collections.abc import Callable, Sequence

_WORDS = 4
_LONGEST = 32
_FILLER = frozenset({"a", "an", "and", "for", "in", "of", "please", "the", "to"})


def suggest_branch(prompt: str) -> str:
    """ "Fix the login test" gives fix-login-test."""
    words = [word for word in re.findall(r"[^\W_]+", prompt[:500].lower()) if word not in _FILLER]
    return "-".join(words[:_WORDS])[:_LONGEST].strip("-") or "work"


def unused_branches(wanted: Sequence[str], exists: Callable[[str], bool]) -> list[str]:
    """`wanted`, with a number after each name that is taken or repeated."""
    names: list[str] = []
    for name in wanted:
        candidates = itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2)))
        names.append(next(c for c in candidates if c not in names and not exists(c)))
    return names
