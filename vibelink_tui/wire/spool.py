"""Completions that no server took, kept one to a file until a server files them."""

import os

from vibelink_tui.wire.errors import InvalidArguments, NewerFormat
from vibelink_tui.wire.files import private_directory, write_atomically
from vibelink_tui.wire.request import Request

FORMAT = 1
NOTICE = "Spooled, to be filed later."
_MAGIC = b"vibelink-spool "
_SUFFIX = ".report"
_SECRET_WORDS = ("KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH")


def put(folder: str, request: Request) -> None:
    # Adapters read the hook's environment, but an agent's keys have no business on disk.
    request.env = {
        name: value
        for name, value in request.env.items()
        if not any(word in name.upper() for word in _SECRET_WORDS)
    }
    private_directory(folder)
    name = f"{request.raised_at:020.6f}-{request.invocation}{_SUFFIX}"
    write_atomically(os.path.join(folder, name), b"%s%d\n" % (_MAGIC, FORMAT) + request.encode())


def waiting(folder: str) -> list[str]:
    """The spooled files, oldest first."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(_SUFFIX)]


def load(path: str) -> Request:
    with open(path, "rb") as file:
        head, _, body = file.read().partition(b"\n")
    version = head.removeprefix(_MAGIC)
    if not version.isdigit():
        raise InvalidArguments(f"{path} is not a spooled report.")
    NewerFormat.refuse(path, int(version), FORMAT)
    request = Request.decode(body)
    request.spooled = True
    return request
