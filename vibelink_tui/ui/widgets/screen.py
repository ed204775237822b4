"""What every screen of ours is built on."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen

from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable
from vibelink_tui.ui.widgets.private import context_of

if TYPE_CHECKING:
    from vibelink_tui.commands.engine.runtime import Runtime
    from vibelink_tui.ui.client.app import VibeLinkApp

Event = TypeVar("Event")
Result = TypeVar("Result")


def key_hints(hints: Iterable[tuple[str, str]], width: int = 1000) -> Text:
    """`key word  key word`, as many as fit. A click on one posts its key as the action."""
    line = Text()
    for key, word in hints:
        hint = Text.assemble((key, theme.KEY), " ", (word, theme.DIM))
        if line.cell_len + hint.cell_len > width:
            break
        line.append_text(clickable(hint, key)).append("  ")
    return line


class SizedScreen(Screen[Result]):
    app: "VibeLinkApp"

    def on_resize(self, event: events.Resize) -> None:
        # A layout sends its screen a Resize of its own, which can supersede a newer one.
        if event.size != self.app.size:
            self.app.set_size(self.app.interface.size)


class _Listening(SizedScreen[Result]):
    def __init__(self, runtime: "Runtime | None" = None, **options: Any) -> None:
        super().__init__(**options)
        if runtime is not None:
            self.runtime = runtime
        self._subscriptions: list[Callable[[], None]] = []

    def listen(self, kind: type[Event], callback: Callable[[Event], object]) -> None:
        """Follow a runtime event for as long as this screen is mounted."""

        def in_context(event: Event) -> None:
            if self.is_attached:
                with context_of(self):
                    callback(event)

        self._subscriptions.append(self.runtime.events.subscribe(kind, in_context))

    def on_unmount(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()


class FullScreen(_Listening[None]):
    """Covers the panes, which keep their size."""

    def repaint(self) -> None:
        """The prefix was pressed or answered. For a screen that shows that."""


class Dialog(_Listening[Result], ModalScreen[Result]):
    """Floats over the panes. Give its frame the class `box`. Esc dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "dismiss(None)")]
