"""Control sequences as the emulator runs them: steps that need no more parsing."""

from collections.abc import Callable
from typing import Any

from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.look import change_of
from vibelink_tui.terminal.pen import pen_of


class OutputStep:
    """The effect of a control sequence. This one has none."""

    __slots__ = ()

    def run(self, device: Device) -> None:
        pass


class MoveTo(OutputStep):
    __slots__ = ("_x", "_y")

    def __init__(self, x: int, y: int) -> None:
        self._x = x
        self._y = y

    def run(self, device: Device) -> None:
        device.move_to(self._x, self._y)


class ChangePen(OutputStep):
    __slots__ = ("_kept", "_put")

    def __init__(self, parameters: str) -> None:
        self._kept, self._put = change_of(parameters)

    def run(self, device: Device) -> None:
        pen = device.pen
        device.pen = pen_of(pen.look & self._kept | self._put, pen.link)


class CallMethod(OutputStep):
    __slots__ = ("_method",)

    def __init__(self, method: Callable[[Device], None]) -> None:
        self._method = method

    def run(self, device: Device) -> None:
        method = self._method
        method(device)


class CallHandler(OutputStep):
    __slots__ = ("_argument", "_handler")

    def __init__(self, handler: Callable[[Device, Any], None], argument: object) -> None:
        self._handler = handler
        self._argument = argument

    def run(self, device: Device) -> None:
        handler = self._handler
        handler(device, self._argument)


class SeveralSteps(OutputStep):
    __slots__ = ("_steps",)

    def __init__(self, steps: list[OutputStep]) -> None:
        self._steps = steps

    def run(self, device: Device) -> None:
        for step in self._steps:
            step.run(device)
