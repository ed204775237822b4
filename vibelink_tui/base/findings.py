"""One line of `vibelink doctor`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    area: str
    ok: bool
    text: str
    fix: str = ""
