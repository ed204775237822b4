"""A command with its arguments, ready to run. A command line, a key and a click each make one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.services import Services
from vibelink_tui.commands.engine.table import Command, Trailing, all_commands


@dataclass(frozen=True)
class Invocation:
    command: Command
    arguments: Mapping[str, Any]
    timeout: float | None
    scope: str | None = None  # the `--workspace` that goes with a `--pane`
    json: bool = False

    @property
    def wants_stdin(self) -> bool:
        return self._stdin_keyword is not None

    def with_stdin(self, text: str) -> "Invocation":
        """With `text` for the argument that was given as `-`."""
        return replace(self, arguments={**self.arguments, str(self._stdin_keyword): text})

    def run(self, services: Services, call: Call) -> Any:
        """Call the function. For a coroutine function, the result is still to be awaited."""
        # Lists are copied, since a key's invocation is run again and again.
        lists = {
            each.keyword: list(self.arguments.get(each.keyword, each.default or ()))
            for each in self.command.parameters
            if each.many
        }
        supplied = services.supply(self.command.needs, call)
        return self.command.run(**supplied, **{**self.arguments, **lists})

    @property
    def _stdin_keyword(self) -> str | None:
        for parameter in self.command.parameters:
            mark = parameter.mark
            reads = not isinstance(mark, Trailing) and mark.stdin
            if reads and self.arguments.get(parameter.keyword, parameter.default) == "-":
                return parameter.keyword
        return None


def bind(target: Callable[..., Any] | str, /, **arguments: Any) -> Invocation:
    """The invocation of a command, given as its function or its name, with typed arguments."""
    for command in all_commands().values():
        if target in (command.name, command.run):
            break
    else:
        raise LookupError(f"{target!r} is not a command")
    unknown = arguments.keys() - {each.keyword for each in command.parameters}
    missing = {each.keyword for each in command.parameters if each.required} - arguments.keys()
    if unknown or missing:
        raise TypeError(f"`{command.name}` has wrong arguments: {sorted(unknown | missing)}")
    return Invocation(command, arguments, command.timeout)
