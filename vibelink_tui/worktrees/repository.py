"""Making and removing linked worktrees. Only one that VibeLink made is ever removed."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, FileFormat
from vibelink_tui.git.checkout import Checkout, repository_key
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.git.trial_merge import ScratchRepository, scratch_folder
from vibelink_tui.wire.errors import Conflict, InvalidArguments, NotFound
from vibelink_tui.wire.files import private_directory
from vibelink_tui.worktrees.merged import is_merged, tips_of
from vibelink_tui.worktrees.removal import Removal
from vibelink_tui.worktrees.unsaved import beyond_git, listed, uncommitted

FORMAT = FileFormat(1)
INCLUDE_FILE = ".worktreeinclude"
MARK_FILE = "vibelink.json"  # in git's own folder for the worktree, so the two vanish together

_TIMEOUT = 1800.0
_LONGEST_FOLDER_NAME = 60
_USUAL_BASES = ("main", "master", "trunk", "develop")


@dataclass(frozen=True, slots=True)
class OwnershipMark:
    """Proof that VibeLink made a worktree."""

    branch: str
    new_branch: bool


@dataclass(frozen=True, slots=True)
class Worktree:
    path: Path
    branch: str | None  # None while its HEAD is detached
    head: str
    mark: OwnershipMark | None

    @property
    def name(self) -> str | None:
        return self.branch or (self.mark.branch if self.mark else None)


class Repository:
    """The worktrees of the repository that `checkout` belongs to."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._git = _git_in(checkout.root)

    @classmethod
    def around(cls, folder: str | Path) -> "Repository":
        if not os.path.isdir(folder):
            raise NotFound(f"The folder {folder} no longer exists. Pick another workspace.")
        if checkout := Checkout.around(folder):
            return cls(checkout)
        raise InvalidArguments(
            f"{folder} is not in a git repository, so it has no worktrees. Run `git init` there, "
            "or pick another workspace."
        )

    @classmethod
    def at(cls, common_dir: Path) -> "Repository":
        """Seen from its main checkout, if it has one."""
        if not common_dir.is_dir():
            raise NotFound(f"The repository {common_dir} no longer exists.")
        bare = cls(Checkout(common_dir, common_dir, common_dir))
        return cls(bare.main_checkout or bare.checkout)

    def worktrees(self) -> list[Worktree]:
        """The linked ones, without the main checkout."""
        return self._checkouts()[1:]

    def find(self, branch: str) -> Worktree:
        found = [tree for tree in self._checkouts() if tree.name == branch]
        found = found or [t for t in self.worktrees() if t.mark and t.mark.branch == branch]
        if not found:
            raise NotFound(f"No worktree has the branch {branch}. See `vibelink worktree list`.")
        return found[0]

    def has_branch(self, branch: str) -> bool:
        return self._git.holds("show-ref", "--quiet", "--verify", f"refs/heads/{branch}")

    @property
    def main(self) -> Worktree:
        return self._checkouts()[0]

    @property
    def main_checkout(self) -> Checkout | None:
        """None in a bare repository."""
        return Checkout.at(self.main.path)

    def is_free(self, path: Path) -> bool:
        return not os.path.lexists(path) and all(tree.path != path for tree in self._checkouts())

    def checkout_of(self, branch: str) -> Path | None:
        return next((tree.path for tree in self._checkouts() if tree.branch == branch), None)

    def choose_base(self, asked: str | None) -> str:
        """Unless one is asked for, the main checkout's branch. "" if there is no likely one."""
        if asked is None:
            return self.main.branch or next(filter(self.has_branch, _USUAL_BASES), "")
        if "\0" in asked or not self.has_branch(asked):
            raise NotFound(f"There is no local branch {asked!r} to be the base.")
        return asked

    def guess_base_and_title(self, tree: Worktree) -> tuple[str, str]:
        """The likely base that it is fewest commits ahead of, and its first commit's subject."""
        names = dict.fromkeys([self.choose_base(None), *_USUAL_BASES])
        subjects = {
            name: self._git.text("log", "--format=%s", f"refs/heads/{name}..{tree.head}", "--")
            for name in names
            if name and name != tree.name and self.has_branch(name)
        }
        base = min(subjects, key=lambda name: len(subjects[name].splitlines()), default="")
        return base, subjects.get(base, "").rpartition("\n")[2]

    def check_can_create(self, branch: str) -> None:
        valid = branch not in ("HEAD", "@") and not branch.startswith("-") and "\0" not in branch
        if not (valid and self._git.holds("check-ref-format", f"refs/heads/{branch}")):
            raise InvalidArguments(
                f"{branch!r} is not a valid branch name. Try one like fix-login."
            )
        if not self._git.holds("rev-parse", "--quiet", "--verify", "HEAD"):
            raise Conflict(f"{self.checkout.root} has no commit to start from. Commit first.")
        for tree in self._checkouts():
            if tree.branch == branch:
                advice = "Work there, or pick another name."
                if not tree.path.exists():
                    advice = f"That folder is gone: run `vibelink worktree remove {branch}`."
                raise Conflict(
                    f"The branch {branch} is already checked out in {tree.path}. {advice}"
                )

    def create(self, branch: str, parent: Path, base: str | None) -> Worktree:
        """Check `branch` out below `parent`. A new one starts at `base`, or else at HEAD."""
        self.check_can_create(branch)
        start = None
        if not self.has_branch(branch):
            start = self._remote_branch(branch) or (f"refs/heads/{base}" if base else "HEAD")
        mark = OwnershipMark(branch, new_branch=start is not None)
        return self.add(self.free_path(parent, branch), mark, start)

    def add(self, path: Path, mark: OwnershipMark, start: str | None) -> Worktree:
        """With `start`, the branch is made there first. A failure leaves neither behind."""
        branch, made = mark.branch, False
        try:
            if start:
                tracking = "--track" if start.startswith("refs/remotes/") else "--no-track"
                self._git.run("branch", tracking, branch, start)
                made = True
            self._git.run("worktree", "add", "--quiet", "--no-checkout", str(path), branch)
            checkout = Checkout.at(path)
            assert checkout, "git has just made it"
            if (keys := checkout.common_dir / "git-crypt").is_dir():
                (checkout.git_dir / keys.name).symlink_to(keys)  # it looks for them only there
            _git_in(path).run("reset", "--quiet", "--hard", "--no-recurse-submodules")
            stored = {"branch": branch, "newBranch": mark.new_branch}
            FORMAT.write(checkout.git_dir / MARK_FILE, stored)
        except (GitRefused, OSError) as refusal:
            with suppress(GitRefused):
                self._git.run("worktree", "remove", "--force", str(path))
            if made:
                with suppress(GitRefused):
                    self._git.run("branch", "-D", branch)
            raise Conflict(f"Git could not make a worktree for {branch}: {refusal}.") from None
        return self.find(branch)

    def copy_included(self, target: Path) -> tuple[list[str], list[str]]:
        """Copy the ignored files that .worktreeinclude lists. Returns (copied, not copied)."""
        patterns = self.checkout.root / INCLUDE_FILE
        if not patterns.is_file():
            return [], []
        listed = self._git.paths("ls-files", "-z", "-oi", f"--exclude-from={patterns}")
        ignored = self.checkout.ignored_among(name for name in listed if not name.endswith(b"/"))
        copied: list[str] = []
        failed: list[str] = []
        for name in map(os.fsdecode, ignored):
            (copied if _copy(self.checkout.root / name, target / name) else failed).append(name)
        return copied, failed

    def check_can_remove(self, tree: Worktree) -> None:
        if tree.mark is None:
            raise Conflict(
                f"VibeLink did not make {tree.path}, so it will not remove it. "
                "If it is a worktree, `git worktree remove` can."
            )
        if tree.path.exists():
            if changes := uncommitted(_git_in(tree.path)):
                raise Conflict(
                    f"{tree.path} has uncommitted changes ({listed(changes)}). "
                    "Commit or discard them first."
                )
            beyond_git(_git_in(tree.path)).refuse(tree.path)
        unreachable = ("rev-list", "-1", tree.head, "--not", "--branches", "--tags", "--remotes")
        if tree.branch is None and self._git.run(*unreachable):
            raise Conflict(
                f"{tree.path} has commits that are on no branch. "
                "Keep them with `git switch -c NAME` there first."
            )

    def remove(self, tree: Worktree, base: str) -> bool:
        """Its branch goes too, and True says so, only if we made it and `base` has its work."""
        self.check_can_remove(tree)
        ours = tree.branch not in (None, base) and tree.mark == OwnershipMark(tree.name or "", True)
        merged = ours and tree.branch != self.main.branch and self._is_merged(tree.head, base)
        branch = tree.branch if merged else None
        removal = Removal.plan(self.checkout.common_dir, tree.path, branch, tree.head)
        deleted = removal.carry_out()
        removal.empty_trash()
        return deleted

    def _is_merged(self, head: str, base: str) -> bool:
        tips = [self.main.head, *tips_of(self._git, base)]
        with scratch_folder(Path(tempfile.gettempdir())) as folder:
            scratch = ScratchRepository.create(folder, self.checkout.common_dir, head)
            return any(
                is_merged(scratch, head, tip) for tip in dict.fromkeys(tips) if tip.strip("0")
            )

    def _checkouts(self) -> list[Worktree]:
        marks = self._marks()
        trees = []
        for record in self._git.text("worktree", "list", "--porcelain").strip().split("\n\n"):
            fields = dict(line.partition(" ")[::2] for line in record.split("\n"))
            path = Path(fields["worktree"])
            branch = fields.get("branch", "").removeprefix("refs/heads/") or None
            trees.append(Worktree(path, branch, fields.get("HEAD", ""), marks.get(path)))
        return trees

    def _marks(self) -> dict[Path, OwnershipMark]:
        marks = {}
        for file in self.checkout.common_dir.glob(f"worktrees/*/{MARK_FILE}"):
            try:
                mark = FORMAT.read(
                    file, lambda stored: OwnershipMark(stored["branch"], stored["newBranch"])
                )
                link = os.fsdecode(file.with_name("gitdir").read_bytes()).rstrip("\n")
                if mark:
                    marks[(file.parent / link).resolve().parent] = mark
            except (OSError, ValueError, Damaged):
                continue  # without proof that it is ours, it is the user's
        return marks

    def _remote_branch(self, branch: str) -> str | None:
        """The branch of that name on a remote, if just one has it, as `git switch` would pick."""
        names = self._git.text("for-each-ref", "--format=%(refname)", f"refs/remotes/*/{branch}")
        return names if names and "\n" not in names else None

    def free_path(self, parent: Path, branch: str) -> Path:
        shared = self.checkout.common_dir
        project = shared.parent.name if shared.name == ".git" else shared.stem
        folder = parent / f"{_folder_name(project)}-{repository_key(self.checkout)[:6]}"
        private_directory(parent)
        private_directory(folder)
        folder = folder.resolve()
        path, number = folder / _folder_name(branch), 1
        while not self.is_free(path):
            number += 1
            path = folder / f"{_folder_name(branch)}-{number}"
        return path


def _git_in(folder: Path) -> Git:
    # A hook may come from the repository (`core.hooksPath`), and would run unseen and unapproved.
    return Git(folder, {"core.hooksPath": os.devnull}, timeout=_TIMEOUT)


def _folder_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)[:_LONGEST_FOLDER_NAME].strip(".-") or "work"


def _copy(source: Path, target: Path) -> bool:
    """Copy a file or link, unless the branch has put something there or a link on the way."""
    if os.path.lexists(target) or Path(os.path.realpath(target.parent)) != target.parent:
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
    except OSError:
        return False
    return True
