"""`skill`: validate SKILL.md packages and put them where agents look. No server is needed."""

from pathlib import Path
from typing import Annotated, Any

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.base.findings import Finding
from vibelink_tui.base.text import one_line
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.skills import (
    CopyState,
    Entry,
    Library,
    Scope,
    SkillCopy,
    SkillOutcome,
    project_root,
)
from vibelink_tui.wire.errors import VibeLinkError

LISTED_DESCRIPTION = 48  # characters: the table fits 80 columns

_Skill = Annotated[str, Positional("A skill's id, or a folder with a SKILL.md")]
_Workspace = Annotated[
    str | None, Flag("A workspace's id or name (default: the one that you are in)")
]


def _render_list(skills: list[dict[str, Any]]) -> str:
    rows = [
        [skill["id"], skill["status"], one_line(skill["description"], LISTED_DESCRIPTION)]
        for skill in skills
    ]
    return table(["id", "installed", "description"], rows)


def _render_skill(skill: dict[str, Any]) -> str:
    rows = [[c["scope"], c["state"], " ".join(c["agents"]), c["path"]] for c in skill["copies"]]
    copies = table(["scope", "copy", "read by", "folder"], rows, "It is not installed.")
    return f"{skill['content'] or ''}\n{copies}".lstrip()


def _render_applied(result: dict[str, Any]) -> str:
    lines = [f"Installed {path}" for path in result["changed"]] or ["It is up to date."]
    return "\n".join(lines)


def _render_deleted(result: dict[str, Any]) -> str:
    return "\n".join(f"Deleted {path}" for path in result["changed"])


def _render_problems(result: dict[str, Any]) -> str:
    lines = [f"{each['id']}: {each['message']}. {each['fix']}" for each in result["problems"]]
    return "\n".join(lines) or f"No problems. Skills installed: {result['installedCount']}."


@command("skill list", local=True, render=_render_list)
def list_skills(call: Call, workspace: _Workspace = None) -> Json:
    """List the built-in skills, and those that VibeLink has installed."""
    return [_entry_json(entry) for entry in _library(call, workspace).entries()]


@command(
    "skill show",
    local=True,
    examples=["skill show vibelink-terminal", "skill show ./my-skill"],
    render=_render_skill,
)
def show(call: Call, id: _Skill, workspace: _Workspace = None) -> Json:
    """Validate a skill, and print it and where its copies are."""
    entry = _library(call, workspace).find(id, call.cwd)
    return {**_entry_json(entry), "content": entry.skill.text if entry.skill else None}


@command(
    "skill apply",
    local=True,
    examples=["skill apply vibelink-terminal", "skill apply ./my-skill --scope workspace"],
    render=_render_applied,
)
def apply(
    call: Call,
    id: _Skill,
    agent: Annotated[list[str], Flag("For this agent only; may be repeated (default: all found)")],
    scope: Annotated[Scope, Flag("For all your projects, or for this one")] = Scope.GLOBAL,
    workspace: _Workspace = None,
) -> Json:
    """Install a skill, or bring its copies up to date.

    A copy that was edited, or that VibeLink did not put there, is left alone.
    """
    library = _library(call, workspace)
    return _outcome_json(library.apply(library.find(id, call.cwd, scope), scope, agent))


@command(
    "skill delete", local=True, examples=["skill delete vibelink-browser"], render=_render_deleted
)
def delete(
    call: Call,
    id: Annotated[str, Positional("The skill's id")],
    scope: Annotated[Scope | None, Flag("Needed if it is installed in both")] = None,
    workspace: _Workspace = None,
    confirm: Annotated[bool, Flag("Accepted, and not needed")] = False,
) -> Json:
    """Remove the copies of a skill that VibeLink made and nobody has edited."""
    return {**_outcome_json(_library(call, workspace).delete(id, scope)), "deleted": True}


@command("skill doctor", local=True, render=_render_problems)
def doctor(call: Call, workspace: _Workspace = None) -> Json:
    """Find copies that are stale, edited or missing."""
    library = _library(call, workspace)
    problems = [
        {
            "id": problem.id,
            **_copy_json(problem.copy),
            "message": problem.message,
            "fix": problem.fix,
        }
        for problem in library.problems()
    ]
    installed = sum(bool(entry.scopes) for entry in library.entries())
    return {"ok": not problems, "installedCount": installed, "problems": problems}


def skill_findings(call: Call) -> list[Finding]:
    """For `doctor`, in the caller's project. It reads files, so use a thread."""
    adapters = Adapters.load(Path(call.paths.config_dir))
    try:
        library = Library(adapters, call.env, project_root(call.cwd))
        problems, installed = library.problems(), [e.id for e in library.entries() if e.scopes]
    except VibeLinkError as error:
        return [Finding("skills", False, "They cannot be checked", str(error))]
    findings = [Finding("skills", False, f"{p.id}: {p.message}", p.fix) for p in problems]
    return findings or [Finding("skills", True, f"Installed: {', '.join(installed) or 'none'}")]


def _library(call: Call, workspace: str | None) -> Library:
    adapters = Adapters.load(Path(call.paths.config_dir))
    return Library(adapters, call.env, _project(call, workspace))


def _project(call: Call, workspace: str | None) -> Path:
    """The named workspace, the pane's, the project that the caller is in, or the current one."""
    if selector := workspace or call.env.get("VIBELINK_SESSION_ID"):
        try:
            return Path(call.ask_server("workspace", "show", "--workspace", selector)["folder"])
        except VibeLinkError:
            if workspace:
                raise
    if ((root := project_root(call.cwd)) / ".git").exists():
        return root
    try:
        workspaces = [each for each in call.ask_server("workspace", "list") if each["folderExists"]]
    except VibeLinkError:
        return root
    around = [Path(each["folder"]) for each in workspaces if root.is_relative_to(each["folder"])]
    current = (Path(each["folder"]) for each in workspaces if each["current"])
    return max(around) if around else next(current, root)


def _entry_json(entry: Entry) -> dict[str, object]:
    skill = entry.skill
    return {
        "id": entry.id,
        "description": skill.description if skill else "",
        "builtIn": bool(skill and skill.built_in),
        "path": str(skill.folder) if skill else None,
        "scopes": [scope.value for scope in entry.scopes],
        "status": entry.summary,
        "copies": [_copy_json(c) for c in entry.copies if c.state is not CopyState.MISSING],
    }


def _copy_json(copy: SkillCopy) -> dict[str, object]:
    return {
        "scope": copy.place.scope.value,
        "agents": list(copy.place.agents),
        "path": str(copy.path),
        "state": copy.state.value,
    }


def _outcome_json(outcome: SkillOutcome) -> dict[str, object]:
    return {
        **_entry_json(outcome.entry),
        "scope": outcome.scope.value,
        "changed": [str(path) for path in outcome.changed],
        "note": None,  # scripts may still read it
    }
