"""What the installer believes about real agents."""

import itertools

import pytest

from tests.real_agents.harness import Rig
from tests.real_agents.mock_model import Say

pytestmark = pytest.mark.real_agent


def test_status_reads_the_trust_that_codex_itself_records(home):
    with Rig(home, "codex") as rig:
        rig.install_hooks()
        assert home.json("hooks", "status", "codex")[0]["status"] == "untrusted"
        rig.start()
        [status] = home.json("hooks", "status", "codex")
        assert (status["status"], status["lastEventAt"]) == ("installed", None)


def test_codex_runs_our_hooks_beside_those_in_its_config_until_the_feature_is_off(home):
    with Rig(home, "codex") as rig:
        config, sign = home.path / ".codex/config.toml", home.root / "ran"
        own = f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch {sign}"\n'
        config.write_text(config.read_text() + own)
        pane = rig.install_hooks().start()
        pane.converse("Warm up", "Warm.")
        pane.wait(sign.exists, "its own hook")

        config.write_text(config.read_text() + "\n[features]\nhooks = false\n")
        assert home.json("hooks", "status", "codex")[0]["status"] == "disabled"
        pane = rig.start()
        pane.prompt("Unheard", Say("By no hook."))
        pane.wait_screen("By no hook")
        pane.wait_state("idle")
        assert (pane.items, "none heard from" in pane.describe("")) == ([], True)


def test_claude_code_is_offered_hooks_and_needs_no_restart(home):
    with Rig(home, "claude") as rig:
        terminal = home.attach(100, 40)
        pane = rig.start("--focus")
        terminal.wait_for("Claude Code is not connected")
        terminal.prefix("i")
        terminal.wait_for("y connect")
        terminal.type("y")
        terminal.wait_for("Claude Code is connected")

        # It notices the changed file by itself, a moment later.
        def answer_is_filed():
            pane.prompt(f"Connected, try {next(tries)}?", Say("I am."))
            pane.wait_state("idle")
            return pane.items

        tries = itertools.count()
        assert pane.wait(answer_is_filed, "an answer in Review")[0][2] == "I am."
