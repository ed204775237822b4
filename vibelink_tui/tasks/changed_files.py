"""The files that differ between two trees, with their counts of lines."""

from dataclasses import dataclass

from vibelink_tui.git.command import Git

_CHANGES = {b"A": "added", b"D": "deleted", b"R": "renamed"}


@dataclass(frozen=True, slots=True)
class TaskFile:
    path: bytes
    old_path: bytes | None  # of a renamed file
    change: str
    added: int  # 0 for a binary file
    removed: int


def changed_files(git: Git, old: str, new: str) -> list[TaskFile]:
    """Git first lists every file with its kind of change, and then again with its counts."""
    fields = iter(git.paths("diff-tree", "-r", "-z", "-M", "--raw", "--numstat", old, new))
    changes, files = [], list[TaskFile]()
    for field in fields:
        if field.startswith(b":"):
            changes.append(_CHANGES.get(field.split()[-1][:1], "modified"))
            next(fields)
            if changes[-1] == "renamed":
                next(fields)
            continue
        *counts, path = field.split(b"\t", 2)
        old_path, path = (None, path) if path else (next(fields), next(fields))
        added, removed = (int(count) if count.isdigit() else 0 for count in counts)
        files.append(TaskFile(path, old_path, changes[len(files)], added, removed))
    return files
