"""Skills: folders of instructions, validated and copied to where each agent looks for them."""

from vibelink_tui.skills.copies import CopyState, SkillCopy
from vibelink_tui.skills.library import Entry, Library, Problem, SkillOutcome
from vibelink_tui.skills.places import Scope, project_root
from vibelink_tui.skills.skill import Skill

__all__ = [
    "CopyState",
    "Entry",
    "Library",
    "Problem",
    "Scope",
    "Skill",
    "SkillCopy",
    "SkillOutcome",
    "project_root",
]
