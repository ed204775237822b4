"""Another OS user gets nothing, and logs are bounded and hold no prompts or answers."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.reliability.answers import complete
from tests.support import Home
from tests.support.fake_agent import FakeAgent
from tests.support.repos import Repo
from vibelink_tui.base.log import MAX_LOG_BYTES
from vibelink_tui.cli import hook
from vibelink_tui.wire.client import exchange
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.request import Request

NOBODY = 65534
SECRET = "zebra-confidential"


@pytest.fixture
def exposed():
    """A home whose parents admit everyone, and a data folder that was made carelessly."""
    with tempfile.TemporaryDirectory() as root, closing(Home(root)) as home:
        home.data.mkdir()
        for folder in (home.root, home.data):
            folder.chmod(0o755)
        Repo.create(home.project, {"a.txt": "one\n"})
        pane = home.start().create()
        home.report(pane, "working")
        complete(home, pane, SECRET)
        home.json("worktree", "create", "topic")
        yield home


def as_nobody(attempt):
    """Whether `attempt` succeeds in a child process that is another user."""
    if (pid := os.fork()) == 0:
        status = 2
        try:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            try:
                status = 0 if attempt() else 1
            except (PermissionError, VibeLinkError):
                status = 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status in (0, 1)
    return status == 0


def test_only_the_owner_has_access(exposed):
    for path in (exposed.data, *exposed.data.iterdir()):
        assert path.stat().st_mode & 0o077 == 0, path
    if os.getuid() != 0:
        return  # only root can become another user, to see the modes take effect

    def ask():
        request = Request(["review", "list"], {}, "/").encode()
        return exchange(exposed.paths.socket, request, time.monotonic() + 30)[1]

    assert SECRET.encode() in ask()
    assert as_nobody(lambda: os.listdir(exposed.root))
    assert not as_nobody(lambda: os.listdir(exposed.data))
    assert not as_nobody((exposed.data / "layout.json").read_bytes)
    assert not as_nobody(ask)

    # The server checks who is calling, in case the modes are ever loosened.
    exposed.data.chmod(0o755)
    os.chmod(exposed.paths.socket, 0o777)
    assert not as_nobody(ask)


def test_logs_hold_no_prompts_or_answers(server, tmp_path):
    agent = FakeAgent(server, tmp_path)
    agent.prompt(f"!say {SECRET}", "--wait")
    server.run("agent", "prompt", "--pane", agent.id, "--text", f"!fail {SECRET}", "--wait")
    server.run("review", "list", "--search", f'"{SECRET}')
    pane, report = agent.pane, ("terminal", "complete", "--agent-id", "bot", "--hook-stdin")
    stale = server.variables({**pane, "instanceId": "old"})
    server.run(*report, input=SECRET, env=stale)
    for payload in (
        f'{{"prompt": "{SECRET}',
        f'{{"prompt": ["{SECRET}"], "transcript_path": "/"}}',
    ):
        server.run(*report, input=payload, env=server.variables(pane))
    server.kill()
    server.run(*report, input=SECRET, env=server.variables(pane))
    server.start().json("server", "stop")
    logs = {path.name: path.read_text() for path in server.data.glob("*.log*")}
    assert all(logs[name] for name in ("server.log", "hooks.log"))
    assert [name for name, text in logs.items() if SECRET in text] == []


def test_the_hook_log_is_bounded(server):
    log = Path(server.paths.hook_log)
    pane = {"workspaceId": "w", "id": "p", "instanceId": "i"}
    for _ in range(3):
        with log.open("a") as file:
            file.write("old failure\n" * (hook.MAX_LOG_BYTES // 10))
        server.run("terminal", "state", "--state", "idle", env=server.variables(pane))
        assert 0 < log.stat().st_size < 1000
    assert len(list(server.data.glob("hooks.log*"))) == 2


def test_the_server_log_is_bounded_and_drops_the_text_of_exceptions(tmp_path):
    program = """
import logging, sys
from vibelink_tui.base.log import start_logging
start_logging(sys.argv[1])
for _ in range(2000):
    logging.error("padding " * 200, exc_info=ValueError(sys.argv[2]))
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "server.log", SECRET], check=True)
    logs = "".join(path.read_text() for path in tmp_path.iterdir())
    assert MAX_LOG_BYTES < len(logs) <= 2 * MAX_LOG_BYTES
    assert SECRET not in logs
