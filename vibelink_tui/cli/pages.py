"""Help pages and completion scripts, kept beside the bytecode once they have been written.

Writing one imports every command. That is too slow for a line in `.bashrc`.
"""

import os

import vibelink_tui
from vibelink_tui.wire.argv import HELP_FLAGS
from vibelink_tui.wire.paths import Paths, bundled


class KeptPage:
    def __init__(self, words: list[str], paths: Paths) -> None:
        folder = os.path.join(os.path.dirname(__file__), "__pycache__")
        self._path = os.path.join(folder, ".".join([*words, "page"]))
        sources = [os.path.dirname(vibelink_tui.__file__)]
        if words[0] == "completion":  # which offers the agents' names
            sources += [bundled("adapters"), os.path.join(paths.config_dir, "adapters")]
        self._stamp = f"{[_stamp_of(source) for source in sources]}\n".encode()

    @classmethod
    def asked_for(cls, argv: list[str], paths: Paths) -> "KeptPage | None":
        """The page that a command line asks for, if it asks for nothing else."""
        words = ["help", *argv[:-1]] if argv[-1] in HELP_FLAGS else argv
        plain = all(word.replace("-", "").isalpha() and word[0] != "-" for word in words)
        if plain and words[0] in ("help", "completion") and len(words) <= 3:
            return cls(words, paths)
        return None

    def read(self) -> bytes | None:
        """None if it has not been written since its sources last changed."""
        try:
            with open(self._path, "rb") as file:
                return file.read() if file.readline() == self._stamp else None
        except OSError:
            return None

    def write(self, text: bytes) -> None:
        from contextlib import suppress

        from vibelink_tui.wire.files import write_atomically

        with suppress(OSError):  # a read-only installation is only slower
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            write_atomically(self._path, self._stamp + text, 0o644)


def _stamp_of(folder: str) -> int:
    """A number that changes when a source file below `folder` does."""
    stamp = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("__pycache__", "bundled")]
        for name in names:
            path = os.path.join(parent, name)
            if name.endswith((".py", ".toml")) and os.path.exists(path):
                stamp += os.stat(path).st_ctime_ns
    return stamp
