"""The bus by which a lower package tells a higher one what has happened."""

from collections.abc import Callable
from typing import Any, TypeVar

from vibelink_tui.base.background import report_failure

Event = TypeVar("Event")


class EventBus:
    """Calls subscribers at once and in order. One that raises harms no other."""

    def __init__(self) -> None:
        self._subscribers: dict[type, tuple[Callable[[Any], object], ...]] = {}

    def subscribe(
        self, kind: type[Event], callback: Callable[[Event], object], *, first: bool = False
    ) -> Callable[[], None]:
        """Returns the function that ends the subscription. One that is `first` jumps the queue."""
        others = self._subscribers.get(kind, ())
        self._subscribers[kind] = (callback, *others) if first else (*others, callback)

        def unsubscribe() -> None:
            self._subscribers[kind] = tuple(c for c in self._subscribers[kind] if c is not callback)

        return unsubscribe

    def publish(self, event: object) -> None:
        for callback in self._subscribers.get(type(event), ()):
            try:
                callback(event)
            except Exception as error:
                report_failure(f"handling {type(event).__name__}", error)


class EventScope(EventBus):
    """The bus for a part that does not last. Closing it ends every subscription made through it."""

    def __init__(self, bus: EventBus) -> None:
        self._bus = bus
        self._open: set[Callable[[], None]] = set()

    def subscribe(
        self, kind: type[Event], callback: Callable[[Event], object], *, first: bool = False
    ) -> Callable[[], None]:
        end = self._bus.subscribe(kind, callback, first=first)
        self._open.add(end)

        def unsubscribe() -> None:
            self._open.discard(end)
            end()

        return unsubscribe

    def publish(self, event: object) -> None:
        self._bus.publish(event)

    def close(self) -> None:
        while self._open:
            self._open.pop()()
