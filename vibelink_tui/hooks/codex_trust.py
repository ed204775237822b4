"""Reads which hooks the user has approved in Codex. Approving is theirs: nothing here writes."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vibelink_tui.hooks.config_file import read_file
from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.hooks.json_hooks import Installed


def all_trusted(trust_file: Path, hooks_file: Path, ours: Iterable[Installed]) -> bool:
    try:
        records = tomllib.loads((read_file(trust_file) or b"").decode("utf-8-sig"))
        state = records["hooks"]["state"]
        return all(_is_trusted(state, hooks_file, found) for found in ours)
    except (Uneditable, ValueError, LookupError, TypeError, AttributeError):
        return False


def _is_trusted(state: dict[str, Any], hooks_file: Path, found: Installed) -> bool:
    event = re.sub(r"(?<=.)([A-Z])", r"_\1", found.event).lower()
    handlers = [{"async": False, **handler} for handler in found.entry["hooks"]]
    identity = {**found.entry, "event_name": event, "hooks": handlers}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    expected = "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()
    # Codex resolves links in CODEX_HOME, but not in its default.
    for path in (hooks_file, hooks_file.parent.resolve() / hooks_file.name):
        record = state.get(f"{path}:{event}:{found.index}:{found.handler_index}", {})
        if record.get("trusted_hash") == expected and record.get("enabled", True):
            return True
    return False
