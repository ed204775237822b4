"""`inbox`: what the keys of Review do, as commands that can be bound to other keys."""

from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.panes.view import View
from vibelink_tui.review.events import ReviewActionAsked
from vibelink_tui.wire.errors import Unavailable

# Each action and its help, under its heading on Review's page of keys.
ACTIONS: dict[str, dict[str, str]] = {
    "Move": {
        "down": "Next item, block or line",
        "up": "Previous item, block or line",
        "next-item": "Next item, while reading",
        "previous-item": "Previous item, while reading",
        "open": "Read; answer a dialog",
        "read": "Read the item",
        "list": "Back to the list",
        "page-down": "Page down",
        "page-up": "Page up",
        "half-page-down": "Half a page down",
        "half-page-up": "Half a page up",
        "start": "Go to the start",
        "end": "Go to the end",
        "next-file": "Next file or heading",
        "previous-file": "Previous file or heading",
        "go-to-pane": "Go to the pane",
        "back": "Back, and then leave",
        "help": "Show Review's keys",
    },
    "Look": {
        "diff": "This turn's diff",
        "since-done": "The diff since last done",
        "prompt": "The whole prompt",
        "answer": "The answer",
        "next-tab": "Next tab",
        "previous-tab": "Previous tab",
        "copy": "Copy the answer or patch",
        "copy-block": "Copy this block or line",
        "search": "Search",
        "next-agent": "Filter by agent",
        "next-workspace": "Filter by workspace",
        "next-status": "Filter by status",
    },
    "Reply": {
        "reply": "Reply, with the comments",
        "comment": "Comment here",
        "remove-comment": "Remove that comment",
        "discard-draft": "Twice: discard the draft",
        "cancel-reply": "Cancel an unsent reply",
        "release-reply": "Release it, or send again",
    },
    "Clear": {
        "done": "Mark done",
        "all-read-done": "Mark all read ones done",
        "unread": "Mark unread",
        "undo": "Undo the last done",
    },
}


def _register(name: str, summary: str) -> None:
    async def act(view: View, events: EventBus) -> Json:
        events.publish(asked := ReviewActionAsked(view, name))
        if asked.work is None:
            raise Unavailable("Review is not open. `vibelink view review` opens it.")
        await asked.work
        return {"action": name}

    act.__doc__ = f"{summary}."
    command(f"inbox {name}", render=silent)(act)


for _actions in ACTIONS.values():
    for _action in _actions.items():
        _register(*_action)
