"""A plugin written for VibeLink Desktop works unchanged in the real OpenCode 1."""

from pathlib import Path

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Say

pytestmark = pytest.mark.real_agent

PLUGIN = Path(__file__).with_name("desktop_plugin.js")


@only("opencode")
def test_a_desktop_plugin_reports_states_and_answers(rig):
    rig.site.write(".config/opencode/plugins/third-party.js", PLUGIN.read_text())
    pane = rig.start()
    script = pane.begin("Tidy up", rig.agent.shell("rm -rf ./build"), Say("Done."))
    script.release()
    pane.answer_dialog(rig.agent.dialog, *rig.agent.approve)
    pane.wait_items(1)
    pane.prompt("Once more", Say("Done."))
    assert [(kind, text) for kind, _, text in pane.wait_items(2)] == [("answer", "Done.")] * 2
    assert {item["agent"] for item in rig.home.json("review", "list")} == {"third-party"}
