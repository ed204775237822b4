"""A running server with one repository, and short ways to work on its tasks."""

from tests.support import wait_until
from tests.support.repos import Repo, contents

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def lines(**changes):
    """`lines(n3="x")` is LINES with its third line changed."""
    return "".join(f"{changes.get(f'n{n}', f'line {n}')}\n" for n in range(1, 21))


class Desk:
    def __init__(self, home):
        self.home = home
        (home.path / ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")
        files = {"a.txt": LINES, "src/b.py": LINES, ".gitignore": ".env\n.worktrees/\n"}
        self.main = Repo.create(home.project, files)
        home.start().json("workspace", "create", "--name", "api", "--folder", self.main.path)

    def new(self, branch="topic", committed=None, uncommitted=None, *flags):
        tree = Repo(self.home.json("worktree", "create", branch, *flags)["path"])
        if committed:
            tree.write(committed)
            tree.commit(f"Work on {branch}")
        tree.write(uncommitted or {})
        return tree

    def advance(self, files):
        self.main.write(files)
        self.main.commit("A teammate's work")

    def task(self, action="show", *flags, branch="topic", **options):
        return self.home.json("task", action, branch, *flags, **options)

    def refusal(self, action, *flags, branch="topic", code="conflict", **options):
        error = self.home.error("task", action, branch, *flags, **options)
        assert error["code"] == code, error
        return error["message"]

    def hook(self, name, script):
        path = self.main.path / ".git/hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def pane_titled(self, title):
        return wait_until(lambda: next((p for p in self.home.panes() if title in p["title"]), None))

    def subjects(self, branch="main"):
        return self.main.git("log", "--format=%s", branch).splitlines()


def state(repo):
    """All that a user could tell a checkout by."""
    return {
        "files": contents(repo.path),
        "head": repo.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
        "index": repo.git("ls-files", "--stage"),
        "status": repo.git("--no-optional-locks", "status", "--long"),
    }
