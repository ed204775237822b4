"""The demo's first tab: a checklist that ticks itself off by following `vibelink events`."""

import json
import os
import select
import signal
import subprocess
import sys
import tty
from enum import Enum, auto
from typing import Any

from rich.console import Console, Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from vibelink_tui.commands.demo.story import ROLES, TIPBOT

MAX_WIDTH = 76
HIDE_CURSOR, CLEAR = "\x1b[?25l", "\x1b[H\x1b[J"
THEME = Theme({"key": "bold cyan"})
TEAPOT = """\
      ) )
   .-'--'-.  _
 ((|      |_//
   `.____.'-'"""
WELCOME = """
[bold]Welcome to VibeLink[/]
Three [bold]scripted[/] agents are at work on a teapot.
[dim]No model, no network, and nothing of yours is touched.[/]"""
NESTED_NOTE = "[dim]You are in another multiplexer: if it takes Ctrl+B, press that twice.[/]"


class Goal(Enum):
    WATCH = auto()
    APPROVE = auto()
    REPLY = auto()
    LAND = auto()
    LEAVE = auto()


STEPS = {
    Goal.WATCH: "Watch the top bar. It says who is working, waiting or idle.",
    Goal.APPROVE: "tidybot has a question. Press [key]Ctrl+B[/] then [key]r[/] to open Review, "
    "[key]Enter[/] to take its dialog, and [key]y[/] to allow it.",
    Goal.REPLY: "Go to bugbot's answer with [key]j[/] and [key]k[/]. "
    "[key]d[/] shows its diff; [key]r[/] replies.",
    Goal.LAND: "[key]Ctrl+B[/] then [key]t[/] opens the board. Choose the tea fix and press "
    "[key]L[/] to land it on main. The queued task then starts.",
    Goal.LEAVE: "Look around ([key]Ctrl+B[/] then [key]?[/] lists the keys), or leave with "
    "[key]Ctrl+B[/] then [key]d[/]. The demo removes itself.",
}


def draw(reached: set[Goal], nested: bool) -> None:
    console = Console(theme=THEME, highlight=False)
    heading = Table.grid(padding=(0, 2))
    heading.add_row(Text(TEAPOT, "magenta", no_wrap=True), WELCOME)
    current = next(goal for goal in Goal if goal not in reached)
    steps = Table.grid(padding=(0, 2))
    for number, (goal, text) in enumerate(STEPS.items(), 1):
        steps.add_row()
        if goal in reached:
            steps.add_row("[green]  ✓[/]", f"[dim]{text}[/]")
        else:
            steps.add_row(f"[bold yellow]▸ {number}[/]" if goal is current else f"  {number}", text)
    page = Group(heading, steps, *(["", NESTED_NOTE] if nested else []))
    sys.stdout.write(HIDE_CURSOR + CLEAR)
    margin = max(0, (console.width - MAX_WIDTH) // 2)
    console.print(Padding(page, (max(0, (console.height - 20) // 3), margin, 0, margin)))


def _ask(*words: str) -> Any:
    command = [os.environ["VIBELINK_CLI_EXE"], "--json", *words]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout).get(
        "result"
    )


def goals_reached() -> set[Goal]:
    panes, items = _ask("terminal", "list") or [], _ask("review", "list") or []
    first_prompts = {role.prompt for role in (*ROLES.values(), TIPBOT)}
    waiting = any(pane["state"] == "waiting" for pane in panes)
    approved = any(item["agent"] == "tidybot" for item in items)
    reached = {
        Goal.WATCH: waiting or approved,
        Goal.APPROVE: approved,
        Goal.REPLY: any(item["prompt"] not in first_prompts for item in items),
        Goal.LAND: any(task["status"] == "landed" for task in _ask("task", "list") or []),
    }
    return {goal for goal, is_reached in reached.items() if is_reached}


def main() -> None:
    nested = "--nested" in sys.argv
    tty.setcbreak(0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    resized, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGWINCH, lambda *_: None)
    command = [os.environ["VIBELINK_CLI_EXE"], "events", "--type", "state,review"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as events:
        assert events.stdout is not None
        reached: set[Goal] = set()
        draw(reached, nested)
        while True:
            source = select.select([resized, events.stdout.fileno()], [], [])[0][0]
            if not os.read(source, 1 << 16):
                return
            news = set() if source == resized else goals_reached() - reached
            reached |= news
            if news or source == resized:
                draw(reached, nested)


if __name__ == "__main__":
    main()
