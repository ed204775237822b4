"""Real programs' output gives the screen that other terminals show."""

import unicodedata
from pathlib import Path

import pytest

from vibelink_tui.terminal import Terminal

SCREENS = Path(__file__).resolve().parents[3] / "shared" / "screens"
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="../shared/screens is absent"))
RECORDINGS = [pytest.param(path, id=path.stem) for path in sorted(SCREENS.glob("*/*.bin"))]


def rows_of(text):
    rows = (row.rstrip() for row in unicodedata.normalize("NFC", text).split("\n"))
    return "\n".join(rows).rstrip("\n").split("\n")


@pytest.mark.parametrize("chunk", [61, 4095, 1 << 20])
@pytest.mark.parametrize("recording", RECORDINGS or [ABSENT])
def test_recording_gives_its_screen(recording, chunk):
    cols, rows = map(int, recording.suffixes[-2][1:].split("x"))
    terminal = Terminal(cols, rows)
    data = recording.read_bytes()
    for start in range(0, len(data), chunk):
        terminal.feed(data[start : start + chunk])
    expected = recording.with_suffix(".txt").read_text(encoding="utf-8")
    assert rows_of(terminal.screen_text()) == rows_of(expected)
