"""Real programs' output gives the screen that other terminals show."""

import gzip
import os
import unicodedata
from pathlib import Path

import pytest

from vibelink_tui.terminal import Terminal

RECORDINGS = sorted(Path(__file__).with_name("recordings").glob("*/*.bin.gz"))
# A folder of other people's recordings, such as Alacritty's: NAME.COLSxROWS.bin and .txt.
if extra := os.environ.get("VIBELINK_EXTRA_RECORDINGS"):
    found = sorted(Path(extra).glob("*.bin"))
    assert found, f"{extra} holds no recording"
    RECORDINGS += found


def rows_of(text):
    rows = (row.rstrip() for row in unicodedata.normalize("NFC", text).split("\n"))
    return "\n".join(rows).rstrip("\n").split("\n")


@pytest.mark.parametrize("chunk", [61, 4095, 1 << 20])
@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name.partition(".")[0])
def test_recording_gives_its_screen(recording, chunk):
    name, size, *_ = recording.name.split(".")
    terminal = Terminal(*map(int, size.split("x")))
    data = recording.read_bytes()
    if recording.suffix == ".gz":
        data = gzip.decompress(data)
    for start in range(0, len(data), chunk):
        terminal.feed(data[start : start + chunk])
    expected = recording.with_name(f"{name}.{size}.txt").read_text(encoding="utf-8")
    assert rows_of(terminal.screen_text()) == rows_of(expected)
