"""A scripted agent for tests: it runs in a pane and reports through the real command line.

It answers a prompt with "echo: <prompt>", after acting on each line that starts with "!":

    !hold              work until the file `go` appears in its folder; Esc interrupts
    !ask QUESTION      open a dialog: Enter or y approves, Esc or n ends the turn
    !write PATH TEXT   write a file (\\n in TEXT is a newline)
    !run COMMAND       run a shell command
    !say TEXT          answer this instead (\\n is a newline)
    !fail MESSAGE      end the turn with an error
    !restore           as Claude Code after an early Esc: stop, and put the prompt back in the box
    !exit              exit in the middle of the turn

Like the real agents it takes an Enter that arrives together with text for part of a paste.
Every read, prompt and dialog answer is a line of `log.jsonl` in its folder.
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

POLL_SECONDS = 0.02
TOKEN = re.compile(
    rb"\x1b\[200~.*?\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|[\xc0-\xff][\x80-\xbf]*|.", re.S
)
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"


class Interrupted(Exception):
    pass


class Agent:
    def __init__(self, options):
        self.options = options
        self.folder = Path(options.folder)
        self.box = ""
        self.last_prompt = ""
        self.keys = []

    def log(self, **entry):
        with open(self.folder / "log.jsonl", "a") as file:
            file.write(json.dumps(entry) + "\n")

    def show(self, text):
        sys.stdout.write(text.replace("\n", "\r\n"))
        sys.stdout.flush()

    def draw_box(self):
        shown = self.box.replace("\n", "↵")[-60:]
        hint = "" if self.box else f"\x1b7\x1b[2m{self.options.suggestion}\x1b[0m\x1b8"
        if not self.options.no_echo:
            self.show(f"\r\x1b[K> {shown}{hint}")

    def report(self, *words, **payload):
        command = [os.environ["VIBELINK_CLI_EXE"], "terminal", *words, "--hook-stdin"]
        command += ["--agent-id", self.options.agent_id]
        subprocess.run(command, input=json.dumps(payload).encode(), check=True)

    def state(self, state, **payload):
        if state == "bind" or not self.options.only_complete:
            self.report("state", "--state", state, **payload)

    def take_file(self, name):
        try:
            (self.folder / name).unlink()
        except FileNotFoundError:
            return False
        return True

    def wait_for_file(self, name):
        while not self.take_file(name):
            time.sleep(POLL_SECONDS)

    def key(self):
        """The next key or paste, or None if there is none just now."""
        if not self.keys and select.select([0], [], [], POLL_SECONDS)[0]:
            if self.take_file("stall"):
                self.log(stalled=True)
                self.wait_for_file("go")
            data = os.read(0, 1 << 20)
            while data.rfind(PASTE_START) > data.rfind(PASTE_END):
                data += os.read(0, 1 << 20)
            if not data:
                sys.exit()
            self.log(read=data.decode(errors="replace"))
            self.keys = TOKEN.findall(data)
            if len(self.keys) > 1 and PASTE_START in data:
                self.keys = [b"\n" if key == b"\r" else key for key in self.keys]
        return self.keys.pop(0).decode(errors="replace") if self.keys else None

    def edit(self, key):
        if key.startswith(PASTE_START.decode()):
            self.box += key[len(PASTE_START) : -len(PASTE_END)].replace("\r", "\n")
        elif key == "\x7f":
            self.box = self.box[:-1]
        elif key in ("\x15", "\x03", "\x1b"):
            self.box = ""
        elif key == "\x1b[A":
            self.box = self.last_prompt
        elif key == "\n" or key.isprintable():
            self.box += key
        self.draw_box()

    def hold(self):
        while not self.take_file("go"):
            if (key := self.key()) == "\x1b":
                raise Interrupted
            if key:
                self.edit(key)

    def ask(self, question):
        self.show(f"\r\x1b[KAllow this? {question}\n  y. Yes (Enter)\n  n. No (Esc)\n")
        self.state("waiting", message=question, kind="permission")
        while (key := self.key()) not in ("\r", "y", "n", "\x1b"):
            pass
        self.log(dialog=question, approved=key in "\ry")
        if key not in "\ry":
            raise Interrupted
        self.state("working")

    def act(self, prompt):
        """Follow the prompt's directives, and give the payload that completes the turn."""
        answer = f"echo: {prompt}"
        for word, rest in re.findall(r"^!(\w+) ?(.*)$", prompt, re.M):
            text = rest.replace("\\n", "\n")
            match word:
                case "hold":
                    self.hold()
                case "ask":
                    self.ask(rest)
                case "write":
                    path, _, content = text.partition(" ")
                    Path(path).write_text(content)
                case "run":
                    subprocess.run(rest, shell=True, check=True, stdin=subprocess.DEVNULL)
                case "say":
                    answer = text
                case "fail":
                    return {"vibelinkError": text}
                case "restore":
                    self.box = prompt
                    raise Interrupted
                case "exit":
                    sys.exit()
        return {"vibelinkFinalResponse": answer}

    def turn(self, prompt):
        self.box, self.last_prompt = "", prompt
        self.log(prompt=prompt)
        self.show("\n")
        self.state("working", prompt=prompt)
        try:
            result = self.act(prompt)
        except Interrupted:
            result = {"vibelinkInterrupted": True}
        self.show(f"\r\x1b[K{result.get('vibelinkFinalResponse', 'Stopped.')[:2000]}\n")
        self.draw_box()
        self.report("complete", prompt=prompt, **result)

    def run(self):
        tty.setraw(0, termios.TCSANOW)
        if self.options.slow_start:
            self.wait_for_file("start")
        termios.tcflush(0, termios.TCIFLUSH)
        self.show("" if self.options.no_paste else "\x1b[?2004h")
        self.draw_box()
        self.state("bind")
        self.state("idle")
        self.log(ready=True, pid=os.getpid())
        if self.options.prompt:
            self.turn(self.options.prompt)
        while True:
            if (key := self.key()) == "\x04":
                return
            if key == "\r" and self.box and not (self.folder / "deaf").exists():
                self.turn(self.box)
            elif key:
                self.edit(key)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("--agent-id", default="fake")
    parser.add_argument("--prompt", help="take this as the first prompt")
    parser.add_argument("--suggestion", default="", help="dim text in the empty input box")
    parser.add_argument("--slow-start", action="store_true", help="wait for the file `start`")
    parser.add_argument("--no-paste", action="store_true", help="no bracketed paste")
    parser.add_argument("--no-echo", action="store_true", help="never draw the input box")
    parser.add_argument("--only-complete", action="store_true", help="report no states")
    saved = termios.tcgetattr(0)
    try:
        Agent(parser.parse_args()).run()
    finally:
        sys.stdout.write("\x1b[?2004l")
        termios.tcsetattr(0, termios.TCSANOW, saved)


if __name__ == "__main__":
    main()
