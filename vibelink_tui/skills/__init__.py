"""Skills: folders of instructions, validated and copied to where each agent looks for them."""

from vibelink_tui.skills.copies import Copy, CopyState
from vibelink_tui.skills.library import Entry, Library, Outcome, Problem
from vibelink_tui.skills.places import Scope, project_root
from vibelink_tui.skills.skill import Skill

__all__ = [
    "Copy",
    "CopyState",
    "Entry",
    "Library",
    "Outcome",
    "Problem",
    "Scope",
    "Skill",
    "project_root",
]
