"""The attached clients. They mirror one view, which has the size of the one that typed last."""

from collections.abc import Iterator

from vibelink_tui.terminal import InputModes
from vibelink_tui.ui.client.connection import Client


class Mirrors:
    def __init__(self) -> None:
        self._clients: list[Client] = []  # the one that typed last is last

    def __iter__(self) -> Iterator[Client]:
        return iter(list(self._clients))

    @property
    def active(self) -> Client | None:
        return self._clients[-1] if self._clients else None

    @property
    def modes(self) -> InputModes:
        return self.active.modes if self.active else InputModes()

    def activate(self, client: Client) -> None:
        self._clients = [*(other for other in self._clients if other is not client), client]

    def remove(self, client: Client) -> None:
        self._clients.remove(client)

    def send(self, sequence: str) -> None:
        for client in self._clients:
            client.send(sequence)

    def show(self, frame: str) -> None:
        for client in self._clients:
            client.show(frame, self._clients[-1].size)
