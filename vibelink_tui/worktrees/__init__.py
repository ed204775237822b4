"""Linked worktrees, their set-up, and the branch that each folder is on."""
