import shutil
from pathlib import Path

import pytest

from vibelink_tui.prompts.queue_file import Damaged, PromptFile
from vibelink_tui.wire.errors import NewerFormat, VibeLinkError

SAMPLE = Path(__file__).with_name("v1") / "prompts.json"


async def test_version_1_opens_and_is_written_back_whole(tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    file = PromptFile(tmp_path)
    queue = file.load()
    assert [(p.id, p.status, p.paused) for p in queue] == [
        ("5", "unconfirmed", False),
        ("6", "queued", False),
        ("7", "queued", True),
    ]
    assert queue.get("5").text == "Run the tests.\n테스트도 추가해 줘"
    await file.save(queue)
    assert list(file.load()) == list(queue)
    assert file.load().next_id == 8


def test_a_newer_file_is_left_untouched(tmp_path):
    file = PromptFile(tmp_path)
    file.path.write_text('{"version": 2}')
    with pytest.raises(NewerFormat):
        file.load()
    assert file.path.read_text() == '{"version": 2}'


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1, "next_id": 1, "prompts": [{}]}'])
def test_a_damaged_file_is_set_aside(tmp_path, content):
    file = PromptFile(tmp_path)
    file.path.write_text(content)
    with pytest.raises(Damaged):
        file.load()
    assert [kept.read_text() for kept in tmp_path.glob("*.damaged-*")] == [content]


async def test_a_file_that_cannot_be_written_is_named(tmp_path):
    file = PromptFile(tmp_path / "gone")
    with pytest.raises(VibeLinkError, match="cannot be saved in"):
        await file.save(file.load())
