"""The table of commands. A command is a function, and its signature declares what it takes.

A parameter annotated with `Flag`, `Positional` or `Trailing` is an argument. Any other is a
service, which is supplied by its type.
"""

import importlib.util
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from vibelink_tui.base.text import printable
from vibelink_tui.commands.engine.output import Verbatim, plain

Json: TypeAlias = Mapping[str, object] | Sequence[object] | None
Handler = TypeVar("Handler", bound=Callable[..., Any])

DEFAULT_TIMEOUT = 10.0


@dataclass(frozen=True)
class Flag:
    """`--name VALUE`, or a switch for a bool. One that is a list may be repeated."""

    help: str
    stdin: bool = False  # whether `-` stands for standard input
    name: str | None = None  # where it is not the parameter's


@dataclass(frozen=True)
class Positional:
    """A bare word; a list takes all the rest. It may also be given as a flag."""

    help: str
    stdin: bool = False
    name: str | None = None


@dataclass(frozen=True)
class Trailing:
    """The words after `--`."""

    help: str


@dataclass(frozen=True)
class Parameter:
    keyword: str
    mark: Flag | Positional | Trailing
    kind: type  # of one value
    choices: tuple[str, ...]
    many: bool
    required: bool
    default: Any

    @property
    def flag(self) -> str:
        name = None if isinstance(self.mark, Trailing) else self.mark.name
        return "--" + (name or self.keyword.strip("_").replace("_", "-")).removeprefix("--")

    @property
    def placeholder(self) -> str:
        return "|".join(self.choices) or self.flag[2:].upper().replace("-", "_")


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[..., Any]
    examples: Sequence[str]
    render: Callable[[Any], str] | None
    local: bool
    needs_server: bool
    streams: bool
    timeout: float | None
    hint: str
    repeats: bool

    @property
    def description(self) -> str:
        return inspect.getdoc(self.run) or ""

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0].removesuffix(".")

    @cached_property
    def parameters(self) -> list[Parameter]:
        declared = inspect.signature(self.run).parameters.values()
        arguments = (each for each in declared if each.name not in self.needs)
        return [_parameter(each, self._hints[each.name]) for each in arguments]

    @cached_property
    def needs(self) -> Mapping[str, Any]:
        """The type of each service that it uses, by the parameter's name."""
        hints = self._hints.items()
        return {name: hint for name, hint in hints if get_origin(hint) is not Annotated}

    @cached_property
    def _hints(self) -> Mapping[str, Any]:
        hints = get_type_hints(self.run, include_extras=True)
        return {name: hint for name, hint in hints.items() if name != "return"}

    def as_text(self, result: Json) -> str:
        """Its result, for people."""
        text = (self.render or plain)(result)
        return text if isinstance(text, Verbatim) else printable(text)


_commands: dict[str, Command] = {}


def command(
    name: str,
    *,
    examples: Sequence[str] = (),
    render: Callable[[Any], str] | None = None,
    local: bool = False,
    needs_server: bool = True,
    streams: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    hint: str = "",
    repeats: bool = False,
) -> Callable[[Handler], Handler]:
    """Enter a function in the table. Its docstring is its help.

    `render` gives the result to people. A `local` command is a plain function that runs in the
    client. One that does not `needs_server` runs in the server if there is one, else in the client.
    One that `streams` prints as it goes. `hint` is its word in the bottom line. The key of one
    that `repeats` may be held down after one prefix.
    """

    def register(run: Handler) -> Handler:
        needs = needs_server and not local
        _commands[name] = Command(
            name, run, examples, render, local, needs, streams, timeout, hint, repeats
        )
        return run

    return register


@cache
def all_commands() -> Mapping[str, Command]:
    package = importlib.import_module("vibelink_tui.commands")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return dict(sorted(_commands.items()))


def find(words: Sequence[str]) -> Command | None:
    """The command that `words` begin with. A local one is found without importing the rest."""
    names = (" ".join(words[:2]), " ".join(words[:1]))
    module = f"vibelink_tui.commands.{names[1]}"
    if names[0] not in _commands and names[1].isidentifier() and importlib.util.find_spec(module):
        importlib.import_module(module)
    if not any(name in _commands for name in names):
        all_commands()
    return next((_commands[name] for name in names if name in _commands), None)


def _parameter(declared: inspect.Parameter, hint: Any) -> Parameter:
    kind, mark = get_args(hint)
    if get_origin(kind) in (Union, UnionType):
        kind = get_args(kind)[0]
    many = get_origin(kind) in (list, tuple, Sequence)
    if many:
        kind = get_args(kind)[0]
    choices: tuple[str, ...] = ()
    if get_origin(kind) is Literal:
        kind, choices = str, get_args(kind)
    elif hasattr(kind, "__members__"):
        choices = tuple(member.value for member in kind)
    required = declared.default is declared.empty
    default = None if required else declared.default
    return Parameter(declared.name, mark, kind, choices, many, required and not many, default)
