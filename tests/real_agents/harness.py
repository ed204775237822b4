"""Drive a real agent in a real VibeLink pane, as a user and their scripts would."""

import json
import os
import re
import shlex
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from scripts.install_agents import find_node
from tests.real_agents.agents import AGENTS, Site
from tests.real_agents.mock_model import Hold, MockModel, Say
from tests.support import wait_until
from vibelink_tui.prompts.writer import ENTER_GAP_SECONDS
from vibelink_tui.wire.client import exchange
from vibelink_tui.wire.request import Request

# Generous, because an agent may start on a machine that is busy with other tests.
DEADLINE_SECONDS = int(os.environ.get("AGENT_DEADLINE", "80"))
PATIENCE_SECONDS = 6
KEY_GAP_SECONDS = 0.1  # as a person types; two keys in one read may be taken for a chord
SIZE = ("--cols", 100, "--rows", 40)
# For the agents' unpacked and compiled code, which each scratch HOME would take seconds to make.
CACHE = Path(__file__).parents[2] / ".pytest_cache" / "agents"
CACHE_VARIABLES = ("NODE_COMPILE_CACHE", "BUN_RUNTIME_TRANSPILER_CACHE_PATH", "COPILOT_CACHE_HOME")


class Rig:
    """One agent, set up offline in `home`, and its mock model. Use it as a context manager."""

    def __init__(self, home, name):
        self.home = home
        self.agent = AGENTS[name]
        if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
            pytest.fail("A real agent runs only without a network: use scripts/loopback_only.sh")
        if not self.agent.pin.installed:
            pytest.skip(f"{name} is not installed: run `python -m scripts.install_agents {name}`")
        self.model = MockModel()
        self.site = Site(home.path, home.project, self.model.url)
        self._dialog_to_pass = None
        folders = [self.agent.pin.bin_folder, (node := find_node()) and node.parent]
        home.env["PATH"] = os.pathsep.join([*map(str, filter(None, folders)), home.env["PATH"]])
        self.variables = self.agent.configure(self.site)
        home.env |= self.variables | dict.fromkeys(CACHE_VARIABLES, str(CACHE))
        subprocess.run(["git", "init", "--quiet", home.project], env=home.env, check=True)

    def __enter__(self):
        self.model.__enter__()
        return self

    def __exit__(self, *_):
        self.home.close()
        # Codex and OpenCode 2 leave a server behind. Only our own processes have this HOME.
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == self.home.env["HOME"]:
                    process.kill()
        self.model.__exit__()

    def install_hooks(self):
        self.home.json("hooks", "install", self.agent.id)
        self._dialog_to_pass = self.agent.trust_dialog
        return self

    def start(self, *flags):
        """The agent as a pane's own program, started by `agent start`."""
        self.home.start()
        pane = self.home.json("agent", "start", self.agent.id, *flags, "--", *self.agent.args)
        return self.adopt(pane)

    def start_in_shell(self, *shell):
        """The agent typed into a shell."""
        pane = self.home.start().create(*shell or ["bash"], flags=SIZE)
        self.home.send(pane, shlex.join([self.agent.pin.program, *self.agent.args]))
        return self.adopt(pane)

    def adopt(self, pane):
        """Wait until the agent in `pane` has drawn its input box."""
        pane = AgentPane(self, pane["id"])
        if self._dialog_to_pass:
            pattern, number = self._dialog_to_pass
            pane.wait_screen(pattern)
            unchosen = rf"(?s){pattern}.*\n  {number}\. "
            time.sleep(ENTER_GAP_SECONDS)  # it drops the keys of its first moment
            repeat_until_gone(lambda: pane.press(number), lambda: pane.shows(unchosen))
            repeat_until_gone(lambda: pane.press("enter"), lambda: pane.shows(pattern))
            self._dialog_to_pass = None
        pane.wait_screen(self.agent.ready)
        return pane


class AgentPane:
    """Every wait here has a deadline, and on failure shows the screen and the evidence."""

    def __init__(self, rig, pane_id):
        self.home, self.model, self.agent = rig.home, rig.model, rig.agent
        self.id = pane_id

    def ask(self, *command):
        """A command about this pane. No process starts, so polling leaves the agent the CPU."""
        argv = ["--json", *command, "--pane", self.id]
        request = Request(argv, self.home.env, str(self.home.project)).encode()
        _, output, _ = exchange(
            self.home.paths.socket, request, time.monotonic() + DEADLINE_SECONDS
        )
        reply = json.loads(output)
        assert reply["ok"], (command, reply)
        return reply["result"]

    @property
    def state(self):
        return self.ask("terminal", "show")["state"]

    @property
    def screen(self):
        return self.ask("terminal", "read")["text"]

    @property
    def items(self):
        """This pane's Review items as ("answer" or the reason, prompt, text), oldest first."""
        return [(i["reason"] or i["kind"], i["prompt"], i["text"]) for i in self.whole_items]

    @property
    def whole_items(self):
        return self.ask("review", "export")[::-1]

    @property
    def queue(self):
        return self.ask("queue", "list")

    def send(self, text):
        """Hand a prompt to guarded delivery, and say how it fared."""
        return self.home.json("agent", "prompt", "--pane", self.id, f"--text={text}")

    def type(self, text):
        self.ask("terminal", "send", f"--text={text}")

    def shows(self, pattern):
        return re.search(pattern, self.screen)

    def prompt(self, text, *steps):
        """Send a prompt by guarded delivery. Returns its script once the model has been asked."""
        script = self.model.script(text, *steps)
        self.send(text)
        self.wait(lambda: script.requests, f"the model to be asked {text!r}")
        return script

    def begin(self, text, *steps):
        """Start a turn that stays `working` until its script is released."""
        script = self.prompt(text, Hold(), *steps)
        self.wait_state("working")
        return script

    def converse(self, text, answer):
        """One plain turn, to its end. Returns its script."""
        script = self.prompt(text, Say(answer))
        self.wait(lambda: ("answer", text, answer) in self.items, f"the answer to {text!r}")
        self.wait_state("idle")
        return script

    def assert_held_until(self, reason, *keys):
        """A reply waits for a reason like this one, and is a prompt once the keys are pressed."""
        earlier = len(self.items)
        self.model.script("touch ran", Say("Answered."))
        self.send("touch ran")
        self.wait(lambda: any(re.search(reason, p["reason"]) for p in self.queue), reason)
        self.press(*keys)
        assert self.wait_items(earlier + 1)[earlier:] == [("answer", "touch ran", "Answered.")]
        assert not (self.home.project / "ran").exists()

    def command(self, text):
        """Type one of the agent's own commands, as a user would."""
        self.type(text)
        self.wait_screen(re.escape(text))
        time.sleep(ENTER_GAP_SECONDS)  # or agents take the Enter for part of a paste
        self.press("enter")

    def press(self, *keys):
        for index, key in enumerate(keys):
            time.sleep(KEY_GAP_SECONDS if index else 0)
            self.ask("terminal", "send", "--key", key)

    def suspend(self):
        """Ctrl+Z, for an agent that was typed into a shell."""
        self.press("ctrl+z")
        self.wait(lambda: self.state is None, "the shell")

    def answer_dialog(self, pattern, *keys):
        self.wait_screen(pattern)
        self.wait_state("waiting")
        repeat_until_gone(lambda: self.press(*keys), lambda: self.state == "waiting")

    def wait_state(self, state):
        done = self.home.run(
            "terminal", "wait", "--pane", self.id, "--state", state, "--timeout", DEADLINE_SECONDS
        )
        assert done.returncode == 0, self.describe(state)

    def wait_screen(self, pattern):
        self.wait(lambda: self.shows(pattern), f"{pattern!r} on the screen")

    def wait_items(self, count):
        """The pane's items, once it is idle and has at least `count`."""
        self.wait(lambda: len(self.items) >= count, f"{count} Review items")
        self.wait_state("idle")
        return self.items

    def wait(self, condition, what):
        return wait_until(condition, DEADLINE_SECONDS, lambda: self.describe(what))

    def describe(self, awaited):
        screen = "\n".join(row for row in self.screen.splitlines() if row.strip())
        evidence = self.home.run("agent", "explain", "--pane", self.id).stdout
        return (
            f"Waited for {awaited}.\n{screen}\n{evidence}\nItems: {self.items}\nQueue: {self.queue}"
        )


def repeat_until_gone(press, dialog_is_open):
    """Claude Code ignores keys for a moment after a dialog opens, so be ready to press again."""
    for _ in range(DEADLINE_SECONDS // PATIENCE_SECONDS):
        press()
        with suppress(AssertionError):
            wait_until(lambda: not dialog_is_open(), PATIENCE_SECONDS)
            return
    pytest.fail("The dialog stayed open")


def only(*names):
    """Run a test that uses the `rig` or `pane` fixture for just these agents."""
    return pytest.mark.parametrize("rig", names, indirect=True)
