"""Whose variables git runs with. Filters, LFS and hooks are found on the caller's PATH."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar


class GitCaller:
    """The caller is kept in the context, which follows a command into its threads and tasks."""

    def __init__(self) -> None:
        self.usual: Callable[[], Mapping[str, str]] = lambda: os.environ  # for background work
        self._current: ContextVar[dict[str, str] | None] = ContextVar("git caller", default=None)

    @property
    def env(self) -> Mapping[str, str]:
        return dict(self._current.get() or self.usual())

    @contextmanager
    def acting_for(self, env: Mapping[str, str]) -> Iterator[None]:
        """A caller without a PATH, such as a plugin's bare spawn, has nothing better to offer."""
        current = dict(env) if "PATH" in env else {}
        token = self._current.set(current)
        try:
            yield
        finally:
            current.clear()  # a timer that the command set up has a copy of the context
            self._current.reset(token)


GIT_CALLER = GitCaller()
