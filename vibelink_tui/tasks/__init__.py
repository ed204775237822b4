"""Tasks: a title, a branch in its own worktree, and the base branch that it will land on."""
