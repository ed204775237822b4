"""Real agents go on with a turn while their server is dead."""

import pytest

from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Say
from tests.support import wait_until

pytestmark = pytest.mark.real_agent


def harmless(pane, command):
    """A tool call that needs no approval."""
    is_codex = pane.agent.id == "codex"
    return Call("exec_command", {"cmd": command}) if is_codex else pane.agent.shell(command)


@only("claude", "codex")
def test_a_turn_with_tool_calls_goes_on_across_a_kill(pane):
    home, tools = pane.home, [harmless(pane, f"echo step-{number}") for number in range(4)]
    script = pane.begin("Take four steps", *tools, Say("All four are done."))
    before = home.pane(pane.id)
    home.kill()
    script.release()
    wait_until(lambda: "step-3" in str(script.requests[-1]), timeout=80)
    home.start()
    assert pane.wait_items(1) == [("answer", "Take four steps", "All four are done.")]
    after = home.pane(pane.id)
    assert (after["pid"], after["instanceId"]) == (before["pid"], before["instanceId"])
    pane.wait_screen("All four are done")

    pane.model.script("line two", Say("Two lines."))
    for text, key in (("line one", "shift+enter"), ("line two", "enter")):
        home.json("terminal", "send", "--pane", pane.id, "--text", text)
        pane.wait_screen(text)
        pane.press(key)
    assert pane.wait_items(2)[1:] == [("answer", "line one\nline two", "Two lines.")]
