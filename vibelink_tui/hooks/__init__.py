"""Puts VibeLink's hooks into an agent's own configuration, and takes them out again."""

from vibelink_tui.hooks.installer import Installer
from vibelink_tui.hooks.last_heard import HookHistory
from vibelink_tui.hooks.plan import Change, Plan
from vibelink_tui.hooks.status import HookState, HookStatus, hook_status

__all__ = [
    "Change",
    "HookHistory",
    "HookState",
    "HookStatus",
    "Installer",
    "Plan",
    "hook_status",
]
