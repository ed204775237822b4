import os
import shutil
from pathlib import Path

import pytest

from tests.support import repos
from tests.tasks.desk import Desk

# Folders with other versions of git, as in PATH. Tests marked `every_git` run on each.
OTHER_GITS = list(filter(None, os.environ.get("VIBELINK_TEST_GITS", "").split(os.pathsep)))


def pytest_generate_tests(metafunc):
    if "every_git" in metafunc.fixturenames:
        metafunc.parametrize("git_folder", [str(Path(shutil.which("git")).parent), *OTHER_GITS])


@pytest.fixture
def git_folder():
    return str(Path(shutil.which("git")).parent)


@pytest.fixture
def every_git():
    """Repeats the test for each version of git."""


@pytest.fixture
def desk(home, git_folder, monkeypatch, install):
    (home.root / "bin/git").symlink_to(Path(git_folder, "git"))
    monkeypatch.setitem(repos.ENV, "PATH", home.env["PATH"])
    return Desk(home)
