"""Taking a turn back and reapplying it, in real checkouts."""

import os
import random
import shutil

import pytest

from tests.diffs.test_snapshots import LIMIT, Watcher, moment_after_every_write
from tests.diffs.test_turn_diffs import Agent
from tests.support.repos import contents, fingerprint
from vibelink_tui.diffs import stand_ins
from vibelink_tui.diffs.comparison import Comparison
from vibelink_tui.diffs.revert import RevertClash, Reverter, RevertScope
from vibelink_tui.wire.errors import Conflict

LINES = "".join(f"line {number}\n" for number in range(30))


class PastTurn:
    def __init__(self, repo, store, work):
        self.repo, self.watcher, self.reverts = repo, Watcher(repo, store), []
        self.began, start = moment_after_every_write(repo), self.watcher.tree
        work() if callable(work) else repo.write(work)
        self.change = Comparison(self.watcher.store.reader, start, self.now(), repo.path)

    def now(self):
        return self.watcher.snapshotter.take(LIMIT).tree

    def revert(self, path=None, hunk=None, skip_clashes=False):
        edits = ()
        if hunk is not None:
            (file,) = (each for each in self.change.files() if each.path == path)
            edits = tuple(self.change.text_of(file).hunks()[hunk])
        reverter = Reverter(self.watcher.store, self.repo.path, self.now)
        reverter.revert(self.change, RevertScope(path, edits), self.began, {})
        result, record = reverter.write(skip_clashes=skip_clashes)
        self.reverts += [record] if record else []
        return result

    def reapply(self):
        reverter = Reverter(self.watcher.store, self.repo.path, self.now)
        reverter.reapply(self.reverts)
        self.reverts = []
        return reverter.write(skip_clashes=False)[0]


@pytest.fixture
def turn(repo, tmp_path):
    return lambda work: PastTurn(repo, tmp_path / "stores/one", work)


def read(repo, name):
    return (repo.path / name).read_bytes()


def modes(repo):
    return {name: os.lstat(repo.path / name).st_mode for name in contents(repo.path)}


@pytest.mark.parametrize("text", [LINES.encode(), LINES.replace("\n", "é\r\n").encode("latin-1")])
@pytest.mark.parametrize("moved", ["never", "by the turn", "later"])
def test_a_later_edit_two_lines_away_is_kept(repo, turn, text, moved):
    repo.write({"f": text})
    edited = text.replace(b"line 10", b"agent")
    past = turn({"f": None, "g": edited} if moved == "by the turn" else {"f": edited})
    later = edited.replace(b"line 12", b"mine")
    repo.write({"f": later} if moved == "never" else {"g": later})
    if moved == "later":
        repo.write({"f": None})
    before = contents(repo.path)
    past.revert()
    assert read(repo, "g" if moved == "later" else "f") == text.replace(b"line 12", b"mine")
    assert len(contents(repo.path)) == len(before)
    assert past.revert().files == ()
    past.reapply()
    assert contents(repo.path) == before


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_a_secret_that_the_turn_stopped_ignoring_is_not_deleted(repo, turn, rules):
    repo.write({rules: ".env\n", ".env": "KEY=1\n"})
    past = turn({rules: "", "new": "1\n"})
    if rules == ".gitignore":
        (repo.path / ".env").touch()
    assert past.revert().left_alone == {".env": "was ignored by git"}
    assert (read(repo, ".env"), (repo.path / "new").exists()) == (b"KEY=1\n", False)


def test_the_right_one_of_two_identical_blocks_is_changed(repo, turn):
    block = "a\nb\nc\n{}\nd\ne\nf\n"
    repo.write({"f": "one\n" + block.format("new") + "two\n" + block.format("old")})
    past = turn({"f": "one\n" + block.format("new") + "two\n" + block.format("new")})
    shift = "".join(f"shift {number}\n" for number in range(8))
    repo.write({"f": shift.encode() + read(repo, "f")})
    past.revert("f", hunk=0)
    expected = shift + "one\n" + block.format("new") + "two\n" + block.format("old")
    assert read(repo, "f").decode() == expected


def test_binaries_and_large_files_come_back_up_to_the_limit(repo, turn):
    repo.write({"edited": b"\0a", "deleted": b"\0b", "large": "x\n" * 1_000_000, "huge": ""})
    os.truncate(repo.path / "huge", stand_ins.MAX_KEPT_BYTES + 1)
    past = turn({"edited": b"\0c", "deleted": None, "large": "y\n", "added": b"\0d", "huge": "z"})
    result = past.revert()
    assert result.files == ("added", "deleted", "edited", "large")
    assert result.left_alone == {"huge": "larger than 32 MB, so no copy is kept"}
    found = [read(repo, name)[:2] for name in ("edited", "deleted", "large", "huge")]
    assert found == [b"\0a", b"\0b", b"x\n", b"z"]


def test_a_clash_changes_nothing_and_the_clean_files_can_go_alone(repo, turn):
    past = turn({"a.txt": "agent\n", "new": "1\n", "clean": "1\n", "src/b.py": None})
    repo.write({"a.txt": "mine\n", "new": "2\n", "src/b.py/below": "1\n"})
    before = fingerprint(repo.path)
    with pytest.raises(RevertClash, match=r"clash in a\.txt, new, src/b\.py\. .* the 1 without"):
        past.revert()
    assert fingerprint(repo.path) == before
    assert past.revert(skip_clashes=True).files == ("clean",)


def test_nothing_is_written_through_a_link(repo, turn, tmp_path):
    past = turn({"src/b.py": None})
    (repo.path / "src").rmdir()
    (tmp_path / "outside").mkdir()
    (repo.path / "src").symlink_to(tmp_path / "outside")
    with pytest.raises(RevertClash):
        past.revert()
    assert not list((tmp_path / "outside").iterdir())


def test_a_write_that_fails_half_way_is_undone(repo, turn, monkeypatch):
    past = turn({"a.txt": "agent\n", "new": "1\n", "src/b.py": "agent\n"})
    before, replace = contents(repo.path), os.replace

    def full(source, target):
        if os.fsencode(target).endswith(b"b.py"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(Conflict, match="No space left"):
        past.revert()
    assert contents(repo.path) == before


def scramble(repo, chance):
    for _ in range(6):
        path = repo.path.joinpath(*chance.choices(["x", "y y", "z\udcff"], k=chance.randint(1, 2)))
        what = chance.choice(["edit", "edit", "binary", "link", "mode", "delete", "move"])
        if path.parent != repo.path and (path.parent.is_symlink() or path.parent.is_file()):
            path.parent.unlink()
        path.parent.mkdir(exist_ok=True)
        regular = path.is_file() and not path.is_symlink()
        lines = (path.read_bytes() if regular else LINES.encode()).split(b"\n")
        if regular and what == "mode":
            path.chmod(chance.choice([0o600, 0o644, 0o700, 0o755]))
        elif regular and what == "move":
            path.rename(repo.path / f"moved{chance.randrange(10**6)}")
        elif what in ("edit", "binary", "link", "delete"):
            shutil.rmtree(path, ignore_errors=True)
            if not regular or what in ("link", "delete"):
                path.unlink(missing_ok=True)
            if what == "link":
                path.symlink_to(chance.choice("abc"))
            elif what != "delete":
                lines[chance.randrange(len(lines))] = chance.choice([b"\xe9\r", b"", b"line 3"])
                path.write_bytes(b"\0" * (what == "binary") + b"\n".join(lines))


@pytest.mark.parametrize("seed", range(12))
def test_revert_then_reapply_restores_every_byte_and_mode(repo, turn, seed):
    chance = random.Random(seed)
    for _ in range(3):
        scramble(repo, chance)
    start = contents(repo.path)
    past = turn(lambda: scramble(repo, chance))
    for later_edits in (False, True):
        if later_edits:
            scramble(repo, chance)
        before = contents(repo.path), modes(repo)
        past.revert(skip_clashes=later_edits)
        assert later_edits or contents(repo.path) == start
        past.reapply()
        assert (contents(repo.path), modes(repo)) == before


def test_the_commands_take_back_a_hunk_a_file_and_a_turn_across_a_restart(server, project):
    project.write({"f": LINES})
    agent, start = Agent(server), contents(project.path)
    edited = LINES.replace("line 2\n", "top\n").replace("line 25\n", "bottom\n")
    item = agent.turn(project, {"f": edited, "new": "1\n", "a.txt": "two\n"})
    end, git_files = contents(project.path), fingerprint(project.path / ".git")
    assert server.json("review", "revert", item, "--file", "f", "--hunk", 2)["files"] == ["f"]
    assert read(project, "f").decode() == LINES.replace("line 2\n", "top\n")
    assert server.json("review", "revert", item, "--file", "new")["files"] == ["new"]
    assert server.json("review", "revert", item)["files"] == ["a.txt", "f"]
    assert contents(project.path) == start
    server.json("server", "restart")
    assert server.json("review", "reapply", item)["files"] == ["a.txt", "f", "new"]
    assert (contents(project.path), fingerprint(project.path / ".git")) == (end, git_files)
    assert server.run("review", "revert", item, "--file", "other").returncode == 4
    Agent(server).begin()
    refusal = server.run("review", "revert", item)
    assert (refusal.returncode, "middle of a turn" in refusal.stderr) == (6, True)
