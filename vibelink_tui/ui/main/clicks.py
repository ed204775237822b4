"""Text in the bars that runs a command when it is clicked."""

from rich.style import Style
from rich.text import Text

from vibelink_tui.commands.engine.invocation import Invocation, bind


def runs(text: Text, command: str, /, **arguments: object) -> Text:
    text.stylize(Style(meta={"command": command, "arguments": arguments}))
    return text


def command_under(style: Style) -> Invocation | None:
    meta = style.meta
    return bind(meta["command"], **meta["arguments"]) if "command" in meta else None
