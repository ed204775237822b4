"""Starting agents in one step, with a first prompt and a worktree if wanted."""
