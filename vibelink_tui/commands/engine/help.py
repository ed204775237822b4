"""`--help`, written from the table."""

from collections.abc import Iterable
from typing import Annotated

from vibelink_tui.commands.engine.parsing import lookup
from vibelink_tui.commands.engine.table import (
    Command,
    Flag,
    Json,
    Parameter,
    Positional,
    Trailing,
    all_commands,
    command,
    find,
)

GROUPS = {
    "agent": "Start agents, prompt them, and see why each is in its state",
    "browser": "Drive the Chrome that you are signed in to",
    "config": "Find and check config.toml",
    "hooks": "Connect agents, so that their answers reach Review",
    "queue": "Prompts that wait for their agent",
    "review": "The inbox of answers, with their diffs",
    "server": "The background process that holds the panes",
    "skill": "SKILL.md packages that teach agents",
    "tab": "Switch and move tabs",
    "terminal": "Open, read, type into and close panes",
    "view": "Open a screen of the attached terminal",
    "workspace": "One for each project folder",
    "worktree": "Git worktrees for agents to work in",
}

_OVERVIEW = """\
VibeLink: a terminal multiplexer for people who run many coding agents at once.

Usage:
  vibelink                    attach, and start the server if need be
  vibelink -- PROGRAM...      the same, with PROGRAM in a new tab
  vibelink [--json] [--timeout SECONDS] GROUP ACTION [FLAGS]

Commands:
{commands}

Examples:
  vibelink demo               see the whole loop, with scripted agents
  vibelink hooks install      connect the agents on this machine
  vibelink -- claude          run Claude Code in a new tab
  vibelink --json review list --status unread

`vibelink GROUP [ACTION] --help` tells more, and `--version` the version.
Inside, press ctrl+b and then ? for the keys."""


@command("help", local=True, examples=["help terminal send"], render=lambda result: result["text"])
def show_help(topic: Annotated[list[str], Positional("A group or a command")]) -> Json:
    """Explain a group or a command."""
    if not topic:
        return {"text": _overview()}
    members = [each for each in all_commands().values() if each.name.startswith(f"{topic[0]} ")]
    if len(topic) == 1 and members and find(topic) is None:
        return {"text": _group(topic[0], members)}
    return {"text": describe(lookup(topic))}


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


def _overview() -> str:
    summaries = {name.split()[0]: each.summary for name, each in all_commands().items()}
    rows = ((group, GROUPS.get(group, summary)) for group, summary in summaries.items())
    return _OVERVIEW.format(commands=_columns(rows))


def _group(group: str, members: list[Command]) -> str:
    actions = _columns((each.name.split()[1], each.summary) for each in members)
    examples = [each.examples[0] for each in members if each.examples] or [members[0].name]
    head = f"Usage: vibelink {group} ACTION [FLAGS]\n\n{GROUPS.get(group, group)}."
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
