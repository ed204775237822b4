"""The folders in which agents look for skills, from the `[skills]` table of each adapter."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from msgspec import field

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.base.schema import SchemaError, TomlTable, convert
from vibelink_tui.wire.errors import InvalidArguments


class Scope(StrEnum):
    GLOBAL = "global"
    WORKSPACE = "workspace"


class SkillFolders(TomlTable, frozen=True):
    """The `[skills]` table."""

    global_: str = field(default="", name="global")
    workspace: str = ""


@dataclass(frozen=True)
class Place:
    """A folder of skills. Most agents share one, and so get one copy between them."""

    scope: Scope
    folder: Path
    agents: tuple[str, ...]


def project_root(folder: Path) -> Path:
    """The top of the git checkout that holds `folder`, or else `folder` itself."""
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)


def places_of(adapters: Iterable[Adapter], env: Mapping[str, str], project: Path) -> list[Place]:
    folders = {adapter.id: _folders(adapter, env, project) for adapter in adapters}
    places: dict[str, Place] = {}
    for scope in Scope:
        for agent_id, by_scope in folders.items():
            if folder := by_scope.get(scope):
                real = os.path.realpath(folder)
                place = places.get(real, Place(scope, folder, ()))
                # In the home folder, a workspace's place is the global one.
                if place.scope is scope:
                    places[real] = Place(scope, place.folder, (*place.agents, agent_id))
    return list(places.values())


def _folders(adapter: Adapter, env: Mapping[str, str], project: Path) -> dict[Scope, Path]:
    try:
        folders = convert(adapter.skills, SkillFolders, "skills")
    except SchemaError as mistake:
        raise InvalidArguments(f"In {adapter.folder / 'adapter.toml'}: {mistake}") from None
    names = {Scope.GLOBAL: folders.global_, Scope.WORKSPACE: folders.workspace}
    user = Path(env.get("HOME") or Path.home())
    bases = {Scope.GLOBAL: adapter.home(env), Scope.WORKSPACE: project}
    return {
        scope: Path(os.path.abspath(user / name[2:] if name[:2] == "~/" else bases[scope] / name))
        for scope, name in names.items()
        if name
    }
