import json
import shutil
from pathlib import Path

import pytest

from vibelink_tui.base.versioned_files import Damaged
from vibelink_tui.prompts.queue import Doubt, Hold, Pause
from vibelink_tui.prompts.queue_file import PromptFile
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
    file.path.write_text('{"version": 3}')
    with pytest.raises(NewerFormat):
        file.load()
    assert file.path.read_text() == '{"version": 3}'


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


SINCE_VERSION_1 = {Hold.SHELL, Hold.SEARCH, Hold.VIM, Hold.LIMITED, Pause.OTHER_CONVERSATION}
RELEASED_REASONS = [reason for reason in (*Hold, *Pause, *Doubt) if reason not in SINCE_VERSION_1]


@pytest.mark.parametrize("reason", RELEASED_REASONS)
async def test_each_sentence_of_version_1_becomes_a_code(tmp_path, reason):
    file = PromptFile(tmp_path)
    prompt = json.loads(SAMPLE.read_text())["prompts"][1] | {"reason": reason.value}
    file.path.write_text(json.dumps({"version": 1, "next_id": 7, "prompts": [prompt]}))
    expected = "" if reason is Pause.EXITED else reason  # its agent comes back at a start
    await file.save(file.load())
    assert [prompt.reason for prompt in file.load()] == [expected]
    assert reason.value not in file.path.read_text()
