"""What a command's parameters are supplied from. Each is found by its type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_type_hints

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.wire.errors import VibeLinkError

T = TypeVar("T")


class PerCall:
    """The base of a dataclass that is made for each call, with its fields supplied by type."""


@dataclass(frozen=True)
class Uptime:
    started_at: float


@dataclass(frozen=True)
class Absence:
    """Why no server answered. It is there only for a command that runs in the client."""

    error: VibeLinkError


class Services:
    def __init__(self, *services: object) -> None:
        self._providers: dict[type, Callable[[Call], object]] = {Call: lambda call: call}
        self._by_type: dict[type, Any] = {}
        self.add(*services)

    def __getitem__(self, kind: type[T]) -> T:
        """For the places that build parts of the interface. A part is handed its own services."""
        return cast(T, self._by_type[kind])

    def add(self, *services: object) -> None:
        for service in services:
            self.add_as(type(service), service)

    def add_as(self, kind: type[T], service: T) -> None:
        """For one that is asked for by its base class."""
        self._by_type[kind] = service
        self._providers[kind] = _always(service)

    def provide(self, kind: Callable[..., T], provider: Callable[[Call], T]) -> None:
        """For a service that depends on who asks."""
        assert isinstance(kind, type)  # mypy's `type[T]` would refuse a protocol
        self._providers[kind] = provider

    def supply(self, needs: Mapping[str, Any], call: Call) -> dict[str, object]:
        """A value for each named type. One written `X | None` is None where there is no X."""
        return {name: self._supply(hint, call) for name, hint in needs.items()}

    def _supply(self, hint: Any, call: Call) -> object:
        kind, *optional = get_args(hint) or (hint,)
        if provider := self._providers.get(kind):
            return provider(call)
        if optional:
            return None
        if issubclass(kind, PerCall):
            return kind(**self.supply(_fields_of(kind), call))
        raise LookupError(f"No {kind.__name__} is registered")


def _always(service: object) -> Callable[[Call], object]:
    return lambda _: service


@cache
def _fields_of(kind: type) -> Mapping[str, Any]:
    return get_type_hints(kind)
