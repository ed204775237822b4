"""A limit on the memory of caches that all terminals share."""

from typing import Any


class CacheBudget:
    """Bounds a group of caches by emptying them all when together they have grown too large."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes  # by estimate
        self._caches: list[dict[Any, Any]] = []
        self._bytes = 0

    def charge(self, cache: dict[Any, Any], size: int) -> None:
        """Account for an entry that is about to go into `cache`."""
        self._bytes += size
        if self._bytes > self._max_bytes:
            while self._caches:
                self._caches.pop().clear()
            self._bytes = size
        if not cache:
            self._caches.append(cache)
