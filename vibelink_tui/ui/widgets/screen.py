"""What every screen of ours is built on."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar

from rich.text import Text
from textual import events
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.geometry import Size as TextualSize
from textual.screen import ModalScreen, Screen

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Level, Notice
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.terminal.size import Size
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.canvas import clickable
from vibelink_tui.ui.widgets.open_screen import OpenScreen
from vibelink_tui.ui.widgets.private import GuardedApp, context_of
from vibelink_tui.ui.widgets.refused_prompts import RefusedPrompts

NARROW_COLUMNS, SHORT_ROWS = 64, 24  # below these a screen has the class -narrow, or -short

Event = TypeVar("Event")
Result = TypeVar("Result")
AnyScreen: TypeAlias = Screen[Any]


class ScreenHost(Protocol):
    """What a screen may ask of the view that shows it."""

    @property
    def events(self) -> EventBus: ...

    @property
    def open_screen(self) -> OpenScreen: ...

    @property
    def refused_prompts(self) -> RefusedPrompts: ...

    @property
    def size(self) -> Size: ...

    @property
    def attached(self) -> bool: ...

    @property
    def prefix_pending(self) -> bool: ...

    @property
    def pane(self) -> Pane | None:
        """The pane that has the focus in this view."""

    @property
    def workspace(self) -> Workspace | None: ...

    def go_to(self, pane: Pane) -> None: ...

    @property
    def notice(self) -> Notice | None:
        """The message on show."""

    def tell(self, text: str, level: Level = "info") -> None:
        """Show a message in this view alone."""

    def clear_notice(self) -> None: ...

    def copy(self, text: str) -> None:
        """Put text on the user's clipboard, and say how that went."""

    async def edit(self, text: str) -> str | None:
        """Let the user change text in their editor. None if they did not."""

    def capture_keys(self, pane: Pane, on_leave: Callable[[], None]) -> None:
        """Send keys to `pane`, unchanged, although a screen covers it. The prefix ends that."""

    def release_keys(self) -> None: ...


def key_hints(hints: Iterable[tuple[str, str]], width: int = 1000) -> Text:
    """`key word  key word`, as many as fit. A click on one posts its key as the action."""
    line = Text()
    for key, word in hints:
        hint = Text.assemble((key, theme.KEY), " ", (word, theme.DIM))
        if line.cell_len + hint.cell_len > width:
            break
        line.append_text(clickable(hint, key)).append("  ")
    return line


class HostApp(GuardedApp):
    view: ScreenHost

    def set_size(self, size: Size) -> None:
        self.post_message(events.Resize(TextualSize(*size), TextualSize(*size)))


class SizedScreen(Screen[Result]):
    app: HostApp

    @property
    def view(self) -> ScreenHost:
        return self.app.view

    def on_resize(self, event: events.Resize) -> None:
        # A layout sends its screen a Resize of its own, which can supersede a newer one.
        if event.size != self.app.size:
            self.app.set_size(self.view.size)

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        # Textual pops whichever screen is in front, and a busy one can still have keys queued.
        return super().dismiss(result) if self.is_active else AwaitComplete()


class _Listening(SizedScreen[Result]):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._subscriptions: list[Callable[[], None]] = []

    def listen(self, kind: type[Event], callback: Callable[[Event], object]) -> None:
        """Follow an event of the server for as long as this screen is mounted."""

        def in_context(event: Event) -> None:
            if self.is_attached:
                with context_of(self):
                    callback(event)

        self._subscriptions.append(self.view.events.subscribe(kind, in_context))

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
