"""What the user's repository says about which files count, cached until it may have changed."""

import os
from collections.abc import Iterable
from pathlib import Path

from vibelink_tui.git.checkout import Checkout

Signature = tuple[int, int, int, int] | None

_INHERITED_CONFIG = r"^core\.(excludesfile|filemode|ignorecase|precomposeunicode)$"


def signature(path: Path | bytes) -> Signature:
    """Something that differs whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class IgnoreRules:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._sources: list[Signature] = []
        self._tracked: dict[bytes, tuple[Signature, set[bytes]]] = {}
        self.config: dict[str, str] = {}  # the few settings that the private store takes over

    def refresh(self) -> bool:
        """Catch up with the rules that live outside the working tree. True if they changed."""
        if self._sources == self._read_sources():
            return False
        home = Path(os.path.expanduser("~"))
        config_home = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
        config = {"core.excludesfile": str(config_home / "git/ignore")}
        query = ("config", "-z", "--get-regexp", _INHERITED_CONFIG)
        for entry in self._checkout.reader.paths(*query, accept=(0, 1)):
            key, separator, value = os.fsdecode(entry).partition("\n")
            config[key] = os.path.expanduser(value) if separator else "true"
        self.config = config
        self._sources = self._read_sources()
        self.forget_tracked()
        return True

    def forget_tracked(self) -> None:
        self._tracked.clear()

    def tracked_but_ignored(self, nested: Iterable[bytes]) -> set[bytes]:
        """Files that were added by force, here or in the repositories in `nested` folders."""
        return set().union(*map(self._tracked_but_ignored_in, (b"", *nested)))

    def _tracked_but_ignored_in(self, folder: bytes) -> set[bytes]:
        checkout = Checkout.at(self._checkout.root / os.fsdecode(folder))
        if checkout is None:
            return set()
        index = signature(checkout.git_dir / "index")
        if folder not in self._tracked or self._tracked[folder][0] != index:
            names = checkout.tracked_but_ignored()
            self._tracked[folder] = index, {os.path.join(folder, name) for name in names}
        return self._tracked[folder][1]

    def _read_sources(self) -> list[Signature]:
        shared = self._checkout.common_dir
        excludes = self._checkout.root / self.config.get("core.excludesfile", os.devnull)
        personal = Path(os.path.expanduser("~/.gitconfig"))
        return list(
            map(signature, (shared / "config", shared / "info/exclude", excludes, personal))
        )
