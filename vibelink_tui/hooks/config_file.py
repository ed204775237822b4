"""Reading and replacing a file that belongs to the user, with its link, mode and owner intact."""

import codecs
import contextlib
import os
import stat
from pathlib import Path

from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.wire.files import write_atomically

MAX_FILE_BYTES = 8 * 1024 * 1024
NEW_FILE_MODE = 0o600


def read_file(path: Path) -> bytes | None:
    """The bytes at `path`, or None if nothing is there."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Uneditable("is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise Uneditable(f"is larger than {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Uneditable(f"cannot be read ({error.strerror})") from None


def decode(data: bytes | None) -> str:
    """The text without its byte order mark. Bytes that are not UTF-8 survive `encode`."""
    if data and b"\0" in data:
        raise Uneditable("is not UTF-8 text (if it is UTF-16, save it as UTF-8)")
    return (data or b"").removeprefix(codecs.BOM_UTF8).decode("utf-8", "surrogateescape")


def encode(text: str, like: bytes | None) -> bytes:
    mark = codecs.BOM_UTF8 if like and like.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode("utf-8", "surrogateescape")


def missing_folders(path: Path) -> list[Path]:
    """The folders that writing `path` would create, innermost first."""
    return [folder for folder in _target(path).parents if not folder.exists()]


def require_writable(path: Path) -> None:
    target = _target(path)
    via = f"links to {target}, which " if path.is_symlink() else ""
    if target.exists() and not _is_writable(target):
        raise Uneditable(f"{via}is read-only")
    if path.is_symlink() and not target.parent.exists():
        raise Uneditable(f"{via}does not exist")
    folder = next(folder for folder in target.parents if folder.exists())
    if not _is_writable(folder):
        raise Uneditable(f"{via}is in a read-only folder")


def replace_file(path: Path, data: bytes | None) -> None:
    """Make `path` hold `data`, through any link. None deletes `path`, and not a link's target."""
    target = _target(path)
    if data is None:
        path.unlink(missing_ok=True)
    elif target.exists():
        before = target.stat()
        write_atomically(target, data, stat.S_IMODE(before.st_mode))
        with contextlib.suppress(PermissionError):
            os.chown(target, before.st_uid, before.st_gid)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, data, NEW_FILE_MODE)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_writable(path: Path) -> bool:
    # Root may write anything, but a cleared write bit still says what its owner wants.
    return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)
