"""The Browser screen and the status line, in a real terminal."""

from pathlib import Path

from tests.browser.driver import Agent, dial, say_hello


def test_setting_up_from_the_screen(server):
    terminal = server.attach(80, 24)
    terminal.prefix("B")
    terminal.wait_for("to write it to a folder")
    terminal.type("i")
    terminal.wait_for("Load unpacked")
    assert (Path(Agent(server)("chrome")["extensionPath"]) / "manifest.json").is_file()
    terminal.escape()
    terminal.wait_for("Chrome ○")


def test_setting_up_from_the_palette(server):
    terminal = server.attach(80, 24)
    terminal.prefix(":")
    terminal.wait_for("agent")
    terminal.type("Set up Browser Control\r")
    terminal.wait_for("Load unpacked")
    assert Agent(server)("chrome")["installed"]


def test_the_status_line_follows_the_connection(server):
    terminal = server.attach(80, 24)
    with dial(Agent(server)("chrome")["port"]) as extension:
        say_hello(extension)
        terminal.wait_for("Chrome ●")
    terminal.wait_for("Chrome ○")


def test_it_lists_who_did_what_and_one_key_pauses(new_agent, rig, site):
    agent = new_agent(reports_as="codex")
    terminal = rig.home.attach(110, 24)
    terminal.prefix("B")
    terminal.wait_for("● connected")
    agent("new-tab", "--url", site.url("form", "shop.test"))
    agent.js(r"save.textContent = '[b]Pay\x1b[2J'")
    agent("click", "--selector", "#save")
    terminal.wait_for('✓ click button#save "[b]Pay')
    row = next(line for line in terminal.lines if "[b]Pay" in line)
    assert "codex · shop" in row
    assert f"shop.test:{site.port}" in row

    terminal.type("p")
    terminal.wait_for("Paused in VibeLink")
    assert agent.error("snapshot").startswith("denied_capability")
    terminal.wait_for("snapshot · denied")
    terminal.click(*terminal.find("resume"))
    terminal.wait_gone("Paused in VibeLink")
    assert agent.get("title") == "Form"
    terminal.escape()
    terminal.wait_for("Chrome ●")
    terminal.close()
