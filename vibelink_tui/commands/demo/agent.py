"""A scripted agent. It has no model, and reports to VibeLink just as a real agent's hooks do."""

import json
import os
import shutil
import subprocess
import sys
import termios
import textwrap
import time
import tty
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text
from rich.theme import Theme

from vibelink_tui.base.text import one_line, printable
from vibelink_tui.commands.demo import story
from vibelink_tui.commands.demo.story import Role, Step
from vibelink_tui.terminal import InputParser, Key, Paste

BRACKETED_PASTE = "\x1b[?2004h"
THEME = Theme({"markdown.code": "cyan"})  # Rich's own has a black background
DIALOG_WIDTH = 38
ANSWERS = {"y": True, "1": True, "enter": True, "n": False, "2": False, "escape": False}


def read_input() -> Iterator[Key | Paste]:
    parser = InputParser()
    while data := os.read(0, 1 << 16):
        events = parser.feed(data)
        if parser.pending:
            events += parser.flush()
        yield from (event for event in events if isinstance(event, Key | Paste))
    sys.exit()


class ScriptedAgent:
    def __init__(self, role: Role) -> None:
        self._role = role
        self._console = Console(highlight=False, markup=False, theme=THEME)
        self._input = read_input()

    def run(self) -> None:
        tty.setcbreak(0)
        mode = termios.tcgetattr(0)
        mode[0] &= ~termios.ICRNL  # Enter must arrive as itself.
        termios.tcsetattr(0, termios.TCSANOW, mode)
        sys.stdout.write(BRACKETED_PASTE)
        name = (f"✻ {self._role.name}", "bold magenta")
        self._console.print(Text.assemble(name, ("  scripted: no model", "dim")))
        self._report("state", "--state", "bind")
        self._turn(self._role.prompt, self._role.steps, self._role.answer)
        while True:
            prompt = self._read_prompt()
            notes = Path(story.NOTES)
            earlier = notes.read_text() if notes.exists() else "# Notes\n"
            note = Step("Write", story.NOTES, 1.5, f"{earlier}\n{prompt}\n")
            self._turn(prompt, (note,), story.NOTED)

    def _report(self, *words: str, **payload: str) -> None:
        command = [os.environ["VIBELINK_CLI_EXE"], "terminal", *words]
        command += ["--agent-id", self._role.name, "--hook-stdin"]
        subprocess.run(command, input=json.dumps(payload).encode(), check=False)

    def _turn(self, prompt: str, steps: tuple[Step, ...], answer: str) -> None:
        self._report("state", "--state", "working", prompt=prompt)
        self._console.print(f"\n{textwrap.indent(prompt, '> ')}\n", style="cyan")
        for step in steps:
            if step.removes and not self._is_allowed(step.subject):
                answer = story.REFUSED
                break
            self._take(step)
        self._console.print()
        # The quotation at the end is a tip for Review, and would mislead here.
        self._console.print(Markdown(answer.rpartition("\n> ")[0], code_theme="ansi_dark"))
        self._console.print()
        self._draw_box("")
        self._report("complete", prompt=prompt, vibelinkFinalResponse=answer)

    def _take(self, step: Step) -> None:
        self._console.print(Text.assemble(("● ", "green"), (step.verb, "bold"), f" {step.subject}"))
        time.sleep(step.seconds)
        if step.content is not None:
            Path(step.subject).parent.mkdir(exist_ok=True)
            Path(step.subject).write_text(step.content)
        if step.removes:
            shutil.rmtree(step.removes, ignore_errors=True)

    def _is_allowed(self, command: str) -> bool:
        termios.tcflush(0, termios.TCIFLUSH)  # A key typed earlier was not meant for this.
        question = Text.assemble(
            (f"\n{command}\n\n", "bold"), ("❯ 1. Yes (y)\n", "cyan"), "  2. No (n)"
        )
        self._console.print(
            Panel(question, title="May I run this?", width=DIALOG_WIDTH, border_style="yellow")
        )
        self._report("state", "--state", "waiting", kind="permission", message=command)
        names = (event.name for event in self._input if isinstance(event, Key))
        allowed = next(ANSWERS[name] for name in names if name in ANSWERS)
        self._report("state", "--state", "working")
        return allowed

    def _read_prompt(self) -> str:
        text = ""
        while True:
            match next(self._input):
                case Paste(data=data):
                    text += printable(data.decode(errors="replace").replace("\r", "\n"))
                case Key(name="enter") if text.strip():
                    sys.stdout.write("\r\x1b[K\x1b[A")
                    return text
                case Key(name="backspace"):
                    text = text[:-1]
                case Key(name="ctrl+u" | "escape"):
                    text = ""
                case Key(text=typed) if typed and typed.isprintable():
                    text += typed
            self._draw_box(text)

    def _draw_box(self, text: str) -> None:
        shown = one_line(text)[-self._console.width // 2 + 2 :] + " " * text.endswith(" ")
        hint = "" if text else "\x1b7\x1b[2mSay something\x1b[0m\x1b8"
        sys.stdout.write(f"\r\x1b[K\x1b[1;36m❯\x1b[0m {shown}{hint}")
        sys.stdout.flush()


if __name__ == "__main__":
    try:
        ScriptedAgent(story.ROLES[sys.argv[1]]).run()
    except KeyboardInterrupt:
        sys.exit()
