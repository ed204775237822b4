"""The journal of turns, and what VibeLink keeps with a worktree that it made."""

import shutil
from pathlib import Path

import pytest

from tests.support.repos import Repo
from vibelink_tui.diffs.turn_journal import TurnJournal
from vibelink_tui.panes import first_run
from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.worktrees.repository import MARK_FILE, OwnershipMark, Repository

SAMPLES = Path(__file__).with_name("v1")
TURNS = (SAMPLES / "turns.jsonl").read_bytes()


def journal_of(tmp_path, content):
    (tmp_path / "turns.jsonl").write_bytes(content)
    return TurnJournal(tmp_path / "turns.jsonl")


def test_version_1_turns_open(tmp_path):
    (first, second), damaged = journal_of(tmp_path, TURNS).load()
    assert (first.ended_at, len(first.trees), len(first.notes)) == (1790000060, 2, 1)
    assert (second.trees, damaged) == ([], None)


def test_a_line_that_a_crash_cut_short_is_no_damage(tmp_path):
    journal = journal_of(tmp_path, TURNS[:-20])
    turns, damaged = journal.load()
    assert (len(turns), damaged, journal.intact) == (1, None, False)


def test_damaged_turns_are_set_aside_and_the_rest_kept(tmp_path):
    turns, damaged = journal_of(tmp_path, TURNS + b"\xff[]\n").load()
    assert len(turns) == 2
    assert Path(damaged).read_bytes() == TURNS + b"\xff[]\n"


def test_newer_turns_are_left_alone(tmp_path):
    journal = journal_of(tmp_path, b'{"version":3}\nanything\n')
    with pytest.raises(NewerFormat):
        journal.load()
    assert journal.path.read_bytes() == b'{"version":3}\nanything\n'


def test_a_version_1_worktree_mark_opens(tmp_path):
    repo = Repo.create(tmp_path / "repo", {"a": ""})
    repo.git("worktree", "add", "-q", "../topic")
    shutil.copy(SAMPLES / "worktree-mark.json", repo.path / ".git/worktrees/topic" / MARK_FILE)
    assert Repository.around(repo.path).find("topic").mark == OwnershipMark(
        "topic", new_branch=True
    )


def test_a_version_1_first_run_opens_and_a_newer_one_is_refused(tmp_path):
    assert first_run.recall(SAMPLES / "first-run.json") == ("claude", "Fix the login test")
    (tmp_path / "newer").write_text('{"version": 2}')
    with pytest.raises(NewerFormat):
        first_run.recall(tmp_path / "newer")
