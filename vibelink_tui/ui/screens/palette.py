"""The palette: any command of the table, by name or as a whole command line."""

from vibelink_tui.commands.engine.help import usage
from vibelink_tui.commands.engine.table import all_commands, find
from vibelink_tui.config.settings import Settings
from vibelink_tui.ui.widgets.bindings import bound_key, key_for
from vibelink_tui.ui.widgets.dialogs import Picker, choice
from vibelink_tui.ui.widgets.row_list import ListRow

# These make sense in a shell alone.
_FOR_SCRIPTS = (
    *("completion", "demo", "events", "server"),
    *("terminal complete", "terminal mirror", "terminal state", "terminal wait"),
)
_SHORTCUTS = {"browser chrome --install": "Set up Browser Control"}


class Palette(Picker[str]):
    placeholder = "a command, with its flags if you like"

    def __init__(self, settings: Settings) -> None:
        choices = []
        for name, command in all_commands().items():
            if not name.startswith(_FOR_SCRIPTS):
                keys = key_for(settings, name)
                choices.append(choice(name, name, command.summary + (f"  {keys}" if keys else "")))
        choices += [choice(line, line, summary) for line, summary in _SHORTCUTS.items()]
        # Those that have a key come first, in the order of the keymap.
        places = {key: place for place, key in enumerate(settings.keys)}
        choices.sort(
            key=lambda each: places.get(bound_key(settings, each.value) or "", len(places))
        )
        super().__init__("Commands", choices, "run")

    def matching(self, query: str) -> list[ListRow[str]]:
        command = find(query.split())
        if command is not None and query.lstrip().startswith(command.name + " "):
            return [choice(query, "Run", usage(command))]
        return super().matching(query)

    def choose(self, value: str) -> None:
        command = all_commands().get(value)
        if command is not None and any(parameter.required for parameter in command.parameters):
            self.line.value = f"{command.name} "
            self.line.cursor_position = len(self.line.value)
        else:
            self.dismiss(value)
