"""Asking git about many objects at once."""

from collections.abc import Collection, Iterable

from vibelink_tui.git.command import Git


def blob_sizes(git: Git, blobs: Collection[bytes]) -> dict[bytes, int]:
    """The sizes of those that exist."""
    if not blobs:
        return {}
    query = ("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
    words = git.run(*query, stdin=one_per_line(blobs)).split()
    pairs = zip(words[::2], words[1::2], strict=True)
    return {blob: int(size) for blob, size in pairs if size.isdigit()}


def read_blobs(git: Git, blobs: Collection[bytes]) -> dict[bytes, bytes]:
    """The contents of those that exist."""
    if not blobs:
        return {}
    output = git.run("cat-file", "--buffer", "--batch=%(objectsize)", stdin=one_per_line(blobs))
    contents, start = {}, 0
    for blob in blobs:
        end = output.index(b"\n", start)
        size, start = output[start:end], end + 1
        if size.isdigit():
            contents[blob] = output[start : start + int(size)]
            start += int(size) + 1
    return contents


def one_per_line(items: Iterable[bytes]) -> bytes:
    return b"".join(item + b"\n" for item in items)
