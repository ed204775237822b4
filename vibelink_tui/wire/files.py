"""Private directories, and writes that a crash cannot leave half done."""

import os
import sys
import time

StrPath = str | os.PathLike[str]


def private_directory(path: StrPath) -> None:
    """Create `path` and its parents if need be, and admit only its owner."""
    os.makedirs(path, 0o700, exist_ok=True)
    if os.stat(path).st_mode & 0o077:
        os.chmod(path, 0o700)


def write_atomically(path: StrPath, data: bytes, mode: int = 0o600) -> None:
    """Replace `path` with `data`, durably. A symlink at `path` is replaced, not followed."""
    folder, name = os.path.split(os.path.abspath(path))
    temporary = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(descriptor, mode)
            sync_to_disk(descriptor)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_to_disk(descriptor: int) -> None:
    """On macOS `fsync` stops at the drive's cache. Some file systems there can do no better."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError:
            os.fsync(descriptor)
    else:
        os.fsync(descriptor)


def set_aside(path: StrPath) -> str:
    """Move a damaged file to a name that nothing else has, and return that name."""
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
    target = f"{os.fspath(path)}.damaged-{stamp}-{os.urandom(2).hex()}"
    os.rename(path, target)
    return target
