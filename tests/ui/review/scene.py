"""A server in the middle of a working day, and shortcuts for getting one there."""

import sqlite3
import subprocess
import time
from contextlib import closing

ANSWER = """\
Fixed the token refresh race in `auth/session.py`.

I also removed the retry loop.

## What changed

- `refresh()` now holds the **session lock** while it talks to the server
- Expired tokens are dropped early (만료된 토큰은 바로 버립니다)

```python
def refresh(self) -> Token:
    with self._lock:  # one caller at a time
        return self._fetch(timeout=5)
```

| Test | Before | After |
|---|--:|--:|
| test_login | 3 of 20 fail | 0 |
| 동시 갱신 | hangs | 0.2 s |
"""
BEFORE = '''\
import time


class Session:
    """A signed-in user."""

    def refresh(self):
        for attempt in range(3):
            token = self._fetch()
            time.sleep(attempt)
        return token
'''
AFTER = '''\
import threading


class Session:
    """A signed-in user."""

    def refresh(self) -> Token:
        with self._lock:  # one caller at a time
            return self._fetch(timeout=5)
'''
DIALOG = (
    r"\033[2m> Clean up the build\033[0m\n\n\033[1mRun this command?\033[0m\n\n"
    r"  \033[36mrm -r dist\033[0m\n\n\033[34m› 1. Yes\033[0m\n  2. No, and say what to do\n"
)
HOUR = 3600
QUIET = "[notifications]\ntoast = false\n"


def git(server, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *args], cwd=server.project, env=server.env, check=True)


def make_repository(server, files):
    git(server, "init", "-q", "-b", "fix-login")
    write(server, files)
    git(server, "add", ".")
    git(server, "commit", "-qm", "Start")


def write(server, files):
    for name, content in files.items():
        path = server.project / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)


def answer(server, pane, text, agent="bot", **fields):
    """File an answer as a hook would, and return its item."""
    server.report(pane, "complete", agent, {"vibelinkFinalResponse": text, **fields})
    return server.json("review", "list", "--limit", 1)[0]


def turn(server, pane, text, files, agent="bot", prompt="Do it"):
    server.report(pane, "working", agent, {"prompt": prompt})
    write(server, files)
    item = answer(server, pane, text, agent)
    server.json("review", "diff", item["id"])  # returns once the end's snapshot is taken
    return item


def statuses(server):
    return {item["summary"]: item["status"] for item in server.json("review", "list")}


def open_review(server, cols=80, rows=24, **options):
    outer = server.attach(cols, rows, **options)
    outer.prefix("r")
    outer.wait_for("? keys")
    return outer


def selected(outer):
    return next((line for line in outer.lines if line.startswith("▌")), "")


def working_day(server):
    make_repository(server, {"auth/session.py": BEFORE})
    server.json("workspace", "create", "--name", "api", "--folder", server.project)
    claude, gemini, pi = (server.create("cat") for _ in range(3))
    codex = server.create("sh", "-c", f"printf '{DIALOG}'; cat", flags=["--cols", 80, "--rows", 22])
    finished = answer(server, pi, "Bumped the linter", "pi")
    earlier = turn(server, pi, "Added the migration", {}, "pi", "Add a users.locale column")
    answer(server, gemini, "", "gemini", vibelinkError="Rate limit hit", prompt="Write the docs")
    files = {"auth/session.py": AFTER, "auth/logo.png": "\0", "NOTES.md": "# Tokens\n"}
    turn(server, claude, ANSWER, files, "claude", "Make the login test pass")
    server.report(codex, "working", "codex", {"prompt": "Clean up the build"})
    server.report(codex, "waiting", "codex", {"message": "rm -r dist", "kind": "permission"})
    # Ages are put hours back, where they hold still for as long as a test takes.
    with closing(sqlite3.connect(server.data / "review.db")) as db, db:
        db.execute("UPDATE items SET status = 'read' WHERE id = ?", [earlier["id"]])
        db.execute("UPDATE items SET created_at = ? - (5 - id) * ?", [time.time(), HOUR])
        db.execute("UPDATE items SET started_at = created_at - 60 * id")
    server.json("review", "done", finished["id"])
