"""Real Claude Code finds a failing request in a small app, fixes it, and confirms the fix."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.browser.chromium import PROGRAM, Chromium, virtual_display
from tests.browser.driver import Agent
from tests.real_agents.harness import only
from tests.real_agents.mock_model import Call, Say

pytestmark = [
    pytest.mark.real_agent,
    pytest.mark.skipif(PROGRAM is None, reason="needs Chromium"),
    pytest.mark.timeout(400),
]

PAGE = """<!doctype html><title>Shop</title>
<input id="quantity" aria-label="Quantity"> <button>Order</button> <p id="status">
<script src="app.js"></script>
"""
SCRIPT = """document.querySelector("button").onclick = async () => {
  const body = JSON.stringify({ quantity: quantity.value });
  const response = await fetch("/api/orders", { method: "POST", body });
  if (!response.ok) console.error("Order failed", await response.json());
  document.querySelector("p").textContent = response.ok ? "Thank you" : "Sorry";
};
"""
ORDER = ("fill --selector '#quantity' --text 2", "click --selector button --changes")


def batch(*steps):
    return "\n".join(["vibelink browser batch <<'STEPS'", *steps, "STEPS"])


class Shop(SimpleHTTPRequestHandler):
    def do_POST(self):
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        valid = isinstance(order["quantity"], int)
        self.send_response(201 if valid else 422)
        self.end_headers()
        self.wfile.write(b"{}" if valid else b'{"errors": {"quantity": "must be an integer"}}')

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()


@pytest.fixture
def shop(home):
    (home.project / "index.html").write_text(PAGE)
    (home.project / "app.js").write_text(SCRIPT)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Shop, directory=home.project)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@only("claude")
def test_claude_debugs_an_app_in_the_browser(home, rig, shop):
    allowed = ["Bash(vibelink browser:*)", "Read", "Edit"]
    rig.site.write(
        ".claude/settings.json", {"permissions": {"defaultMode": "default", "allow": allowed}}
    )
    pane = rig.install_hooks().start()
    source, shell = str(home.project / "app.js"), pane.agent.shell
    fix = {"old_string": "quantity.value", "new_string": "Number(quantity.value)"}
    extension = Path(home.json("browser", "chrome", "--install")["extensionPath"])
    with virtual_display() as display, Chromium(home.root / "chrome", extension, display):
        Agent(home).wait_for_status(connected=True)
        script = pane.prompt(
            "Ordering is broken",
            shell(f"vibelink browser --timeout 60 new-tab {shop}"),
            shell(batch(*ORDER, "wait --text Sorry", "console")),
            shell("vibelink browser network /api/orders"),
            Call("Read", {"file_path": source}),
            Call("Edit", {"file_path": source, **fix}),
            shell(batch("reload", *ORDER, "wait --text Thank", "console", "screenshot")),
            Say("The quantity went as text. It is a number now."),
        )
        pane.wait_items(1)

    told = [json.dumps(request["messages"], ensure_ascii=False) for request in script.requests]
    assert "Order failed" in told[2]
    assert "app.js:4" in told[2]
    assert "Response: 422" in told[3]
    assert '\\"quantity\\":\\"2\\"' in told[3]
    assert "[4] Done" in told[6]  # The page came to say "Thank you".
    (item,) = home.json("review", "list")
    record = home.json("browser", "record", item["id"])
    assert {step["outcome"] for step in record["steps"]} == {"ok"}
    assert (record["errors"], len(record["screenshots"])) == ([], 1)
