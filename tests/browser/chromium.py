"""A real Chromium with a scratch profile, for any test or benchmark that needs one.

with Chromium(tmp_path / "chrome", extension=folder) as chromium:
    chromium.evaluate("chrome.tabs.query({})")  # in the extension's worker
"""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from websockets.sync.client import ClientConnection, connect

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
DEADLINE_SECONDS = 60
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--password-store=basic",
    "--window-size=1000,700",
    "--window-position=0,0",
    "--remote-debugging-port=0",
    # Whatever a page or Chromium itself asks for, no name but these resolves.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, "
    "EXCLUDE localhost, EXCLUDE 127.0.0.1",
)


class Chromium:
    """Headless, unless given an X `display`. Its DevTools port stands in for the user's hands."""

    def __init__(
        self,
        folder: Path,
        extension: Path | None,
        display: str | None = None,
        home: Path | None = None,
    ) -> None:
        self.home = home or folder
        self.folder = folder
        self.extension = extension
        self.display = display
        self.port = 0
        self._path = ""
        self._ids = itertools.count(1)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        assert PROGRAM is not None
        profile = self.folder / "profile"
        if not profile.exists():
            # As for any user of Load unpacked. Without it, a reload disables the extension.
            (profile / "Default").mkdir(parents=True)
            preferences = {"extensions": {"ui": {"developer_mode": True}}}
            (profile / "Default" / "Preferences").write_text(json.dumps(preferences))
        address = profile / "DevToolsActivePort"
        address.unlink(missing_ok=True)
        argv = [PROGRAM, *FLAGS, f"--user-data-dir={profile}"]
        argv += ["--no-sandbox"] * (os.getuid() == 0) + ["--headless"] * (self.display is None)
        argv += [f"--load-extension={self.extension}"] * (self.extension is not None)
        env = {"HOME": str(self.home), "PATH": os.defpath, "DISPLAY": self.display or ""}
        with open(self.folder / "chromium.log", "ab") as log:
            self._process = subprocess.Popen(
                [*argv, "about:blank"], env=env, stdout=log, stderr=log, start_new_session=True
            )
        for _ in _until("Chromium to start"):
            if address.exists() and len(lines := address.read_text().split()) == 2:
                self.port, self._path = int(lines[0]), lines[1]
                return

    def kill(self) -> None:
        if self._process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def quit(self) -> None:
        """Close it as a user would, so that it saves its profile."""
        assert self._process is not None
        self._process.terminate()
        self._process.wait(DEADLINE_SECONDS)
        self.kill()

    def call(self, method: str, target: str | None = None, /, **params: object) -> Any:
        """One DevTools call: to the browser, or to the target whose URL ends with `target`."""
        with self._session(target) as (socket, address):
            return self._call(socket, method, params, **address)

    @contextmanager
    def saving_to(self, folder: Path) -> Iterator[None]:
        with self._session(None) as (socket, _):
            behaviour = {"behavior": "allow", "downloadPath": str(folder)}
            self._call(socket, "Browser.setDownloadBehavior", behaviour)
            try:
                yield
            finally:
                self._call(socket, "Browser.setDownloadBehavior", {"behavior": "default"})

    def crash(self, target: str) -> None:
        with self._session(target) as (socket, address):
            socket.send(json.dumps({"id": next(self._ids), "method": "Page.crash", **address}))
            while "targetCrashed" not in str(socket.recv(DEADLINE_SECONDS)):
                pass

    def evaluate(self, source: str, target: str = "/service-worker.js") -> Any:
        reply = self.call(
            "Runtime.evaluate", target, expression=source, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    @contextmanager
    def _session(self, target: str | None) -> Iterator[tuple[ClientConnection, dict[str, str]]]:
        url = f"ws://127.0.0.1:{self.port}{self._path}"
        with connect(url, proxy=None, max_size=None, open_timeout=DEADLINE_SECONDS) as socket:
            if target is None:
                yield socket, {}
                return
            for _ in _until(f"a target at {target}"):
                targets = self._call(socket, "Target.getTargets", {})["targetInfos"]
                if found := [each for each in targets if each["url"].endswith(target)]:
                    break
            attach = {"targetId": found[0]["targetId"], "flatten": True}
            yield socket, self._call(socket, "Target.attachToTarget", attach)

    def _call(self, socket: ClientConnection, method: str, params: object, **more: str) -> Any:
        call_id = next(self._ids)
        socket.send(json.dumps({"id": call_id, "method": method, "params": params, **more}))
        while (reply := json.loads(socket.recv(DEADLINE_SECONDS))).get("id") != call_id:
            pass
        assert "error" not in reply, reply
        return reply["result"]


@contextmanager
def virtual_display() -> Iterator[str]:
    """An X server of our own, so that Chromium can have a real window."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def _until(what: str) -> Iterator[None]:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
    raise TimeoutError(f"Gave up waiting for {what}.")
