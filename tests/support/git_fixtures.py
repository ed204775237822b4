import pytest

from tests.support.repos import Repo


@pytest.fixture(autouse=True)
def _no_personal_git_config(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)


@pytest.fixture
def repo(tmp_path):
    files = {"a.txt": "one\ntwo\nthree\n", "src/b.py": "print('b')\n", ".gitignore": "*.log\n"}
    return Repo.create(tmp_path / "repo", files)


@pytest.fixture
def project(home):
    """The folder that `vibelink` runs in, as a repository."""
    return Repo.create(home.project, {"a.txt": "one\n", "src/b.py": "b\n", ".gitignore": ".env\n"})


@pytest.fixture
def git_identity(home):
    """So that the server can commit."""
    (home.path / ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")


@pytest.fixture
def install(home):
    """Puts a shell script on the PATH of callers, and returns its path."""
    folder = home.root / "bin"
    folder.mkdir(exist_ok=True)
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"

    def install(name, body):
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
        return folder / name

    return install
