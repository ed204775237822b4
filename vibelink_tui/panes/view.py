"""What the runtime and the commands may ask of the user interface, which is above them."""

from collections.abc import Callable, Mapping
from typing import Protocol


class View(Protocol):
    @property
    def attached(self) -> bool:
        """Whether any terminal shows VibeLink."""

    @property
    def has_focus(self) -> bool:
        """Whether one of those terminals is the window that the user is in."""

    def is_looking_at(self, pane_id: str) -> bool:
        """Whether that pane has the focus, uncovered, in a terminal that has the focus."""

    def open(self, name: str) -> None:
        """Do what `vibelink view NAME` names."""

    def copy(self, text: str) -> None:
        """Put text on the user's clipboard, and say how that went."""

    async def edit(self, text: str) -> str | None:
        """Let the user change text in their editor. None if they did not."""

    def write(self, sequence: Callable[[Mapping[str, str]], str]) -> None:
        """Send every attached terminal the escape sequence that suits its environment."""

    def set_title(self, title: str | None) -> None:
        """Set the window title of every terminal, also of those that attach later."""
