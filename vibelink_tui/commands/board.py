"""`board`: what the keys of the board do, as commands that can be bound to other keys."""

from dataclasses import dataclass

from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.panes.view import View
from vibelink_tui.wire.errors import Unavailable

ACTIONS = {
    "down": "Next row",
    "up": "Previous row",
    "page-down": "Scroll the details down",
    "page-up": "Scroll the details up",
    "filter": "Filter the rows",
    "back": "Clear the filter, and then leave",
    "go": "Go to the pane, or connect its host",
    "diff": "Show the task's diff",
    "reply": "Reply to the agent",
    "start": "Start a queued task now",
    "fix": "Hand the failure to the agent",
    "compare": "Compare the tasks of a race",
    "land": "Land the task",
    "check": "Run the check",
    "sync": "Bring in the base's new commits",
    "pull-request": "Open a pull request",
    "land-as": "Land it with another message",
    "restore": "Restore a discarded task",
    "discard": "Discard the task",
    "rename": "Rename the task",
    "task-after": "Queue tasks that wait for this one",
    "shell": "Open a shell in its worktree",
    "new-task": "Queue tasks",
    "new-agent": "Start an agent",
}


@dataclass(slots=True)
class BoardActionAsked:
    """For the board that `view` shows. That one sets `taken`."""

    view: object
    action: str
    taken: bool = False


def _register(name: str, summary: str) -> None:
    async def act(view: View | None, events: EventBus) -> Json:
        events.publish(asked := BoardActionAsked(view, name))
        if not asked.taken:
            raise Unavailable("The board is not open. `vibelink view board` opens it.")
        return {"action": name}

    act.__doc__ = f"{summary}."
    command(f"board {name}", render=silent)(act)


for _action in ACTIONS.items():
    _register(*_action)
