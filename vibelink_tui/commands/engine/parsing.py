"""A command line to a command and its arguments.

`argparse` would not do: it exits with 2, which blocks an agent, and it takes a value that starts
with a dash, as many a prompt does, for a flag.
"""

import difflib
import math
import shlex
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.table import (
    Command,
    Flag,
    Parameter,
    Positional,
    Trailing,
    all_commands,
    find,
)
from vibelink_tui.wire.argv import CommandLine
from vibelink_tui.wire.errors import InvalidArguments

_KIND_NAMES = {int: "a whole number", float: "a number"}
# Any command that takes --pane also takes this, to say where a title is looked up.
_SCOPE = Parameter("", Flag("", name="workspace"), str, (), False, False, None)


def read_line(argv: list[str]) -> CommandLine:
    """Split a command line as its command's flags require: a flag's value is never a flag."""
    line = CommandLine(argv)
    if command := find(line.words):
        valued = [p.flag for p in _flags(command).values() if p.kind is not bool]
        line = CommandLine(argv, valued)
    if line.help:
        line.words = ["help", *(word for word in line.words[:2] if not word.startswith("-"))]
        line.trailing = []
    return line


def parse(line: CommandLine) -> Invocation:
    if line.host is not None:  # from a key or the palette; a script's is forwarded as it is
        remote = {"name": line.host, "command": line.for_host}
        return Invocation(lookup(["host", "run"]), remote, None)
    command = lookup(line.words)
    if line.timeout is not None and line.timeout_seconds() is None:
        raise InvalidArguments(f"--timeout takes a positive number of seconds: {line.timeout!r}.")
    flags = _flags(command)
    arguments: dict[str, Any] = {}
    words = iter(line.words[len(command.name.split()) :])
    for word in words:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            if name not in flags:
                raise _usage(command, f"Unknown flag {name}.{_did_you_mean(name, flags)}")
            parameter = flags[name]
            if parameter.kind is bool and equals:
                raise _usage(command, f"{name} takes no value.")
            given = value if equals or parameter.kind is bool else next(words, None)
            if given is None:
                raise _usage(command, f"{name} needs a value.")
            _store(command, arguments, parameter, name, given)
        else:
            parameter = _next_positional(command, arguments, word)
            _store(command, arguments, parameter, parameter.placeholder, word)
    _finish(command, arguments, line.trailing)
    scope = arguments.pop(_SCOPE.keyword, None)
    timeout = line.timeout_seconds() or command.timeout
    return Invocation(command, arguments, timeout, scope, line.json)


@lru_cache(maxsize=1024)
def parse_binding(text: str) -> Invocation:
    """A command line as a key binding or the palette holds it. Each is parsed once."""
    return parse(read_line(split_words(text)))


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InvalidArguments(f"Cannot read the command: {error}.") from None


def lookup(words: list[str]) -> Command:
    if command := find(words):
        return command
    group = words[0] if words else ""
    actions = [n.split()[1] for n in all_commands() if n.startswith(f"{group} ")]
    if not actions:
        groups = dict.fromkeys(name.split()[0] for name in all_commands())
        raise InvalidArguments(
            f"Unknown command {group!r}.{_did_you_mean(group, groups)} See `vibelink --help`."
        )
    if len(words) > 1 and not words[1].startswith("-"):
        problem = f"Unknown action {words[1]!r}.{_did_you_mean(words[1], actions)}"
    else:
        problem = "An action is missing."
    raise InvalidArguments(f"{problem} `vibelink {group}` has: {', '.join(actions)}.")


def _flags(command: Command) -> dict[str, Parameter]:
    flags = {p.flag: p for p in command.parameters if not isinstance(p.mark, Trailing)}
    return {_SCOPE.flag: _SCOPE, **flags} if "--pane" in flags else flags


def _next_positional(command: Command, arguments: dict[str, Any], word: str) -> Parameter:
    for parameter in command.parameters:
        open_ = parameter.many or parameter.keyword not in arguments
        if isinstance(parameter.mark, Positional) and open_:
            return parameter
    raise _usage(command, f"Unexpected argument {word[:40]!r}.")


def _store(
    command: Command, arguments: dict[str, Any], parameter: Parameter, name: str, text: str
) -> None:
    if parameter.choices and text not in parameter.choices:
        raise _usage(command, f"{name} must be one of {', '.join(parameter.choices)}: {text!r}.")
    try:
        value = True if parameter.kind is bool else parameter.kind(text)
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(text)
    except ValueError:
        raise _usage(command, f"{name} takes {_KIND_NAMES[parameter.kind]}: {text!r}.") from None
    if parameter.many:
        arguments.setdefault(parameter.keyword, []).append(value)
    elif parameter.keyword in arguments:
        raise _usage(command, f"{name} was given twice.")
    else:
        arguments[parameter.keyword] = value


def _finish(command: Command, arguments: dict[str, Any], trailing: list[str]) -> None:
    for parameter in command.parameters:
        if isinstance(parameter.mark, Trailing):
            arguments[parameter.keyword], trailing = trailing, []
        elif parameter.required and parameter.keyword not in arguments:
            name = parameter.flag if isinstance(parameter.mark, Flag) else parameter.placeholder
            raise _usage(command, f"{name} is required.")
    if trailing:
        raise _usage(command, "It takes nothing after `--`.")


def _did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def _usage(command: Command, problem: str) -> InvalidArguments:
    return InvalidArguments(f"{problem} See `vibelink {command.name} --help`.")
