"""Every command that the two built-in skills show, run in order as an agent in a pane would."""

import json
import re
import shlex
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.browser.chromium import PROGRAM as CHROMIUM
from tests.browser.chromium import Chromium
from tests.support import wait_until
from tests.support.fake_agent import install_stand_in

FORM = """<!doctype html><title>Sign up</title>
<main>
  <input id="email"> <select id="plan"><option>Free<option>Pro</select>
  <input id="terms" type="checkbox"> <button>Save</button> <p id="result">
</main>
<script>
  document.querySelector("button").onclick = () => {
    result.textContent = `Saved ${email.value} ${plan.value} ${terms.checked}`;
    console.error("quota is low");
    fetch("/missing");
  };
</script>
"""


class Reader:
    """Follows a skill. `words` holds what its placeholders stand for so far."""

    def __init__(self, server, skill_id):
        self.server = server
        self.env = server.variables(server.create("cat"))
        self.words = {}
        text = server.json("skill", "show", skill_id)["content"]
        self.lines = "".join(re.findall(r"^```\w*\n(.*?)^```$", text, re.M | re.S)).splitlines()

    def run(self, action):
        """Run the skill's next command, which must be `action`. Gives its output or result."""
        line = self.lines.pop(0)
        assert action in line
        for placeholder, value in self.words.items():
            line = line.replace(placeholder, value)
        line, _, end = line.partition(" <<")
        given = "\n".join(iter(lambda: self.lines.pop(0), end.strip("'"))) if end else None
        program, *args = shlex.split(line)
        assert program == "vibelink"
        printed = self.server.run(*args, input=given, env=self.env, check=True).stdout
        return json.loads(printed)["result"] if "--json" in args else printed


@pytest.fixture
def repository(home):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for args in (["init", "--quiet"], [*identity, "commit", "--allow-empty", "-m", "Start"]):
        subprocess.run(["git", *args], cwd=home.project, env=home.env, check=True)


@pytest.fixture
def scripted_claude(home):
    install_stand_in(home, "claude")


@pytest.mark.usefixtures("repository", "scripted_claude")
def test_the_terminal_skill(home):
    reader = Reader(home.start(), "vibelink-terminal")
    reader.words["PANE"] = reader.run("agent start")["id"]
    item = reader.run("agent prompt")
    assert item["text"] == "echo: Review src/auth.py for races."
    reader.words["ITEM"] = str(item["id"])
    assert reader.run("terminal show")["agent"] == "claude"
    reader.run("terminal wait")
    assert [listed["id"] for listed in reader.run("review list")] == [item["id"]]
    assert item["text"] in reader.run("review show")
    reader.run("review diff")

    assert "fix-login" in reader.run("agent start")["cwd"]
    wait_until(lambda: home.json("review", "list", "--search", "login test pass"))

    assert reader.run("task add")["branch"] == "paginate"
    assert reader.run("task wait")["answer"] == "echo: Paginate /orders."
    assert "No changes" in reader.run("task diff")
    assert "paginate" in reader.run("task list")

    checks = reader.words["PANE"] = reader.run("terminal create")["id"]
    reader.run("terminal send")
    reader.run("terminal wait")
    assert "git version" in reader.run("terminal read")
    reader.run("terminal send")
    reader.run("terminal close")
    panes = reader.run("terminal list")
    assert item["paneId"] in panes
    assert checks not in panes
    assert reader.lines == []


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site/help").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(FORM)
    (tmp_path / "site/help/index.html").write_text("<title>Help</title>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_the_browser_skill(server, site):
    reader = Reader(server, "vibelink-browser")
    reader.words["localhost:3000"] = site
    extension = Path(server.json("browser", "chrome", "--install")["extensionPath"])
    with Chromium(server.root / "chrome", extension):
        wait_until(lambda: server.json("browser", "chrome")["connected"], timeout=60)
        assert reader.run("chrome")["connected"]
        reader.run("new-tab")
        ref = re.search(r'(e\d+) button "Save"', reader.run("snapshot"))[1]
        reader.words["--ref e12"] = f"--ref {ref}"
        for action in ("fill", "select", "check"):
            reader.run(action)
        assert ref in reader.run("find")
        for action in ("click", "wait", "keypress", "scroll"):
            reader.run(action)
        assert "+ " in reader.run("batch")
        assert "Saved bo@example.com Pro true" in reader.run("get")
        assert "Sign up" in reader.run("eval")
        reader.run("screenshot")
        assert (server.project / "page.png").read_bytes().startswith(b"\x89PNG")
        assert "quota is low" in reader.run("console")
        assert "/missing" in reader.run("network")
        assert "Response: 404" in reader.run("network")
        assert "375x700" in reader.run("emulate")
        for action in ("emulate", "drag", "click"):
            reader.run(action)
        assert "Help" in reader.run("navigate")
        reader.run("back")
        assert "Sign up" in reader.run("tabs")
        reader.run("close-tab")
        assert "upload" in reader.run("--help")
    assert reader.lines == []
