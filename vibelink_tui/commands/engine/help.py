"""`--help`, written from the table."""

from collections.abc import Iterable

from vibelink_tui.commands.engine.overview import GROUPS
from vibelink_tui.commands.engine.table import (
    Command,
    Flag,
    Parameter,
    Positional,
    Trailing,
)


def usage(described: Command) -> str:
    words = [_spelling(p) if p.required else f"[{_spelling(p)}]" for p in _ordered(described)]
    return " ".join([described.name, *words])


def describe(described: Command) -> str:
    sections = [f"Usage: vibelink {usage(described)}", described.description]
    if described.parameters:
        sections.append(_columns((_spelling(p), _explanation(p)) for p in _ordered(described)))
    return "\n\n".join([*sections, _examples(described.examples or [described.name])])


def _ordered(described: Command) -> list[Parameter]:
    order = (Positional, Flag, Trailing)
    return sorted(described.parameters, key=lambda p: (order.index(type(p.mark)), not p.required))


def describe_group(group: str, members: list[Command]) -> str:
    actions = _columns((each.name.split()[1], each.summary) for each in members)
    examples = [each.examples[0] for each in members if each.examples] or [members[0].name]
    head = f"Usage: vibelink {group} ACTION [FLAGS]\n\n{GROUPS[group]}."
    return f"{head}\n\nActions:\n{actions}\n\n{_examples(examples)}"


def _spelling(parameter: Parameter) -> str:
    if isinstance(parameter.mark, Trailing):
        return f"-- {parameter.placeholder}..."
    if isinstance(parameter.mark, Positional):
        return parameter.placeholder + "..." * parameter.many
    return parameter.flag if parameter.kind is bool else f"{parameter.flag} {parameter.placeholder}"


def _explanation(parameter: Parameter) -> str:
    default = f" (default: {parameter.default})" if parameter.default else ""
    return parameter.mark.help + default


def _examples(examples: Iterable[str]) -> str:
    return "Examples:\n" + "\n".join(f"  vibelink {example}" for example in examples)


def _columns(rows: Iterable[tuple[str, str]]) -> str:
    pairs = list(rows)
    width = min(28, max(len(name) for name, _ in pairs))
    return "\n".join(f"  {name:<{width}}  {text}" for name, text in pairs)
