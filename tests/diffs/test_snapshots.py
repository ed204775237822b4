"""Snapshots and their diffs, against real repositories."""

import os
import random
import shutil
import time

import pytest

from tests.support.repos import Repo, contents, fingerprint
from vibelink_tui.diffs import patch as patching
from vibelink_tui.diffs import seeding, snapshots
from vibelink_tui.diffs.comparison import Comparison, TurnDiff
from vibelink_tui.diffs.file_text import Edit
from vibelink_tui.diffs.snapshots import Snapshotter, TooLarge
from vibelink_tui.diffs.spelling import Spelling
from vibelink_tui.diffs.store import Store
from vibelink_tui.git.checkout import Checkout

LIMIT = 1 << 30


class Watcher:
    def __init__(self, repo, store):
        self.snapshotter = Snapshotter(Checkout.around(repo.path), Store(store), store.parent)
        self.store = self.snapshotter.store
        self.tree = self.snapshotter.take(LIMIT).tree

    def diff(self):
        before, self.tree = self.tree, self.snapshotter.take(LIMIT).tree
        return self.between(before, self.tree)

    def between(self, old, new):
        root = self.snapshotter.checkout.root
        return patching.with_patch(TurnDiff.of(Comparison(self.store.reader, old, new, root)))

    def changes(self):
        return {file.path: file.omitted or file.change for file in self.diff().files}


@pytest.fixture
def watch(tmp_path):
    return lambda repo: Watcher(repo, tmp_path / "stores/one")


@pytest.fixture
def check_applies(tmp_path, watch):
    """Runs `edit`, and checks that the patch turns a copy of the old files into the new ones."""

    def check(repo, edit):
        watcher = watch(repo)
        copy = tmp_path / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(repo.path, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        edit()
        diff = watcher.diff()
        if diff.patch:
            Repo.create(copy).git("apply", stdin=diff.patch.encode())
        assert contents(copy) == contents(repo.path)
        return diff

    return check


def test_a_turn_shows_its_own_changes_and_not_what_was_dirty(repo, check_applies):
    repo.write({"a.txt": "one\ntwo\ndirty\n", "dirty.txt": "x\n", "old": "text\n" * 9, "gone": "g"})
    edits = {
        "a.txt": "one\n2\ndirty\n",
        "new": "n",
        "old": None,
        "moved": "text\n" * 9,
        "gone": None,
    }
    diff = check_applies(repo, lambda: repo.write(edits))
    assert [(f.path, f.change, f.old_path, f.added, f.removed) for f in diff.files] == [
        ("a.txt", "modified", None, 1, 1),
        ("gone", "deleted", None, 0, 1),
        ("moved", "renamed", "old", 0, 0),
        ("new", "added", None, 1, 0),
    ]
    assert diff.comparison.text_of(diff.files[0]).edits == [Edit(1, 2, 1, 2)]


def test_commits_rebases_and_gc_during_a_turn_lose_nothing(repo, check_applies):
    repo.write({"a.txt": "staged\n"})
    repo.git("add", "a.txt")

    def work():
        repo.git("reset", "-q", "--hard")
        repo.git("checkout", "-qb", "topic")
        repo.write({"topic.txt": "topic\n"})
        repo.commit()
        repo.git("checkout", "-q", "main")
        repo.write({"main.txt": "main\n"})
        repo.commit()
        repo.git("rebase", "-q", "main", "topic")
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "-q", "--prune=now")

    diff = check_applies(repo, work)
    assert [file.path for file in diff.files] == ["a.txt", "main.txt", "topic.txt"]
    assert "-staged\n" in diff.patch


def test_the_repository_is_untouched_and_none_of_its_commands_run(repo, watch, tmp_path):
    repo.write({"a.txt": "stashed\n"})
    repo.git("stash", "-q")
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\ncat\n")
    trap.chmod(0o755)
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        repo.git("config", key, str(trap))
    for hook in ("post-index-change", "reference-transaction"):
        shutil.copy(trap, repo.path / ".git/hooks" / hook)
    repo.write({".gitattributes": "* filter=x diff=x text eol=lf\n"})

    before = fingerprint(repo.path)
    watcher = watch(repo)
    assert fingerprint(repo.path) == before
    repo.write({"a.txt": "crlf\r\n"})
    before = fingerprint(repo.path)
    assert "+crlf\r\n" in watcher.diff().patch
    assert not watcher.snapshotter.checkout.ignores(repo.path / "src")
    watcher.store.keep_only([], [repo.path])
    assert fingerprint(repo.path) == before
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    "setting", ["sparse-checkout set --sparse-index src", "update-index --untracked-cache"]
)
def test_other_kinds_of_index_are_read_without_writing(repo, watch, setting):
    repo.write({"elsewhere/deep/c": "c\n"})
    repo.commit()
    repo.git(*setting.split())
    repo.write({"src/staged": "1\n"})
    repo.git("add", "src/staged")
    before = fingerprint(repo.path)
    watcher = watch(repo)
    assert not watcher.snapshotter.checkout.ignores(repo.path / "src")
    assert fingerprint(repo.path) == before
    repo.write({"src/b.py": ""})
    assert watcher.changes() == {"src/b.py": "modified"}


def test_a_repository_with_sha256_ids(tmp_path, check_applies):
    repo = Repo(tmp_path / "sha256")
    Repo(tmp_path).git("init", "-q", "--object-format=sha256", "sha256")
    repo.write({"a": "1\n"})
    repo.commit()
    assert check_applies(repo, lambda: repo.write({"a": "2\n"})).added == 1


def test_git_variables_that_the_server_inherited_are_ignored(repo, watch, monkeypatch):
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(repo.path / ".git/objects"))
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    repo.write({"new": "new\n"})
    before = fingerprint(repo.path)
    watch(repo)
    assert fingerprint(repo.path) == before


def test_a_repository_with_no_commit_and_no_file(tmp_path, check_applies):
    repo = Repo.create(tmp_path / "empty")
    assert check_applies(repo, lambda: repo.write({"first": "1\n"})).added == 1


def test_linked_worktrees_share_a_store_and_have_diffs_of_their_own(repo, watch):
    repo.git("worktree", "add", "-q", "inside")
    linked = Repo(repo.path / "inside")
    outer, inner = watch(repo), watch(linked)
    linked.write({"a.txt": "changed\n"})
    assert (outer.changes(), inner.changes()) == ({}, {"a.txt": "modified"})


def test_submodules_and_nested_repositories_count_as_folders(repo, tmp_path, check_applies):
    library = Repo.create(tmp_path / "library", {"lib.c": "int a;\n"})
    repo.git("submodule", "add", "-q", str(library.path), "vendor/library")
    repo.commit()
    Repo.create(repo.path / "nested", {"n": "1\n"})
    Repo.create(repo.path / "nested/deeper").write({"d": "1\n"})

    def work():
        repo.write({"vendor/library/lib.c": "int b;\n", "nested/deeper/d": "2\n"})
        Repo.create(repo.path / "cloned", {"c": "1\n"})

    paths = [file.path for file in check_applies(repo, work).files]
    assert paths == ["cloned/c", "nested/deeper/d", "vendor/library/lib.c"]
    assert len(check_applies(repo, lambda: shutil.rmtree(repo.path / "nested")).files) == 2


@pytest.mark.parametrize(
    "name",
    [
        "한글 😀.txt",
        "new\nline",
        'tab\t"quote\\',
        "-rf",
        ":(top)x",
        "*",
        "a b/ c ",
        "bad\udcff",
        "\x1b[31m",
    ],
)
def test_odd_file_names(repo, check_applies, name):
    assert len(check_applies(repo, lambda: repo.write({name: "1\n"})).files) == 1
    assert len(check_applies(repo, lambda: repo.write({name: None})).files) == 1


def test_content_that_looks_like_a_patch(repo, check_applies):
    text = (
        "diff --git a/x b/x\n@@ -1 +1 @@\n\\ No newline\n\n\rdiff --git \x0c\u2028Binary files \n"
    )
    repo.write({"x.patch": "first\n"})
    diff = check_applies(repo, lambda: repo.write({"x.patch": f"first\n{text}"}))
    assert diff.comparison.text_of(diff.files[0]).edits == [Edit(1, 1, 1, 6)]


def test_modes_links_and_changes_of_type(repo, check_applies):
    def work():
        (repo.path / ".gitignore").chmod(0o755)
        shutil.move(repo.path / "src", repo.path / "lib")
        (repo.path / "src").symlink_to("lib")
        (repo.path / "a.txt").unlink()
        (repo.path / "a.txt").symlink_to("/nowhere")

    files = {file.path: file for file in check_applies(repo, work).files}
    assert files[".gitignore"].mode_change == "100644 → 100755"
    assert (files["a.txt"].added, files["a.txt"].removed) == (1, 3)


def test_random_edits_always_give_a_patch_that_applies(repo, check_applies):
    chance = random.Random(1)

    def work():
        for _ in range(5):
            path = repo.path.joinpath(*chance.choices("xyz", k=chance.randint(1, 3)))
            for blocker in (*reversed(path.parents), path):
                if blocker.is_file():
                    blocker.unlink()
            shutil.rmtree(path, ignore_errors=True)
            if chance.random() < 0.8:
                repo.write({path: "".join(chance.choices(["a\n", "b\r\n", "한", "\n"], k=9))})

    assert sum(len(check_applies(repo, work).files) for _ in range(15)) > 30


def test_ignored_files_are_left_out_unless_they_are_tracked(repo, watch, tmp_path):
    Repo(tmp_path / "user").write({".config/git/ignore": "*.personal\n"})
    repo.write({".git/info/exclude": "*.local\n", "kept.log": "1\n"})
    repo.git("add", "-f", "kept.log")
    watcher = watch(repo)
    repo.write({"x.log": "1", "x.local": "1", "x.personal": "1", "kept.log": "2\n"})
    assert watcher.changes() == {"kept.log": "modified"}
    repo.write({"kept.log": None})
    assert watcher.changes() == {"kept.log": "deleted"}
    repo.write({"kept.log": "3\n"})
    assert watcher.changes() == {"kept.log": "added"}


def test_a_file_that_becomes_ignored_is_not_shown_as_deleted(repo, watch):
    repo.write({"build/out": "1\n"})
    watcher = watch(repo)
    repo.write({".gitignore": "build/\n*.txt\n"})
    assert watcher.changes() == {".gitignore": "modified"}
    repo.write({"build/out": "2\n", "a.txt": "tracked, so it still counts\n"})
    assert watcher.changes() == {"a.txt": "modified"}
    repo.write({".gitignore": ""})
    assert watcher.changes() == {".gitignore": "modified", "build/out": "was ignored by git"}


@pytest.mark.parametrize("settled_seconds", [-1, 60])
def test_binary_and_huge_files_are_named(repo, watch, monkeypatch, settled_seconds):
    monkeypatch.setattr(snapshots, "_SETTLED_SECONDS", settled_seconds)
    noise = random.Random(1).randbytes(900_000)
    repo.write({"same.bin": b"\0same", "moved.bin": b"\0moved", "edited.bin": b"\0a"})
    watcher = watch(repo)
    repo.write({"same.bin": b"\0same", "moved.bin": None, "there.bin": b"\0moved"})
    repo.write({"edited.bin": b"\0bb", "new.bin": b"\0" + noise, "huge.txt": noise.hex()})
    repo.write({"latin.txt": b"caf\xe9\n", "a.txt": "text\n"})
    diff = watcher.diff()
    assert {file.path: (file.change, file.omitted) for file in diff.files} == {
        "a.txt": ("modified", None),
        "edited.bin": ("modified", "binary"),
        "huge.txt": ("added", "larger than 1 MB"),
        "latin.txt": ("added", "not UTF-8"),
        "new.bin": ("added", "binary"),
        "there.bin": ("renamed", "binary"),
    }
    assert "# Not shown (binary): added new.bin\n" in diff.patch
    repo.git("apply", "--reverse", "--check", stdin=diff.patch.encode())
    assert watcher.changes() == {}
    repo.write({"new.bin": "text now\n", "edited.bin": None})
    assert watcher.changes() == {"new.bin": "binary", "edited.bin": "binary"}


def test_our_own_data_is_left_out_of_a_checkout_that_contains_it(repo):
    watcher = Watcher(repo, repo.path / ".local/[data]/store")
    repo.write({".local/[data]/layout.json": "{}", ".local/d/theirs": "1\n"})
    assert watcher.changes() == {".local/d/theirs": "added"}


def test_a_fifo_neither_blocks_nor_shows(repo, watch):
    watcher = watch(repo)
    repo.write({"a.txt": None})
    os.mkfifo(repo.path / "a.txt")
    os.mkfifo(repo.path / "pipe")
    assert watcher.changes() == {"a.txt": "deleted"}


def test_files_past_the_patch_limit_are_named(repo, watch, monkeypatch):
    monkeypatch.setattr(patching, "MAX_PATCH_BYTES", 500)
    watcher = watch(repo)
    repo.write({"1": "small\n", "2": "long\n" * 200, "3": "last\n"})
    assert watcher.changes() == {"1": "added", "2": patching.TOO_MUCH, "3": patching.TOO_MUCH}


def test_many_new_files_at_once(repo, check_applies):
    files = {f"many/{number}": f"{number % 250}\n" * (number % 3) for number in range(300)}
    assert len(check_applies(repo, lambda: repo.write(files)).files) == 300


def test_a_checkout_over_the_limit_is_refused_until_it_shrinks(repo, watch):
    watcher = watch(repo)
    repo.write({"big": "x" * 5000})
    with pytest.raises(TooLarge):
        watcher.snapshotter.take(1000)
    assert watcher.changes() == {"big": "added"}


def test_a_stale_lock_and_a_damaged_index_are_survived(repo, watch):
    watcher = watch(repo)
    index = watcher.store.index_of(repo.path)
    index.with_suffix(".lock").touch()
    index.write_bytes(b"garbage" * 20)
    repo.write({"a.txt": "changed\n"})
    assert watcher.changes() == {"a.txt": "modified"}


def test_compacting_keeps_what_is_asked_for_and_the_index_usable(repo, watch):
    watcher = watch(repo)
    first = watcher.tree
    repo.write({"bulk": random.Random(1).randbytes(400_000).hex()})
    watcher.diff()
    repo.write({"bulk": "small\n"})
    watcher.diff()
    watcher.store.keep_only([first], [repo.path])
    assert watcher.store.size() < 100_000
    assert watcher.between(first, watcher.tree).added == 1
    repo.write({"a.txt": ""})
    assert watcher.changes() == {"a.txt": "modified"}


@pytest.mark.parametrize("edit", [{"a.txt": "late\n"}, {"src/new": "late\n"}, {"src/b.py": None}])
def test_a_change_that_beat_the_snapshot_is_detected(repo, watch, edit):
    watcher = watch(repo)
    repo.write({".gitignore": "early\n"})
    moment = moment_after_every_write(repo)
    repo.write(edit)
    watcher.diff()
    assert watcher.snapshotter.changed_since(moment) == [name.encode() for name in edit]
    assert watcher.snapshotter.changed_since(time.time()) == []


def test_a_deletion_before_a_late_first_snapshot_is_detected(repo, watch, monkeypatch):
    monkeypatch.setattr(snapshots, "_PROMPT_SECONDS", 0)
    moment = moment_after_every_write(repo)
    repo.write({"a.txt": None})
    assert watch(repo).snapshotter.changed_since(moment) == [b"."]


def moment_after_every_write(repo):
    """File times come from a coarse clock, so wait for it to pass the moment."""
    moment = time.time()
    clock = repo.path / ".git/clock"
    clock.touch()
    while clock.stat().st_ctime <= moment:
        clock.touch()
    return moment


def test_finding_the_checkout_and_its_branch(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.path / "src")
    checkout = Checkout.around(tmp_path / "link")
    assert (checkout.root, checkout.branch()) == (repo.path, "main")
    repo.write({".gitignore": "src/\nbuild/\n", "build/x": ""})
    assert (checkout.ignores(repo.path / "build"), checkout.ignores(repo.path / "src")) == (
        True,
        False,
    )
    repo.git("checkout", "-q", "--detach")
    assert repo.git("rev-parse", "HEAD").startswith(checkout.branch())
    assert Checkout.around(repo.path / "missing") is None


def test_binaries_are_only_named_where_space_is_short(repo, watch):
    watcher = watch(repo)
    repo.write({"data.bin": b"\0" + random.Random(1).randbytes(900_000), "a.txt": "text\n"})
    watcher.snapshotter.take(1 << 20)
    assert watcher.store.size() < 200_000


@pytest.fixture
def seeded(repo, monkeypatch):
    """As a large repository is treated: the first snapshot starts from the user's index."""
    monkeypatch.setattr(seeding, "SMALLEST_INDEX_BYTES", 0)

    def settle():
        """Git trusts its index only for files that are older than it."""
        for path in repo.path.rglob("*"):
            if ".git" not in path.parts:
                os.utime(path, (1, 1), follow_symlinks=False)
        repo.git("update-index", "-q", "--refresh")

    return settle


def test_a_first_snapshot_borrows_and_then_needs_nothing_of_the_users(repo, watch, seeded):
    seeded()
    before = fingerprint(repo.path)
    watcher = watch(repo)
    latest = watcher.snapshotter.latest
    assert (latest.borrows, latest.stored_bytes) == (True, 0)
    assert watcher.tree == repo.git("rev-parse", "HEAD^{tree}")
    watcher.store.keep_only([watcher.tree], [repo.path])
    assert watcher.store.own(watcher.tree, LIMIT)
    assert fingerprint(repo.path) == before
    shutil.rmtree(repo.path / ".git/objects")
    (repo.path / ".git/objects").mkdir()
    repo.write({"a.txt": "changed\n"})
    assert "-one\n" in watcher.diff().patch


@pytest.mark.parametrize("setting", ["* text=auto", "* filter=rot", "core.autocrlf", "split"])
def test_a_borrowing_snapshot_holds_the_files_byte_for_byte(repo, tmp_path, seeded, setting):
    repo.git("config", "filter.rot.clean", "tr a-z n-za-m")
    repo.git("config", "core.autocrlf", str(setting == "core.autocrlf"))
    repo.write({".git/info/attributes": setting if "*" in setting else ""})
    repo.write({"dos": "a\r\n", "assumed": "1\n", "skipped": "1\n", "kept.log": "1\n"})
    repo.git("add", "-f", "kept.log")
    Repo.create(repo.path / "module", {"m": "1\n"})
    repo.commit()
    seeded()
    repo.git("update-index", "--assume-unchanged", "assumed")
    repo.git("update-index", "--skip-worktree", "skipped")
    repo.write({"assumed": "2\n", "skipped": "2\n", "intended": "1\n", "src/b.py": None})
    repo.git("add", "-N", "intended")
    if setting == "split":
        repo.git("update-index", "--split-index")
    borrowing = Watcher(repo, tmp_path / "one/store")
    assert borrowing.snapshotter.latest.borrows == (setting != "split")
    seeding.SMALLEST_INDEX_BYTES = LIMIT
    assert borrowing.tree == Watcher(repo, tmp_path / "two/store").tree


def test_a_name_is_spelled_as_its_folder_lists_it(tmp_path):
    for name in ("README.md", "Twin", "twin", "Cafe\u0301"):
        (tmp_path / name).touch()
    spelling = Spelling(os.fsencode(tmp_path) + b"/")
    asked = ["Readme.md", "twin", "Twin", "Café", "café"]
    found = [os.fsdecode(spelling.of(os.fsencode(name))) for name in asked]
    assert found == ["README.md", "twin", "Twin", "Café", "Café"]
