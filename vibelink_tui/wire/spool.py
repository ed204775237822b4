"""Reports that no server took, kept one to a file until a server files them."""

import os

from vibelink_tui.wire.errors import InvalidArguments, NewerFormat
from vibelink_tui.wire.files import private_directory, write_atomically
from vibelink_tui.wire.frames import MAX_PAYLOAD
from vibelink_tui.wire.request import Request

FORMAT = 1
NOTICE = "Spooled, to be filed later."
_MAGIC = b"vibelink-spool "
_SHELL_MAGIC = b"vibelink-shell-spool 1"  # the launcher's own, for when it finds no Python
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
    if head == _SHELL_MAGIC:
        return _from_shell(path, body)
    version = head.removeprefix(_MAGIC)
    if not version.isdigit():
        raise InvalidArguments(f"{path} is not a spooled report.")
    NewerFormat.refuse(path, int(version), FORMAT)
    request = Request.decode(body)
    request.spooled = True
    return request


def _from_shell(path: str, body: bytes) -> Request:
    """The folder, the three ids, a count and the arguments, each ended by NUL; then the payload."""
    try:
        cwd, workspace, pane, instance, count, rest = body.split(b"\0", 5)
        *argv, payload = rest.split(b"\0", int(count))
    except ValueError:
        raise InvalidArguments(f"{path} is not a spooled report.") from None
    ids = {"SESSION": workspace, "PANE": pane, "PANE_INSTANCE": instance}
    request = Request(
        list(map(os.fsdecode, argv)),
        {f"VIBELINK_{name}_ID": os.fsdecode(value) for name, value in ids.items() if value},
        os.fsdecode(cwd),
        payload=payload[:MAX_PAYLOAD],
        payload_cut=len(payload) > MAX_PAYLOAD,
        invocation=os.path.basename(path),
        raised_at=os.path.getmtime(path),
    )
    request.spooled = True
    return request
