"""What the installer remembers, in our data directory: backups, and how to undo each install."""

import base64
import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.wire.files import private_directory, write_atomically

FORMAT = FileFormat(1)
BACKUPS_PER_AGENT = 20


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Receipt:
    """One file as it was without our entries (None: absent), and the digest of it with them."""

    original: bytes | None
    installed_digest: str
    created_folders: tuple[Path, ...] = ()


class Receipts:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir

    def get(self, agent_id: str, path: Path) -> Receipt | None:
        try:
            return FORMAT.load(self._file(agent_id, path), _receipt)
        except Damaged:
            # Uninstalling works without it. It only cannot know which empty keys were the user's.
            return None

    def put(self, agent_id: str, path: Path, receipt: Receipt) -> None:
        original = receipt.original
        record = {
            "path": str(path),
            "original": None if original is None else base64.b64encode(original).decode(),
            "installedDigest": receipt.installed_digest,
            "createdFolders": [str(folder) for folder in receipt.created_folders],
        }
        self._write(self._file(agent_id, path), FORMAT.encode(record, indent=2))

    def forget(self, agent_id: str, path: Path) -> None:
        self._file(agent_id, path).unlink(missing_ok=True)

    def back_up(self, agent_id: str, path: Path, data: bytes) -> Path:
        folder = self._data_dir / "backups" / agent_id
        backup = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{path.name}"
        self._write(backup, data)
        for old in sorted(folder.iterdir())[:-BACKUPS_PER_AGENT]:
            old.unlink(missing_ok=True)
        return backup

    def _file(self, agent_id: str, path: Path) -> Path:
        return self._data_dir / "receipts" / agent_id / f"{digest(bytes(path))[:16]}.json"

    def _write(self, file: Path, data: bytes) -> None:
        for folder in (self._data_dir, file.parent.parent, file.parent):
            private_directory(folder)
        write_atomically(file, data)


def _receipt(record: Document) -> Receipt:
    original = record["original"]
    return Receipt(
        None if original is None else base64.b64decode(original, validate=True),
        record["installedDigest"],
        tuple(map(Path, record["createdFolders"])),
    )
