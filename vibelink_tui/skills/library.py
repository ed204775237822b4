"""The skills that VibeLink ships or has installed, seen from one home and one project."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.adapters.catalog import Adapter
from vibelink_tui.skills.copies import (
    CopyState,
    SkillCopy,
    delete_copy,
    read_receipt,
    state_of,
    write_copy,
)
from vibelink_tui.skills.places import Place, Scope, places_of
from vibelink_tui.skills.skill import (
    BUILT_IN,
    MANIFEST,
    SKILL_ID,
    InvalidSkill,
    Skill,
    built_in_ids,
)
from vibelink_tui.wire.errors import Ambiguous, Conflict, InvalidArguments, NotFound

SHARED_FOLDER = ".agents"  # belongs to no one agent, so it may be created before any is installed

_WHY_PROTECTED = {
    CopyState.EDITED: "has been edited",
    CopyState.FOREIGN: "was not put there by VibeLink",
}


@dataclass(frozen=True)
class Entry:
    """A skill and its copies. `skill` is None when neither its source nor a copy is valid."""

    id: str
    skill: Skill | None
    copies: tuple[SkillCopy, ...]

    @property
    def scopes(self) -> list[Scope]:
        return [scope for scope in Scope if self.installed(scope)]

    @property
    def summary(self) -> str:
        """Where it is installed, such as "global, workspace (stale)"."""
        parts = []
        for scope in self.scopes:
            troubles = {copy.state for copy in self.installed(scope)} - {CopyState.CURRENT}
            parts.append(f"{scope} ({', '.join(sorted(troubles))})" if troubles else scope.value)
        return ", ".join(parts) or "no"

    def installed(self, scope: Scope) -> list[SkillCopy]:
        """The copies in `scope` that we wrote."""
        copies = (copy for copy in self.copies if copy.place.scope is scope)
        return [copy for copy in copies if copy.is_untouched or copy.state is CopyState.EDITED]


@dataclass(frozen=True)
class SkillOutcome:
    entry: Entry
    scope: Scope
    changed: tuple[Path, ...]


@dataclass(frozen=True)
class Problem:
    id: str
    copy: SkillCopy
    message: str
    fix: str


class Library:
    def __init__(self, adapters: Iterable[Adapter], env: Mapping[str, str], project: Path) -> None:
        adapters = list(adapters)
        self._places = places_of(adapters, env, project)
        self._present = {adapter.id for adapter in adapters if adapter.is_on_this_machine(env)}

    def entries(self) -> list[Entry]:
        ids = set(built_in_ids())
        for place in self._places:
            with contextlib.suppress(OSError):
                ids.update(path.name for path in place.folder.iterdir() if read_receipt(path))
        return [self._entry(name, self._source(name)) for name in sorted(filter(_is_id, ids))]

    def find(self, id_or_folder: str, cwd: Path, scope: Scope | None = None) -> Entry:
        """A known skill by its id, or else the skill in a folder, validated."""
        if entry := self._known(id_or_folder, scope):
            return entry
        folder = Path(os.path.abspath(cwd / os.path.expanduser(id_or_folder)))
        folder = folder.parent if folder.name == MANIFEST else folder
        if not id_or_folder or not os.path.exists(folder):
            known = ", ".join(entry.id for entry in self.entries())
            raise NotFound(f"No skill or folder is named {id_or_folder!r}. The skills are {known}.")
        skill = Skill.read(folder)
        if not skill.built_in and skill.id in built_in_ids():
            raise Conflict(f"{skill.id} is built in. Give yours another name in {MANIFEST}.")
        return self._entry(skill.id, skill, scope)

    def apply(self, entry: Entry, scope: Scope, agents: Sequence[str] = ()) -> SkillOutcome:
        """Install or renew the copies for `agents`, by default for those on this machine."""
        skill = entry.skill
        if skill is None:
            raise NotFound(f"The source of {entry.id} is gone. Name its new folder instead.")
        places = self._places_for(scope, agents)
        renewable = [] if agents else entry.installed(scope)
        copies = [copy for copy in entry.copies if copy.place in places or copy in renewable]
        due = [copy for copy in copies if copy.state in (CopyState.MISSING, CopyState.STALE)]
        _change(due, lambda copy: write_copy(skill, copy), "Installed", copies)
        return SkillOutcome(self._entry(entry.id, skill, scope), scope, tuple(c.path for c in due))

    def delete(self, skill_id: str, scope: Scope | None = None) -> SkillOutcome:
        """Remove our copies from `scope`, by default from the one scope that has any."""
        entry = self._entry(skill_id, self._source(skill_id)) if _is_id(skill_id) else None
        copies = [c for c in (entry.copies if entry else ()) if scope in (None, c.place.scope)]
        there = [copy for copy in copies if copy.is_untouched or copy.is_protected]
        scopes = {copy.place.scope for copy in there if copy.state is not CopyState.FOREIGN}
        if entry is None or not there:
            where = f" in the {scope} scope" if scope else ""
            raise NotFound(f"{skill_id!r} is not installed{where}. See `vibelink skill list`.")
        if len(scopes) > 1:
            raise Ambiguous(f"{skill_id} is installed in both scopes. Choose one with --scope.")
        scope = scopes.pop() if scopes else there[0].place.scope
        there = [copy for copy in there if copy.place.scope is scope]
        due = [copy for copy in there if copy.is_untouched]
        _change(due, delete_copy, "Deleted", there)
        return SkillOutcome(self._entry(skill_id, entry.skill), scope, tuple(c.path for c in due))

    def problems(self) -> list[Problem]:
        return [problem for entry in self.entries() for problem in self._problems(entry)]

    def _problems(self, entry: Entry) -> Iterator[Problem]:
        for copy in entry.copies:
            if not entry.installed(copy.place.scope):
                continue
            apply = f"`vibelink skill apply {entry.id} --scope {copy.place.scope}`"
            agents = ", ".join(agent for agent in copy.place.agents if agent in self._present)
            if copy.state is CopyState.STALE:
                yield Problem(entry.id, copy, f"{copy.path} is stale", f"Run {apply}.")
            elif copy.state is CopyState.MISSING and agents:
                yield Problem(entry.id, copy, f"not installed for {agents}", f"Run {apply}.")
            elif copy.is_protected:
                message = f"{copy.path} {_WHY_PROTECTED[copy.state]}, and gets no updates"
                yield Problem(entry.id, copy, message, f"Keep it, or move it and run {apply}.")

    def _known(self, skill_id: str, scope: Scope | None) -> Entry | None:
        if not _is_id(skill_id):
            return None
        for source in self._recorded_sources(skill_id, scope)[:1]:
            if (source / MANIFEST).exists():
                Skill.read(source)  # raises if an edit has made it invalid
        entry = self._entry(skill_id, self._source(skill_id, scope), scope)
        return entry if entry.skill or entry.scopes else None

    def _source(self, skill_id: str, scope: Scope | None = None) -> Skill | None:
        """The built-in skill, else the folder that the copies came from, else one of the copies."""
        paths = self._paths(skill_id, scope)
        untouched = (path for path in paths if state_of(path, None) is CopyState.CURRENT)
        for folder in (BUILT_IN / skill_id, *self._recorded_sources(skill_id, scope), *untouched):
            with contextlib.suppress(InvalidSkill):
                if (skill := Skill.read(folder)).id == skill_id:
                    return skill
        return None

    def _paths(self, skill_id: str, first: Scope | None) -> list[Path]:
        places = sorted(self._places, key=lambda place: place.scope is not first)
        return [place.folder / skill_id for place in places]

    def _recorded_sources(self, skill_id: str, first: Scope | None) -> list[Path]:
        receipts = map(read_receipt, self._paths(skill_id, first))
        return [receipt.source for receipt in receipts if receipt and receipt.source]

    def _entry(self, skill_id: str, skill: Skill | None, scope: Scope | None = None) -> Entry:
        """Copies in `scope` are compared with `skill`, and the others with their own source."""
        paths = {place: place.folder / skill_id for place in self._places}
        originals = {os.path.realpath(path) for path in paths.values() if read_receipt(path)}
        if skill:
            originals.add(os.path.realpath(skill.folder))
        # A project may have a skill of its own under the name of a global one.
        sources = {each: skill if each is scope else self._source(skill_id, each) for each in Scope}
        copies = []
        for place, path in paths.items():
            state = state_of(path, sources[place.scope])
            if state is CopyState.FOREIGN and os.path.realpath(path) in originals:
                state = CopyState.LINKED
            copies.append(SkillCopy(place, path, state))
        return Entry(skill_id, skill, tuple(copies))

    def _places_for(self, scope: Scope, agents: Sequence[str]) -> list[Place]:
        places = [place for place in self._places if place.scope is scope]
        if not places:
            raise InvalidArguments("This folder's skills are the global ones. Use --scope global.")
        capable = [agent for place in places for agent in place.agents]
        if unable := [agent for agent in agents if agent not in capable]:
            raise NotFound(f"{unable[0]!r} has no {scope} skills. These do: {', '.join(capable)}.")
        wanted = set(agents) or self._present
        if chosen := [place for place in places if wanted.intersection(place.agents)]:
            return chosen
        if scope is Scope.WORKSPACE:
            return places
        return [place for place in places if place.folder.parent.name == SHARED_FOLDER]


def _is_id(name: str) -> bool:
    return SKILL_ID.fullmatch(name) is not None


def _change(
    due: Sequence[SkillCopy],
    action: Callable[[SkillCopy], None],
    verb: str,
    considered: Sequence[SkillCopy],
) -> None:
    """Act on each copy that is due. Then fail if any other had to be left alone."""
    done, left = [], []
    for copy in due:
        try:
            action(copy)
            done.append(f"{verb} {copy.path}.")
        except OSError as error:
            left.append(f"{copy.path} could not be changed: {error.strerror}.")
    left += [
        f"{copy.path} {_WHY_PROTECTED[copy.state]}, so it was left alone. "
        "Move or delete it yourself if it should go."
        for copy in considered
        if copy.is_protected
    ]
    if left:
        raise Conflict("\n".join([*left, *done]))
