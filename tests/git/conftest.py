import pytest

from tests.git.repos import Repo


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
