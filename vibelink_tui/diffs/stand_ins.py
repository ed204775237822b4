"""Tiny blobs that take the place of files whose content a snapshot does not keep.

A stand-in holds the reason and a fingerprint, so that the file is named when it changes. It starts
with a NUL byte, which no text file does, and it is one short line, so that git's rename
detection pairs two stand-ins only when they are equal.
"""

import hashlib
import os
import re
import stat

MAX_KEPT_BYTES = 32 << 20
MAX_TEXT_BYTES = 1 << 20  # in a patch, and where space is short
MAX_STAND_IN_BYTES = 64
MAX_HASHED_BYTES = 16 << 20  # larger files are told apart by size and modification time
_SNIFFED_BYTES = 8000  # as many as git looks at

BINARY = "binary"
HUGE = "larger than 1 MB"
TOO_LARGE = "larger than 32 MB"
UNREADABLE = "unreadable"

_STAND_IN = re.compile(f"\0({BINARY}|{HUGE}|{TOO_LARGE}|{UNREADABLE}):[0-9a-f]{{32}}".encode())


def blob_id(content: bytes) -> bytes:
    header = b"blob %d\0" % len(content)
    return hashlib.sha1(header + content, usedforsecurity=False).hexdigest().encode()


# For a file that snapshots once held and git now ignores: dropping it would show as a deletion.
UNWATCHED = b"\0unwatched"
UNWATCHED_ID = blob_id(UNWATCHED)


def stand_in_for(path: bytes, status: os.stat_result, *, sparing: bool) -> bytes | None:
    """The stand-in for a file, or None if its own content should be stored.

    When `sparing` space, only small text files are stored.
    """
    if stat.S_ISLNK(status.st_mode):
        return None
    outline = b"%d %d" % (status.st_size, status.st_mtime_ns)
    try:
        # Non-blocking, in case the file has just been replaced by a FIFO.
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            binary = b"\0" in (file.read(_SNIFFED_BYTES) or b"")
            if status.st_size > MAX_KEPT_BYTES:
                return stand_in(TOO_LARGE, outline)
            if not (sparing and (binary or status.st_size > MAX_TEXT_BYTES)):
                return None
            if status.st_size <= MAX_HASHED_BYTES:
                file.seek(0)
                outline = hashlib.file_digest(file, "sha256").digest()
    except FileNotFoundError:
        return None  # git will find it gone too
    except OSError:
        return stand_in(UNREADABLE, outline)
    return stand_in(BINARY if binary else HUGE, outline)


def reason_in(content: bytes) -> str | None:
    """Why the file was left out, if `content` is a stand-in."""
    found = _STAND_IN.fullmatch(content)
    return found[1].decode() if found else None


def stand_in(reason: str, outline: bytes) -> bytes:
    return f"\0{reason}:{hashlib.sha256(outline).hexdigest()[:32]}".encode()
