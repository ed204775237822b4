"""A seeded walk through all that a user does to an agent, with the mock model's log as the truth.

`WALK_STEPS=200 WALK_SEED=7 make test-agents ARGS='-k walk'` walks further.
"""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.real_agents.harness import Rig
from tests.real_agents.mock_model import Call, Hold, Say
from tests.real_agents.state_log import StateLog

STEPS = int(os.environ.get("WALK_STEPS", "16"))
SEED = int(os.environ.get("WALK_SEED", "1"))
LONGEST_WRONG_SECONDS = 1.0
WATCH_SECONDS = 1.2
MOST_CODEX_SUBAGENTS = 6  # in one conversation: it refuses to start more

pytestmark = [pytest.mark.real_agent, pytest.mark.timeout(120 + 60 * STEPS)]


class Walk:
    """Each move starts and ends with an idle agent, and notes what Review must then hold."""

    def __init__(self, pane, log, chance):
        self.pane, self.model, self.agent = pane, pane.model, pane.agent
        self.log, self.chance = log, chance
        self.expected = []
        self.count = self.subagents = 0

    def turn(self, *steps):
        """A new prompt, its script and its answer. Run by a shell, the prompt leaves a file."""
        self.count += 1
        prompt, answer = f"touch ran-{self.count:04}", f"Answer {self.count:04}."
        return prompt, self.model.script(prompt, *steps, Say(answer)), answer

    def start(self, prompt, script):
        self.chance.choice([self.pane.send, self.pane.command])(prompt)
        self.pane.wait(lambda: script.requests, f"the model to be asked {prompt}")

    def must_be(self, state):
        """What the model or the screen shows just now will stay so, and the pane has to agree."""
        since = time.time()
        time.sleep(WATCH_SECONDS)  # the span that is judged, and no wait for anything
        wrong = self.log.seconds_not_in(state, since, since + WATCH_SECONDS)
        assert wrong < LONGEST_WRONG_SECONDS, self.pane.describe(state)

    def held(self, script):
        self.pane.wait(lambda: script.holding, "the model to hold its answer")
        self.must_be("working")

    def answered(self, prompt, answer):
        self.expected.append(("answer", prompt, answer))
        self.pane.wait(lambda: len(self.pane.items) >= len(self.expected), answer)

    def plain(self):
        prompt, script, answer = self.turn(Hold())
        self.start(prompt, script)
        self.held(script)
        script.release()
        self.answered(prompt, answer)

    def type_ahead(self):
        (first, running, one), (second, queued, two) = self.turn(Hold()), self.turn(Hold())
        self.start(first, running)
        self.held(running)
        self.pane.command(second)
        self.must_be("working")
        running.release()
        self.held(queued)
        queued.release()
        if self.agent.id == "codex":  # it steers the running turn
            self.answered(f"{first}\n\n{second}", two)
        else:
            self.expected.append(("answer", first, one))
            self.answered(second, two)

    def dialog(self, keys):
        prompt, script, answer = self.turn(self.agent.shell("rm -rf ./build"), Hold())
        self.start(prompt, script)
        self.pane.wait_screen(self.agent.dialog)
        self.must_be("waiting")
        self.pane.answer_dialog(self.agent.dialog, *keys)
        return prompt, script, answer

    def approve(self):
        prompt, script, answer = self.dialog(self.agent.approve)
        self.held(script)
        script.release()
        self.answered(prompt, answer)

    def deny(self):
        prompt, _, _ = self.dialog(self.agent.deny)
        self.must_be("idle")
        self.expected.append(("denied", prompt, None))
        self.pane.wait(lambda: len(self.pane.items) >= len(self.expected), "the denial")

    def escape(self):
        self.count += 1
        prompt, words = f"touch ran-{self.count:04}", f"Cut {self.count:04} short"
        script = self.model.script(prompt, Hold(), Say(f"{words}.\n\nAnd then.\n\nMore"))
        self.start(prompt, script)
        self.pane.wait_screen(words)
        self.pane.press(*self.agent.interrupt)

    def subagent(self):
        self.subagents += 1
        if self.agent.id == "codex" and self.subagents > MOST_CODEX_SUBAGENTS:
            self.plain()
            return
        self.count += 1
        task = f"Child {self.count:04}"
        gemini = Call("complete_task", {"result": {"response": "Found."}})
        child = self.model.script(
            task, Hold(), gemini if self.agent.id == "gemini" else Say("Found.")
        )
        prompt, script, answer = self.turn(self.agent.subagent(task))
        self.model.script("<task-notification>", Say(f"Heard from {task}."))
        self.start(prompt, script)
        self.pane.wait(lambda: child.holding, "the subagent to start")
        if self.agent.id != "gemini":  # the others answer while it works
            self.answered(prompt, answer)
        self.must_be("idle" if self.agent.id == "codex" else "working")
        child.release()
        if self.agent.id != "codex":
            self.answered(prompt, answer if self.agent.id == "gemini" else f"Heard from {task}.")

    def shell_mode(self):
        prompt, script, answer = self.turn()
        self.pane.type("!")
        self.pane.wait_screen("(?i)shell mode")
        assert self.pane.send(prompt)["delivery"] == "queued"
        self.must_be("idle")
        assert not script.requests
        self.pane.press("escape" if self.agent.id == "gemini" else "backspace")
        self.answered(prompt, answer)

    def suspend(self):
        prompt, script, answer = self.turn(Hold())
        self.start(prompt, script)
        self.held(script)
        self.pane.suspend()
        self.must_be(None)
        self.pane.home.send(self.pane.id, "fg")
        self.pane.wait_state("working")
        self.must_be("working")
        script.release()
        self.answered(prompt, answer)


MOVES = (
    Walk.plain,
    Walk.type_ahead,
    Walk.approve,
    Walk.deny,
    Walk.escape,
    Walk.subagent,
    Walk.shell_mode,
    Walk.suspend,
)


def walk_with(pane):
    chance = random.Random(f"{SEED} {pane.agent.name}")
    # Gemini CLI ignores Ctrl+Z during a turn.
    able = [move for move in MOVES if (pane.agent.id, move) != ("gemini", Walk.suspend)]
    moves = [move for _ in range(STEPS) for move in chance.sample(able, len(able))][:STEPS]
    with StateLog(pane) as log:
        walk = Walk(pane, log, chance)
        for step, move in enumerate(moves, 1):
            print(pane.agent.name, step, move.__name__, flush=True)
            move(walk)
            walk.must_be("idle")
            filed = [
                (kind, prompt, text if kind == "answer" else None)
                for kind, prompt, text in pane.items
            ]
            assert filed == walk.expected, pane.describe(walk.expected[-2:])
    assert pane.queue == []


def test_a_random_walk_of_three_agents_side_by_side(home):
    with ExitStack() as stack:
        rigs = [stack.enter_context(Rig(home, name)) for name in ("claude", "codex", "gemini")]
        panes = [rig.install_hooks().start_in_shell() for rig in rigs]
        for pane in panes:
            pane.wait_state("idle")
        with ThreadPoolExecutor() as pool:
            walks = [pool.submit(walk_with, pane) for pane in panes]
        if failures := [walk.exception() for walk in walks if walk.exception()]:
            raise BaseExceptionGroup("a walk went wrong", failures)
    assert list(home.project.glob("ran-*")) == []
