"""Plans and makes the changes that connect an agent to VibeLink, and undoes them."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.hooks.config_file import (
    decode,
    missing_folders,
    read_file,
    replace_file,
    require_writable,
)
from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.hooks.plan import Change, Plan
from vibelink_tui.hooks.receipts import Receipt, Receipts, digest
from vibelink_tui.hooks.recipe import recipe_of
from vibelink_tui.hooks.targets import SharedFile, Target
from vibelink_tui.wire.errors import Conflict

SHIFTED_HOOKS_NOTE = (
    "{name} trusts a hook by its position, so it will ask again about any of yours that came "
    "after VibeLink's."
)


class Installer:
    """Planning only reads. It raises `Conflict` if any one of an agent's files cannot be edited."""

    def __init__(self, data_dir: Path, env: Mapping[str, str]) -> None:
        self._receipts = Receipts(data_dir)
        self._env = env

    def plan_install(self, adapter: Adapter) -> Plan:
        recipe = recipe_of(adapter, self._env)
        changes, warnings = [], []
        for target in recipe.targets:
            with _explained(target, removing=False):
                before, old = read_file(target.path), self._receipts.get(adapter.id, target.path)
                after = target.installed(before, old)
                if isinstance(target, SharedFile) and (
                    reason := target.editor.ignored_because(decode(after))
                ):
                    warnings.append(f"The hooks in {target.path} will not run yet. {reason}")
                if after != before:
                    require_writable(target.path)
                    folders = {*missing_folders(target.path), *(old.created_folders if old else ())}
                    original = target.uninstalled(before, old)
                    receipt = Receipt(original, digest(after), tuple(sorted(folders)))
                    changes.append(Change(target.path, before, after, receipt))
        notes = [*warnings, recipe.note] if changes else warnings
        return Plan(adapter, tuple(changes), " ".join(notes).strip())

    def plan_uninstall(self, adapter: Adapter) -> Plan:
        recipe = recipe_of(adapter, self._env)
        changes, note = [], ""
        folders: set[Path] = set()
        # Backwards, so that a plugin is switched off before its files go.
        for target in reversed(recipe.targets):
            with _explained(target, removing=True):
                before, old = read_file(target.path), self._receipts.get(adapter.id, target.path)
                after = target.uninstalled(before, old)
                if after == before:
                    continue
                require_writable(target.path)
                changes.append(Change(target.path, before, after))
                folders.update(old.created_folders if old else ())
                if recipe.trust_file and after and not (old and after == old.original):
                    note = SHIFTED_HOOKS_NOTE.format(name=adapter.name)
        innermost_first = tuple(sorted(folders, reverse=True))
        return Plan(adapter, tuple(changes), note, removes=True, spare_folders=innermost_first)

    def apply(self, plan: Plan) -> list[Path]:
        """Make exactly the planned changes, or none if a file has changed since. Gives backups."""
        backups = []
        for change in plan.changes:
            with _reported(change.path):
                if read_file(change.path) not in (change.before, change.after):
                    raise Uneditable("has changed since it was read. Try again")
                if change.before is not None:
                    backup = self._receipts.back_up(plan.adapter.id, change.path, change.before)
                    backups.append(backup)
        for change in plan.changes:
            with _reported(change.path):
                self._make(plan.adapter.id, change)
        for folder in plan.spare_folders:
            with contextlib.suppress(OSError):
                folder.rmdir()
        return backups

    def _make(self, agent_id: str, change: Change) -> None:
        if change.receipt:
            self._receipts.put(agent_id, change.path, change.receipt)
        replace_file(change.path, change.after)
        if not change.receipt:
            self._receipts.forget(agent_id, change.path)
        if change.after is None and change.path.suffix == ".py":
            _delete_bytecode(change.path)


@contextlib.contextmanager
def _explained(target: Target, removing: bool) -> Iterator[None]:
    try:
        yield
    except (Uneditable, OSError) as cause:
        problem = cause if isinstance(cause, Uneditable) else f"cannot be checked ({cause})"
        advice = target.by_hand(removing)
        raise Conflict(f"{target.path} {problem}. It was left alone. {advice}") from None


@contextlib.contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except Uneditable as cause:
        raise Conflict(f"{path} {cause}.") from None
    except OSError as error:
        where = f" at {error.filename}" if error.filename else ""
        raise Conflict(
            f"{path} could not be changed: {error.strerror}{where}. Fix that and try again."
        ) from None


def _delete_bytecode(source: Path) -> None:
    cache = source.parent / "__pycache__"
    with contextlib.suppress(OSError):
        for compiled in cache.glob(f"{source.stem}.*.pyc"):
            compiled.unlink()
        cache.rmdir()
