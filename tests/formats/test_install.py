"""The installer's receipts, the hook history and a skill's receipt, as version 1 wrote them."""

import shutil
from pathlib import Path

import pytest

from vibelink_tui.hooks import HookHistory
from vibelink_tui.hooks.receipts import Receipt, Receipts, digest
from vibelink_tui.skills.copies import CopyState, read_receipt, state_of
from vibelink_tui.wire.errors import NewerFormat

SAMPLES = Path(__file__).with_name("v1")
SETTINGS = Path("/home/dev/.claude/settings.json")
READERS = {
    "connections.json": HookHistory.load,
    "receipts/claude/*.json": lambda data: Receipts(data).get("claude", SETTINGS),
    "skill-copy/notes/.vibelink-skill.json": lambda data: read_receipt(data / "skill-copy/notes"),
}


@pytest.fixture
def data(tmp_path):
    shutil.copy(SAMPLES / "connections.json", tmp_path)
    for folder in ("receipts", "skill-copy"):
        shutil.copytree(SAMPLES / folder, tmp_path / folder)
    return tmp_path


def test_version_1_opens(data):
    assert HookHistory.load(data) == HookHistory({"claude": 1798192800.5}, {"gemini"})
    receipt = Receipt(b"{}\n", digest(b"installed"), (SETTINGS.parent,))
    assert Receipts(data).get("claude", SETTINGS) == receipt
    assert read_receipt(data / "skill-copy/notes").source == Path("/home/dev/notes")
    assert state_of(data / "skill-copy/notes", None) is CopyState.CURRENT


@pytest.mark.parametrize("pattern", READERS)
def test_a_newer_version_is_left_untouched(data, pattern):
    [file] = data.glob(pattern)
    file.write_text('{"version": 2}')
    with pytest.raises(NewerFormat):
        READERS[pattern](data)
    assert file.read_text() == '{"version": 2}'


@pytest.mark.parametrize("pattern", READERS)
def test_a_damaged_one_counts_as_absent_and_is_kept(data, pattern):
    [file] = data.glob(pattern)
    file.write_text('{"vers')
    assert READERS[pattern](data) in (None, HookHistory())
    assert [kept.read_text() for kept in file.parent.glob(f"{file.name}*")] == ['{"vers']
