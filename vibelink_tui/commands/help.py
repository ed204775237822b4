"""`help`, which `--help` also runs."""

from typing import Annotated

from vibelink_tui.commands.engine.help import describe, describe_group
from vibelink_tui.commands.engine.overview import overview
from vibelink_tui.commands.engine.parsing import lookup
from vibelink_tui.commands.engine.table import Json, Positional, all_commands, command, find


@command("help", local=True, examples=["help terminal send"], render=lambda result: result["text"])
def show_help(topic: Annotated[list[str], Positional("A group or a command")]) -> Json:
    """Explain a group or a command."""
    if not topic:
        return {"text": overview()}
    members = [each for each in all_commands().values() if each.name.startswith(f"{topic[0]} ")]
    if len(topic) == 1 and members and find(topic) is None:
        return {"text": describe_group(topic[0], members)}
    return {"text": describe(lookup(topic))}
