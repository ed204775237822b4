"""An agent's way of calling `vibelink browser`, the popup, and a hand-made extension."""

import json
import re
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support import wait_until

DEADLINE = "60"
THIRD_PARTY_ID = "a" * 32


class Agent:
    """Runs `vibelink browser …` as a script would, or as the agent in `pane` would."""

    def __init__(self, home, pane=None):
        self.home = home
        self.env = home.variables(pane) if pane else {}

    def reply(self, *args, timeout=DEADLINE):
        words = map(str, ("--json", "--timeout", timeout, "browser", *args))
        return json.loads(self.home.run(*words, env=self.env, check=False).stdout)

    def __call__(self, *args):
        reply = self.reply(*args)
        assert reply["ok"], reply["error"]
        return reply["result"]

    def text(self, *args):
        """What it prints without --json."""
        return self.home.run(
            "--timeout", DEADLINE, "browser", *args, env=self.env, check=True
        ).stdout

    def error(self, *args, timeout=DEADLINE):
        """The failure, as `code: message`."""
        reply = self.reply(*args, timeout=timeout)
        assert not reply["ok"], reply["result"]
        return "{code}: {message}".format(**reply["error"])

    def gives_up(self, reason, *args):
        """Whether a command stops waiting for `reason`. On a slow machine it is given longer."""
        errors = []
        for seconds in (0.6, 3, 20):
            errors.append(self.error(*args, timeout=seconds))
            if reason in errors[-1]:
                return True
        raise AssertionError(errors)

    def js(self, source):
        return self("eval", "--js", source)["value"]

    def get(self, what, selector=None):
        return self("get", what, *(("--selector", selector) if selector else ()))["value"]

    def ref(self, line):
        """The ref of the snapshot line that goes on with `line`."""
        text = self("snapshot")["text"]
        found = re.search(rf"(e\d+) {re.escape(line)}", text)
        assert found, text
        return found[1]

    def wait_for_status(self, **wanted):
        wait_until(lambda: self("chrome").items() >= wanted.items(), timeout=60)


def dial(port, origin=f"chrome-extension://{THIRD_PARTY_ID}"):
    return connect(f"ws://127.0.0.1:{port}", origin=origin, proxy=None, open_timeout=60)


def send(socket, **frame):
    socket.send(json.dumps({"v": 1, **frame}))


def receive(socket):
    return json.loads(socket.recv(60))


def say_hello(socket, **more):
    send(socket, type="hello", browser="Test", extensionVersion="9.9", userAgent="test", **more)


def without_refs(text):
    return re.sub(r"e\d+ ", "", text)


@contextmanager
def popup_of(chromium):
    """The extension's popup, opened in a tab, as a function that evaluates JavaScript in it."""
    wait_until(lambda: chromium.evaluate("!!globalThis.chrome?.tabs"), timeout=60)
    tab = chromium.evaluate("chrome.tabs.create({ url: 'popup.html', active: false })")["id"]
    wait_until(lambda: chromium.evaluate(f"chrome.tabs.get({tab})")["status"] == "complete")
    yield lambda source: chromium.evaluate(source, "/popup.html")
    chromium.evaluate(f"chrome.tabs.remove({tab})")
