"""The stand-in agent of the demo and the tests. It has no model, and reports as real hooks do.

It answers a prompt with "echo: <prompt>", after acting on each line that starts with "!".
In TEXT, \\n is a newline.

    !step SECONDS TEXT   show that it does something, and take that long
    !hold                work until the file `go` appears in its folder; Esc interrupts
    !ask QUESTION        open a dialog: Enter, y or 1 approves; Esc, n or 2 ends the turn
    !if-denied TEXT      answer this when a later dialog is refused
    !write PATH TEXT     write a file
    !append PATH TEXT    add to a file
    !run COMMAND         run a shell command
    !show TEXT           print this; \\e is Esc
    !say TEXT            answer this instead
    !fail TEXT           end the turn with an error
    !limit TIME          end the turn at a usage limit, which resets at this Unix time
    !report STATE JSON   send a report of its own; the state `complete` files the payload
    !restore             as Claude Code after an early Esc: stop, and put the prompt back in the box
    !exit                exit in the middle of the turn

Like the real agents it takes an Enter that arrives together with text for part of a paste.
It imports only the standard library, so that it starts quickly as a script.
"""

import argparse
import json
import os
import re
import select
import subprocess
import sys
import termios
import time
import tty
from pathlib import Path
from typing import Any, Protocol

POLL_SECONDS = 0.02
TOKEN = re.compile(
    rb"\x1b\[200~.*?\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|[\xc0-\xff][\x80-\xbf]*|.", re.S
)
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
DIALOG_KEYS = {"\r": True, "y": True, "1": True, "\x1b": False, "n": False, "2": False}
ANY_PROMPT = "*"


class TurnStopped(Exception):
    def __init__(self, **payload: Any) -> None:
        self.payload = payload or {"vibelinkInterrupted": True}


class Look(Protocol):
    """How the agent's output is drawn."""

    def prompt(self, text: str) -> str: ...
    def step(self, text: str) -> str: ...
    def dialog(self, question: str) -> str: ...
    def answer(self, text: str) -> str: ...
    def box(self, text: str) -> str: ...


class PlainLook:
    def prompt(self, text: str) -> str:
        return "\n"

    def step(self, text: str) -> str:
        return f"{text}\n"

    def dialog(self, question: str) -> str:
        return f"Allow this? {question}\n  y. Yes (Enter)\n  n. No (Esc)\n"

    def answer(self, text: str) -> str:
        return f"{text[:2000]}\n"

    def box(self, text: str) -> str:
        return f"> {text[-60:]}"


class Folder:
    """Where a test watches and steers the agent: `log.jsonl`, and files that act as signals."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def log(self, **entry: object) -> None:
        if self._path:
            with (self._path / "log.jsonl").open("a") as file:
                file.write(json.dumps(entry) + "\n")

    def has(self, name: str) -> bool:
        return self._path is not None and (self._path / name).exists()

    def take(self, name: str) -> bool:
        if self._path is None or not self.has(name):
            return False
        (self._path / name).unlink()
        return True

    def wait_for(self, name: str) -> None:
        while not self.take(name):
            time.sleep(POLL_SECONDS)


def show(text: str) -> None:
    sys.stdout.write(text.replace("\n", "\r\n"))
    sys.stdout.flush()


class StandInAgent:
    def __init__(self, options: argparse.Namespace, look: Look) -> None:
        self._options = options
        self._look = look
        self._folder = Folder(options.folder)
        self._box = self._last_prompt = ""
        self._keys: list[bytes] = []

    def converse(self, first_prompt: str | None) -> None:
        tty.setraw(0, termios.TCSANOW)
        if self._options.slow_start:
            self._folder.wait_for("start")
        termios.tcflush(0, termios.TCIFLUSH)
        show("" if self._options.no_paste else "\x1b[?2004h")
        self._draw_box()
        self._state("bind")
        self._state("idle")
        self._folder.log(ready=True, pid=os.getpid())
        if first_prompt:
            self._turn(first_prompt)
        while (key := self._key()) != "\x04":
            if key == "\r" and self._box and not self._folder.has("deaf"):
                self._turn(self._box)
            elif key:
                self._edit(key)

    def obey(self, first_line: str | None) -> None:
        """Follow each line of input, and neither draw nor report anything unasked."""
        print(f"started with {self._options.arguments} in {Path.cwd().name}", flush=True)
        self._act(first_line or "")
        for number, line in enumerate(sys.stdin, 1):
            self._act(line.rstrip("\n"))
            if os.isatty(0):
                print(f"ok {number}", flush=True)

    def _report(self, state: str, payload: dict[str, Any]) -> None:
        action = ["complete"] if state == "complete" else ["state", "--state", state]
        command = [os.environ["VIBELINK_CLI_EXE"], "--json", "--timeout=30", "terminal", *action]
        command += ["--agent-id", self._options.agent_id, "--hook-stdin"]
        # Through a shell that stays, as real agents run their hooks.
        shell = ["/bin/sh", "-c", '"$@" >/dev/null; true', "-"]
        subprocess.run([*shell, *command], input=json.dumps(payload).encode(), check=True)

    def _state(self, state: str, **payload: str) -> None:
        if state == "bind" or not self._options.only_complete:
            self._report(state, payload)

    def _draw_box(self) -> None:
        hint = "" if self._box else f"\x1b7\x1b[2m{self._options.suggestion}\x1b[0m\x1b8"
        if not self._options.no_echo:
            show("\r\x1b[K" + self._look.box(self._box.replace("\n", "↵")) + hint)

    def _key(self) -> str | None:
        """The next key or paste, or None if there is none just now."""
        if not self._keys and select.select([0], [], [], POLL_SECONDS)[0]:
            if self._folder.take("stall"):
                self._folder.log(stalled=True)
                self._folder.wait_for("go")
            data = os.read(0, 1 << 20)
            while data.rfind(PASTE_START) > data.rfind(PASTE_END):
                data += os.read(0, 1 << 20)
            if not data:
                sys.exit()
            self._folder.log(read=data.decode(errors="replace"))
            self._keys = TOKEN.findall(data)
            if len(self._keys) > 1 and PASTE_START in data:
                self._keys = [b"\n" if key == b"\r" else key for key in self._keys]
        return self._keys.pop(0).decode(errors="replace") if self._keys else None

    def _edit(self, key: str) -> None:
        if key.startswith(PASTE_START.decode()):
            self._box += key[len(PASTE_START) : -len(PASTE_END)].replace("\r", "\n")
        elif key == "\x7f":
            self._box = self._box[:-1]
        elif key in ("\x15", "\x03", "\x1b"):
            self._box = ""
        elif key == "\x1b[A":
            self._box = self._last_prompt
        elif key == "\n" or key.isprintable():
            self._box += key
        self._draw_box()

    def _hold(self) -> None:
        while not self._folder.take("go"):
            if (key := self._key()) == "\x1b":
                raise TurnStopped
            if key:
                self._edit(key)

    def _is_allowed(self, question: str) -> bool:
        show("\r\x1b[K" + self._look.dialog(question))
        self._state("waiting", message=question, kind="permission")
        while (key := self._key()) not in DIALOG_KEYS:
            pass
        self._folder.log(dialog=question, approved=DIALOG_KEYS[key])
        return DIALOG_KEYS[key]

    def _act(self, prompt: str) -> str:
        """Follow the directives in a prompt, or those that `--script` has for it."""
        script = self._options.script
        directives = script.get(prompt, script.get(ANY_PROMPT, prompt))
        answer = f"echo: {prompt}"
        if_denied: dict[str, str] = {}
        for word, rest in re.findall(r"^!([\w-]+) ?(.*)$", directives, re.M):
            text = rest.replace("\\n", "\n").replace("{prompt}", prompt)
            first, _, others = text.partition(" ")
            match word:
                case "step":
                    show(self._look.step(others))
                    time.sleep(float(first))
                case "hold":
                    self._hold()
                case "ask":
                    if not self._is_allowed(rest):
                        raise TurnStopped(**if_denied)
                    self._state("working")
                case "if-denied":
                    if_denied = {"vibelinkFinalResponse": text}
                case "write" | "append":
                    Path(first).parent.mkdir(parents=True, exist_ok=True)
                    with Path(first).open("w" if word == "write" else "a") as file:
                        file.write(others)
                case "run":
                    subprocess.run(rest, shell=True, check=True, stdin=subprocess.DEVNULL)
                case "show":
                    show(text.replace("\\e", "\x1b") + "\n")
                case "say":
                    answer = text
                case "fail":
                    raise TurnStopped(vibelinkError=text)
                case "limit":
                    limit = {"vibelinkReason": "limit", "vibelinkResetsAt": int(text)}
                    raise TurnStopped(vibelinkError="The usage limit is reached.", **limit)
                case "report":
                    self._report(first, json.loads(rest.removeprefix(first) or "{}"))
                case "restore":
                    self._box = prompt
                    raise TurnStopped
                case "exit":
                    sys.exit()
        return answer

    def _turn(self, prompt: str) -> None:
        self._box, self._last_prompt = "", prompt
        self._folder.log(prompt=prompt)
        show(self._look.prompt(prompt))
        self._state("working", prompt=prompt)
        result: dict[str, Any]
        try:
            result = {"vibelinkFinalResponse": self._act(prompt)}
        except TurnStopped as stopped:
            result = stopped.payload
        show("\r\x1b[K" + self._look.answer(result.get("vibelinkFinalResponse", "Stopped.")))
        self._draw_box()
        self._report("complete", {"prompt": prompt, **result})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    add = parser.add_argument
    add("--folder", type=Path, help="for the log, and the files that act as signals")
    add("--agent-id", default="fake")
    add("--prompt", help="take this as the first prompt")
    add("--script", type=json.loads, default={}, help="JSON: directives by prompt, or for `*`")
    add("--suggestion", default="", help="dim text in the empty input box")
    add("--styled", action="store_true", help="draw with colours and frames")
    add("--manual", action="store_true", help="only follow each line of input, then say `ok N`")
    add("--slow-start", action="store_true", help="wait for the file `start`")
    add("--no-paste", action="store_true", help="no bracketed paste")
    add("--no-echo", action="store_true", help="never draw the input box")
    add("--only-complete", action="store_true", help="report no states")
    return parser


def main(own_options: list[str], arguments: list[str]) -> None:
    """`arguments` are those meant for the agent that it stands in for; a prompt follows `--`."""
    options = _parser().parse_args(own_options, argparse.Namespace(arguments=arguments))
    Folder(options.folder).log(launch=[options.agent_id, str(Path.cwd()), *arguments])
    look: Look = PlainLook()
    if options.styled:
        from vibelink_tui.commands.demo.styled_look import StyledLook

        look = StyledLook()
    agent = StandInAgent(options, look)
    if options.manual:
        agent.obey(options.prompt)
        return
    saved = termios.tcgetattr(0)
    try:
        agent.converse(arguments[-1] if "--" in arguments else options.prompt)
    finally:
        sys.stdout.write("\x1b[?2004l")
        termios.tcsetattr(0, termios.TCSANOW, saved)


if __name__ == "__main__":
    main(sys.argv[1:], [])
