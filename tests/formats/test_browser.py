"""browser.json, which holds the pairing."""

from pathlib import Path

import pytest

from vibelink_tui.browser import pairing
from vibelink_tui.wire.errors import NewerFormat

SAMPLE = Path(__file__).parent / "v1" / "browser.json"


def test_version_1_opens_and_is_written_the_same(tmp_path):
    path = tmp_path / "browser.json"
    path.write_bytes(SAMPLE.read_bytes())
    loaded, _ = pairing.load(path)
    assert loaded == pairing.Pairing("abcdefghijklmnop" * 2, True, "0123456789abcdef" * 2)
    pairing.save(path, loaded)
    assert path.read_bytes() == SAMPLE.read_bytes()


def test_a_newer_version_is_left_alone(tmp_path):
    path = tmp_path / "browser.json"
    path.write_text('{"version": 2}')
    with pytest.raises(NewerFormat):
        pairing.load(path)
    assert path.read_text() == '{"version": 2}'


def test_damage_is_set_aside_and_does_not_lower_the_bar(tmp_path):
    path = tmp_path / "browser.json"
    path.write_text('{"version": 1, "exten')
    loaded, kept_as = pairing.load(path)
    assert loaded.proof_required
    assert Path(kept_as).read_text() == '{"version": 1, "exten'
