"""Snapshots, diffs and worktrees. Everything here blocks, so the runtime calls it in a thread."""
