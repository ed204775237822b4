import shutil
from pathlib import Path

import pytest

from vibelink_tui.wire import spool
from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.wire.request import Request

SAMPLES = Path(__file__).parent / "v1"


def test_the_first_spool_format_opens():
    (path,) = spool.waiting(str(SAMPLES / "spool"))
    request = spool.load(path)
    assert request.argv == ["terminal", "complete", "--agent-id", "bot", "--hook-stdin"]
    assert request.payload.decode() == '{"vibelinkFinalResponse": "완료"}'
    assert (request.invocation, request.raised_at) == ("0123456789abcdef", 1798190000.5)
    assert (request.env["VIBELINK_PANE_ID"], request.spooled) == ("p00000001", True)


def test_a_newer_spool_format_is_refused(tmp_path):
    (tmp_path / "1.report").write_bytes(b"vibelink-spool 2\nfuture")
    with pytest.raises(NewerFormat):
        spool.load(str(tmp_path / "1.report"))


def test_an_agents_keys_are_not_spooled(tmp_path):
    spool.put(str(tmp_path), Request([], {"ANTHROPIC_API_KEY": "secret", "HOME": "/h"}, "/"))
    (path,) = spool.waiting(str(tmp_path))
    assert spool.load(path).env == {"HOME": "/h"}


def test_the_first_scrollback_format_opens(home):
    shutil.copytree(SAMPLES / "scrollback", home.data / "scrollback")
    shutil.copy(SAMPLES / "layout.json", home.data)
    home.start()
    assert home.read("p00000002") == "red 한글\nsecond line"
    assert "31m" in home.read("p00000002", "--ansi")
