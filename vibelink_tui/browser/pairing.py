"""Which extension is trusted, and the proofs that it and the server exchange."""

import hashlib
import hmac
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import write_atomically

FORMAT = FileFormat(1)
_ORIGIN = re.compile(r"chrome-extension://([a-p]{32})")


@dataclass(frozen=True)
class Pairing:
    """What the bridge remembers between runs."""

    extension_id: str | None = None
    proof_required: bool = False
    code: str | None = None
    """The store build's secret. The unpacked build gets a new one each time the server starts."""
    paused: bool = False


def load(path: Path) -> tuple[Pairing, str | None]:
    """The stored pairing and, if the file was damaged, where it was moved to."""
    try:
        return FORMAT.load(path, _parse) or Pairing(), None
    except Damaged as error:
        # The lost file may have demanded a proof, and damage must not lower the bar.
        return Pairing(proof_required=True), error.kept_as


def _parse(stored: Document) -> Pairing:
    match stored:
        case {
            "extensionId": str() | None as extension_id,
            "proofRequired": bool(proof_required),
            "code": str() | None as code,
            "paused": bool(paused),
        }:
            return Pairing(extension_id, proof_required, code, paused)
    raise ValueError("it is not a pairing")


def save(path: Path, pairing: Pairing) -> None:
    stored = {
        "extensionId": pairing.extension_id,
        "proofRequired": pairing.proof_required,
        "code": pairing.code,
        "paused": pairing.paused,
    }
    try:
        write_atomically(path, FORMAT.encode(stored, indent=2) + b"\n")
    except OSError as error:
        raise VibeLinkError(f"Could not write {path}: {error.strerror}.") from error


def extension_id_of(origin: str) -> str | None:
    match = _ORIGIN.fullmatch(origin)
    return match[1] if match else None


def new_secret(size: int = 32) -> str:
    return os.urandom(size).hex()


def spell_code(code: str) -> str:
    """A pairing code as it is shown. The popup ignores the dashes."""
    return "-".join(re.findall("....", code))


@dataclass(frozen=True)
class Exchange:
    """One exchange of proofs. The port is part of each, so they cannot be relayed from another."""

    secret: str
    port: int
    extension_id: str
    extension_nonce: str
    server_nonce: str

    def proof(self, role: Literal["server", "extension"]) -> str:
        parts = (role, str(self.port), self.extension_id, self.extension_nonce, self.server_nonce)
        claim = "\n".join(parts).encode(errors="replace")
        return hmac.new(self.secret.encode(), claim, hashlib.sha256).hexdigest()

    def accepts(self, proof: object) -> bool:
        offered = str(proof).encode(errors="replace")
        return hmac.compare_digest(offered, self.proof("extension").encode())
