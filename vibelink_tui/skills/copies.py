"""One installed copy of a skill. A receipt inside it says that we wrote it, and what we wrote."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.skills.places import Place, Scope
from vibelink_tui.skills.skill import LITTER, RECEIPT, InvalidSkill, Skill, digest, read_files

FORMAT = FileFormat(1)
MAX_RECEIPT_BYTES = 64 * 1024


class CopyState(StrEnum):
    MISSING = "missing"
    CURRENT = "current"
    STALE = "stale"  # as we wrote it, but its source has changed since
    EDITED = "edited"  # we wrote it, and someone has changed it
    FOREIGN = "foreign"  # we did not write it
    LINKED = "linked"  # the source itself, or a link to it or to another copy


@dataclass(frozen=True)
class SkillReceipt:
    digest: str
    source: Path | None


@dataclass(frozen=True)
class SkillCopy:
    place: Place
    path: Path
    state: CopyState

    @property
    def is_untouched(self) -> bool:
        """Whether it is exactly as we wrote it, and so ours to replace or delete."""
        return self.state in (CopyState.CURRENT, CopyState.STALE)

    @property
    def is_protected(self) -> bool:
        return self.state in (CopyState.EDITED, CopyState.FOREIGN)


def read_receipt(path: Path) -> SkillReceipt | None:
    """The receipt of the copy at `path`. With none that is sound, the folder is not ours."""
    file = path / RECEIPT
    try:
        if path.is_symlink() or not file.is_file() or file.stat().st_size > MAX_RECEIPT_BYTES:
            return None
        return FORMAT.read(file, lambda record: _receipt(record, path))
    except (OSError, Damaged):
        return None


def _receipt(record: Document, path: Path) -> SkillReceipt | None:
    source = record["source"] and Path(os.path.normpath(path / record["source"]))
    # Under another name, it is a skill that the user has made out of ours.
    return SkillReceipt(record["digest"], source or None) if record["id"] == path.name else None


def state_of(path: Path, skill: Skill | None) -> CopyState:
    """How the folder at `path` stands to `skill`, which is None if its source is gone."""
    if not os.path.lexists(path):
        return CopyState.MISSING
    receipt = read_receipt(path)
    if receipt is None:
        return CopyState.FOREIGN
    try:
        if digest(read_files(path, ignoring=LITTER)) != receipt.digest:
            return CopyState.EDITED
    except InvalidSkill:
        return CopyState.EDITED
    if skill is None:
        return CopyState.CURRENT
    is_same = digest(skill.files) == receipt.digest
    runs = is_same and all(os.access(path / program, os.X_OK) for program in skill.programs)
    return CopyState.CURRENT if runs else CopyState.STALE


def write_copy(skill: Skill, copy: SkillCopy) -> None:
    """Build the copy beside its place and rename it, so that no agent reads half a skill."""
    source = None if skill.built_in else str(skill.folder)
    if source and copy.place.scope is Scope.WORKSPACE:
        source = os.path.relpath(source, copy.path)  # the copy may be committed
    receipt = {"id": skill.id, "digest": digest(skill.files), "source": source}
    files = {**skill.files, RECEIPT: FORMAT.encode(receipt, indent=2) + b"\n"}
    copy.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".vibelink-", dir=copy.path.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).touch(0o777 if name in skill.programs else 0o666)
            (new / name).write_bytes(content)
        if copy.is_untouched:
            copy.path.rename(old)
        new.rename(copy.path)


def delete_copy(copy: SkillCopy) -> None:
    shutil.rmtree(copy.path)
