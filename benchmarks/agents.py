"""From an event to the right state, for each real agent: `python -m benchmarks.agents [AGENT...]`.

A time starts when the server is handed the key, or when the mock model sends its last byte. It
ends when the server changes the pane's state. So it includes the agent's own delay.
The agents are those of `make test-agents`; any that is not installed is left out.
"""

import os
import socket
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from tests.real_agents.agents import AGENTS
from tests.real_agents.harness import Rig
from tests.real_agents.mock_model import Fail, Hold, Say
from tests.real_agents.state_log import StateLog
from tests.support import Home

ROUNDS = int(os.environ.get("ROUNDS", "3"))
EVENTS = ("Enter", "dialog", "approve", "deny", "Esc", "API error", "answer")
# Agents ignore a key that comes too soon after a paste, and more so after a dialog.
PAUSE_SECONDS, READING_SECONDS = 0.4, 0.6
ISOLATE = Path(__file__).parents[1] / "scripts" / "loopback_only.sh"


class Stopwatch:
    def __init__(self, pane: Any, log: Any) -> None:
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self._pane = pane
        self._log = log
        self._count = 0

    def round(self) -> None:
        agent = self._pane.agent
        remove = agent.shell(f"rm -rf ./build{self._count}")  # Cline stops at five of one call
        after = self._begin(remove, Hold(), Say("Done."))
        self._time("dialog", "waiting", after.release_one)
        self._time_keys("approve", "working", *agent.approve)
        self._pane.wait(lambda: after.holding, "the command to run")
        self._time("answer", "idle", after.release)

        denied = self._begin(remove, Hold(), Say("Left."))
        self._time("dialog", "waiting", denied.release_one)
        state = "idle" if agent.denial_ends_turn else "working"
        self._time_keys("deny", state, *agent.deny)
        denied.release()
        self._pane.wait_state("idle")

        self._time("API error", "idle", self._begin(Fail()).release)
        self._begin(Say("It was a dark night.\n\nRain fell.\n\nAnd"))
        self._time_keys("Esc", "idle", *agent.interrupt)
        time.sleep(PAUSE_SECONDS)
        self._pane.press("ctrl+u")  # some put the prompt back

    def _begin(self, *steps: object) -> Any:
        self._count += 1
        prompt = f"Turn {self._count:04}"
        script = self._pane.model.script(prompt, Hold(), *steps)
        self._pane.type(prompt)
        self._pane.wait_screen(prompt)
        self._time_keys("Enter", "working", "enter")
        self._pane.wait(lambda: script.holding, "the model to be asked")
        return script

    def _time_keys(self, event: str, state: str, *keys: str) -> None:
        """From the last key."""
        if event in ("approve", "deny"):
            time.sleep(READING_SECONDS)
        for key in keys[:-1]:
            time.sleep(PAUSE_SECONDS)
            self._pane.press(key)
        self._time(event, state, lambda: self._pane.press(keys[-1]))

    def _time(self, event: str, state: str, act: Callable[[], None]) -> None:
        time.sleep(PAUSE_SECONDS)
        start = time.time()
        act()
        end = self._pane.wait(lambda: self._log.reached(state, start), f"{state} after {event}")
        self.milliseconds[event].append((end - start) * 1000)


def measure(name: str) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as folder, Rig(Home(folder), name) as rig:
        pane = rig.install_hooks().start()
        pane.converse("Warm up", "Warm.")
        with StateLog(pane) as log:
            stopwatch = Stopwatch(pane, log)
            for _ in range(ROUNDS):
                stopwatch.round()
        return stopwatch.milliseconds


def main() -> None:
    names = [name for name in sys.argv[1:] or AGENTS if AGENTS[name].pin.installed]
    if not names:
        print("No agent is installed: run `python -m scripts.install_agents`.")
        return
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        os.execv(ISOLATE, [str(ISOLATE), sys.executable, "-m", "benchmarks.agents", *names])
    print(f"Median of {ROUNDS} rounds, in ms.\n\n| Agent | {' | '.join(EVENTS)} | All |")
    print("|---" * (len(EVENTS) + 2) + "|")
    for name in names:
        times = measure(name)
        medians = [median(times[event]) for event in EVENTS]
        cells = " | ".join(f"{value:.0f}" for value in (*medians, median(medians)))
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
