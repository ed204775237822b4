"""Reads what Codex's config.toml says of hooks. Approving is the user's: nothing here writes."""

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


def switched_off(trust_file: Path) -> str | None:
    """Why Codex runs no hook at all, if it does not."""
    features = _table(trust_file, "features")
    key = next((key for key in ("hooks", "codex_hooks") if key in features), None)
    if key and features[key] is False:
        return f"In {trust_file}: `{key} = false` under [features] turns every hook off. Remove it."
    return None


def word_on_other_hooks(trust_file: Path) -> str:
    """What to tell a user who keeps hooks in config.toml, and now gets a second place for them."""
    if not any(isinstance(value, list) for value in _table(trust_file, "hooks").values()):
        return ""
    return (
        f"{trust_file} has hooks too. They stay as they are, and ours go in hooks.json. "
        "Codex runs both, and may warn of the two files. "
    )


def _table(trust_file: Path, name: str) -> dict[str, Any]:
    try:
        table = tomllib.loads((read_file(trust_file) or b"").decode("utf-8-sig")).get(name)
    except (Uneditable, ValueError):
        return {}
    return table if isinstance(table, dict) else {}


def all_trusted(trust_file: Path, hooks_file: Path, ours: Iterable[Installed]) -> bool:
    try:
        state = _table(trust_file, "hooks")["state"]
        return all(_is_trusted(state, hooks_file, found) for found in ours)
    except (LookupError, TypeError, AttributeError):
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
