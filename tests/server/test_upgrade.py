"""An installed package is replaced while its server runs an agent."""

import json
import subprocess
import sys

from tests.support.fake_agent import FakeAgent
from tests.support.installed import UV


def test_an_upgrade_costs_no_turn(home, installed_vibelink):
    venv, (wheel,) = home.root / "venv", installed_vibelink.parents[2].glob("dist/*.whl")

    def uv(*words):
        subprocess.run([UV, *words], check=True, capture_output=True)

    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, wheel)
    home.executable = venv / "bin" / "vibelink"
    agent = FakeAgent(home.start(), home.root)
    before, script = agent.pane, agent.ask("!hold\n!say Across the upgrade.")
    agent.wait_for_state("working")
    attached = home.attach()

    uv("pip", "uninstall", "--python", venv, "vibelink-tui")
    attached.prefix("a")  # a screen that the server has not loaded yet
    attached.wait_for("New agent")
    attached.escape()
    uv("pip", "install", "--python", venv, wheel)
    (version,) = venv.glob("lib/*/site-packages/vibelink_tui/__init__.py")
    text = version.read_text()
    version.unlink()  # it is a link into uv's cache
    version.write_text(f'{text}\n__version__ = "99.0.0"\n')

    newer = home.attach(ready=False)
    newer.wait_for("Restart it now? Your programs run on. [Y/n]")
    newer.type("\r")
    newer.wait_for("Review")
    attached.wait_for("The server was restarted.")
    assert home.json("status")["version"] == "99.0.0"
    same = ("pid", "instanceId", "state")
    assert [agent.pane[key] for key in same] == [*(before[key] for key in same[:2]), "working"]
    agent.signal()
    assert json.loads(script.communicate()[0])["result"]["text"] == "Across the upgrade."
    assert len(home.json("review", "list")) == 1
