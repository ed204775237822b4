"""Whether a base already has a branch's work: merged, rebased or squashed."""

from vibelink_tui.git.command import Git
from vibelink_tui.git.trial_merge import ScratchRepository

MAX_COMMITS = 500  # of the base, among which a squashed commit is sought
_PATCHES = ("diff-tree", "-p", "--no-renames", "--full-index")
_MAX_NAMED_PATHS = 200


def is_merged(scratch: ScratchRepository, head: str, base: str) -> bool:
    """Both are commit ids."""
    git = scratch.git
    fork = git.text("merge-base", head, base, accept=(0, 1))
    if fork == head:
        return True
    if not fork or fork == base:
        return False
    paths = changed_paths(git, fork, head)
    return bool(paths) and any(
        scratch.merge(commit, head).tree == git.text("rev-parse", f"{commit}^{{tree}}")
        for commit in _candidates(git, fork, head, base, paths)
    )


def tips_of(git: Git, branch: str) -> list[str]:
    """Its commit, then its upstream's as last fetched. Empty if there is no such branch."""
    ref = f"refs/heads/{branch}"
    listing = git.text("for-each-ref", "--format=%(refname) %(objectname) %(upstream)", ref)
    for name, tip, *upstream in map(str.split, listing.splitlines()):
        if name == ref:
            found = upstream and git.text("rev-parse", "-q", "--verify", *upstream, accept=(0, 1))
            return [tip, found] if found else [tip]
    return []


def changed_paths(git: Git, old: str, new: str) -> set[bytes]:
    return set(git.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new))


def _candidates(git: Git, fork: str, head: str, base: str, paths: set[bytes]) -> list[str]:
    """The base, and its commits with the same patch, for it may have changed those lines since."""
    # Such a base has changed each of the branch's files, unless it has deleted one again.
    if paths.isdisjoint(changed_paths(git, fork, base)):
        return []
    named = [f":(literal){path.decode(errors='surrogateescape')}" for path in sorted(paths)]
    limit = ("--", *named[:_MAX_NAMED_PATHS])
    commits = git.run("rev-list", "--no-merges", f"-{MAX_COMMITS}", f"{fork}..{base}", *limit)
    own = git.run("patch-id", "--stable", stdin=git.run(*_PATCHES, fork, head, *limit)).split()[:1]
    patches = git.run(*_PATCHES, "--stdin", *limit, stdin=commits)
    pairs = map(bytes.split, git.run("patch-id", "--stable", stdin=patches).splitlines())
    return [base, *(commit.decode() for patch_id, commit in pairs if [patch_id] == own)]
