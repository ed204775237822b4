"""`inbox`: what the keys of Review do, as commands that can be bound to other keys."""

import shlex
from typing import Annotated

from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.output import silent
from vibelink_tui.commands.engine.table import Json, Positional, command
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
        "open": "Read; unfold; answer a dialog",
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
        "next-match": "Next match, else next file",
        "previous-match": "The same, backwards",
        "go-to-pane": "Go to the pane; twice: start",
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
        "screenshots": "Open its screenshots",
        "copy": "Copy the answer or patch",
        "copy-block": "Copy this block or line",
        "search": "Search",
        "next-agent": "Filter by agent",
        "next-workspace": "Filter by workspace",
        "next-status": "Filter by status",
    },
    "Diff": {
        "next-hunk": "Next hunk",
        "previous-hunk": "Previous hunk",
        "files": "Move in the tree of files",
        "viewed": "Mark the file viewed",
        "select": "Select lines",
        "whole-file": "Show the whole file",
        "side-by-side": "Side by side, or not",
        "whitespace": "Hide whitespace, or not",
        "revert": "Take back hunk, file or turn",
        "reapply": "Put it back",
        "edit": "Open $EDITOR at the line",
        "shell": "Open a shell in the folder",
    },
    "Task": {
        "task": "The whole task's diff",
        "check": "The output of its check",
        "run-check": "Run the check",
        "send-failure": "Send the failure to the agent",
        "land": "Land the task",
        "discard-task": "Discard the task",
    },
    "Reply": {
        "reply": "Reply, with the comments",
        "comment": "Comment here",
        "remove-comment": "Remove that comment",
        "discard-draft": "Twice: discard the draft",
        "cancel-reply": "Cancel an unsent reply",
        "reopen": "Reopen its conversation",
        "continue": "Continue a turn that was cut",
        "release-reply": "Release it, or send again",
    },
    "Clear": {
        "done": "Mark done",
        "all-read-done": "Mark all read ones done",
        "unread": "Mark unread",
        "undo": "Undo the last done",
        "delete": "Delete the item",
    },
}


async def _ask(view: View | None, events: EventBus, action: str, *arguments: str) -> Json:
    events.publish(asked := ReviewActionAsked(view, shlex.join([action, *arguments])))
    if asked.work is None:
        raise Unavailable("Review is not open. `vibelink view review` opens it.")
    await asked.work
    return {"action": action}


@command("inbox shell", examples=["inbox shell 'pytest \"$VIBELINK_FILE\"; read _'"], render=silent)
async def shell(
    view: View | None,
    events: EventBus,
    script: Annotated[str | None, Positional("A script for sh, in place of your shell")] = None,
) -> Json:
    """Open a shell in the folder.

    It gets VIBELINK_ITEM_ID, VIBELINK_FOLDER, VIBELINK_FILE and VIBELINK_LINE.
    """
    return await _ask(view, events, "shell", *filter(None, [script]))


def _register(name: str, summary: str) -> None:
    async def act(view: View | None, events: EventBus) -> Json:
        return await _ask(view, events, name)

    act.__doc__ = f"{summary}."
    command(f"inbox {name}", render=silent)(act)


for _actions in ACTIONS.values():
    for _name, _summary in _actions.items():
        if _name != "shell":
            _register(_name, _summary)
