"""A pane's folder is its foreground job's, or the one that its shell names with OSC 7."""

import os

import pytest

from tests.support.waiting import wait_until


@pytest.fixture
def elsewhere(home):
    folder = home.root / "else where"
    folder.mkdir()
    return folder


def osc_7(host, folder):
    return f"printf '\\033]7;%s\\007' 'file://{host}{str(folder).replace(' ', '%20')}'"


@pytest.mark.parametrize("host", ["", "localhost", os.uname().nodename])
def test_the_shell_names_its_folder(server, elsewhere, host):
    pane = server.create("sh", "-c", f"{osc_7(host, elsewhere)}; read line")
    wait_until(lambda: server.pane(pane)["cwd"] == str(elsewhere))


def test_a_folder_on_another_machine_is_not_taken(server, elsewhere):
    script = f"cd /; {osc_7('far.example', elsewhere)}; read line"
    pane = server.create("sh", "-c", script)
    wait_until(lambda: server.pane(pane)["cwd"] == "/")


def test_a_later_job_has_its_own_folder(server, elsewhere):
    pane = server.create("sh", "-c", f"{osc_7('', elsewhere)}; read line; cd /; echo; read line")
    wait_until(lambda: server.pane(pane)["cwd"] == str(elsewhere))
    server.send(pane, "go")
    wait_until(lambda: server.pane(pane)["cwd"] == "/")
