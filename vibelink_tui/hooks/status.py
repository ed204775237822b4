"""Whether an agent's hooks are there, current, allowed to run and heard from."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.hooks.codex_trust import all_trusted, switched_off
from vibelink_tui.hooks.config_file import decode, read_file
from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.hooks.json_hooks import JsonHooks
from vibelink_tui.hooks.receipts import Receipts
from vibelink_tui.hooks.recipe import Recipe, recipe_of
from vibelink_tui.hooks.targets import SharedFile
from vibelink_tui.wire.errors import VibeLinkError


class HookState(StrEnum):
    NOT_INSTALLED = "not_installed"
    OUTDATED = "outdated"
    UNTRUSTED = "untrusted"
    DISABLED = "disabled"
    BLOCKED = "blocked"
    INSTALLED = "installed"

    @property
    def is_current(self) -> bool:
        """Whether an install would find nothing to change."""
        return self in (HookState.INSTALLED, HookState.UNTRUSTED, HookState.DISABLED)


@dataclass(frozen=True)
class HookStatus:
    """`fix` is the next step, and empty when there is nothing to do."""

    adapter: Adapter
    state: HookState
    files: tuple[Path, ...]
    last_event_at: float | None
    fix: str = ""

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.state].format(name=self.adapter.name)


_SUMMARIES = {
    HookState.NOT_INSTALLED: "not installed",
    HookState.OUTDATED: "outdated",
    HookState.UNTRUSTED: "installed, not yet trusted by {name}",
    HookState.DISABLED: "installed, but switched off",
    HookState.BLOCKED: "cannot be installed",
    HookState.INSTALLED: "installed",
}


def hook_status(
    adapter: Adapter, env: Mapping[str, str], data_dir: Path, last_event_at: float | None
) -> HookStatus:
    files: tuple[Path, ...] = ()
    try:
        recipe = recipe_of(adapter, env)
        files = tuple(target.path for target in recipe.targets)
        state, fix = _examine(adapter.id, recipe, Receipts(data_dir), last_event_at)
    except (VibeLinkError, OSError) as error:
        state, fix = HookState.BLOCKED, str(error)
    return HookStatus(adapter, state, files, last_event_at, fix)


def _examine(
    agent_id: str, recipe: Recipe, receipts: Receipts, last_event_at: float | None
) -> tuple[HookState, str]:
    install = f"vibelink hooks install {agent_id}"
    any_installed, all_current = False, True
    obstacle = None
    for target in recipe.targets:
        try:
            data, receipt = read_file(target.path), receipts.get(agent_id, target.path)
            any_installed |= target.is_installed(data, receipt)
            all_current &= target.installed(data, receipt) == data
            if isinstance(target, SharedFile):
                obstacle = _obstacle(target, decode(data), recipe, last_event_at)
        except Uneditable as cause:
            return HookState.BLOCKED, f"{target.path} {cause}. Fix that, then run `{install}`."
    if not all_current:
        return HookState.OUTDATED if any_installed else HookState.NOT_INSTALLED, f"Run `{install}`."
    return obstacle or (HookState.INSTALLED, "" if last_event_at else recipe.note)


def _obstacle(
    target: SharedFile, text: str, recipe: Recipe, last_event_at: float | None
) -> tuple[HookState, str] | None:
    """What keeps the agent from running the hooks in `text`."""
    if reason := target.editor.ignored_because(text):
        return HookState.DISABLED, f"In {target.path}: {reason}"
    if not (text and recipe.trust_file and isinstance(target.editor, JsonHooks)):
        return None
    if reason := switched_off(recipe.trust_file):
        return HookState.DISABLED, reason
    # An event proves trust, also after Codex has changed the way in which it records it.
    if last_event_at and last_event_at > target.path.stat().st_mtime:
        return None
    if all_trusted(recipe.trust_file, target.path, target.editor.installed(text)):
        return None
    return HookState.UNTRUSTED, recipe.note
