import pytest

from tests.support import wait_until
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
def install(home):
    """Puts a shell script on the PATH of callers, and returns its path."""
    folder = home.root / "bin"
    folder.mkdir()
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"

    def install(name, body):
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
        return folder / name

    return install


@pytest.fixture
def launches(home, install):
    """Stand-ins for two agents. Returns how often, where and with what arguments one was run."""
    log = home.root / "launches"
    log.touch()
    for name in ("claude", "codex"):
        record = (
            f'line=$(printf \'%s\\037\' {name} "$PWD" "$@"); printf \'%s\\036\' "$line" >>{log}'
        )
        install(name, f'{record}\necho "{name} is up $FLAVOUR"\nexec cat')

    def launches(count):
        def read():
            return [line.split("\x1f")[:-1] for line in log.read_text().split("\x1e")[:-1]]

        wait_until(lambda: len(read()) >= count)
        return read()

    return launches
