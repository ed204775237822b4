"""Later releases must go on opening these samples of the history and of a user's adapter."""

from pathlib import Path

import pytest

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents import instance_history
from vibelink_tui.agents.instance_history import Instance, InstanceHistory
from vibelink_tui.wire.errors import NewerFormat

V1 = Path(__file__).parent / "v1"
SAMPLE = (V1 / "instances.jsonl").read_bytes()


def instance(name, pane="p1"):
    return Instance(name, pane, "w1", "api", "/")


def reopened(path):
    history = InstanceHistory(path)
    assert history.load() is None
    return history


@pytest.fixture
def path(tmp_path):
    return tmp_path / "instances.jsonl"


def test_an_adapter_of_version_1_loads():
    adapters = Adapters.load(V1)
    assert adapters.get("acme").launch_command([], "hi") == (["acme", "--ask", "hi"], True)


def test_a_history_of_version_1_opens_even_with_its_last_line_cut_short(path):
    path.write_bytes(SAMPLE + b'{"id": "a3", "pa')
    reopened(path).begin(instance("a4"), now=1798189000)
    history = reopened(path)
    assert [history.get(name).was_latest_at(1798188500) for name in ("a1", "a2")] == [False, True]
    assert not history.get("a2").was_latest_at(1798189001)


def test_a_newer_history_is_left_untouched(path):
    path.write_text('{"version": 2}\n')
    history = InstanceHistory(path)
    with pytest.raises(NewerFormat):
        history.load()
    history.begin(instance("a"), now=1)
    assert (path.read_text(), history.get("a").id) == ('{"version": 2}\n', "a")


def test_a_damaged_history_is_set_aside(path):
    path.write_bytes(SAMPLE + b"\xff\n")
    history = InstanceHistory(path)
    assert Path(history.load()).read_bytes() == SAMPLE + b"\xff\n"
    assert history.get("a2") is not None


def test_the_history_forgets_the_oldest_ended_instances_and_no_live_one(path, monkeypatch):
    monkeypatch.setattr(instance_history, "MAX_ENDED_INSTANCES", 5)
    history = InstanceHistory(path)
    history.begin(instance("lasting", "p0"), now=0)
    for number in range(100):
        history.begin(instance(str(number)), now=number)
    history = reopened(path)
    assert [history.get(name) is not None for name in ("lasting", "0", "95")] == [True, False, True]
    assert len(path.read_text().splitlines()) < 20
