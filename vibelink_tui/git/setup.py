"""The name under which layouts saved by the first release run a worktree's set-up."""

import runpy

if __name__ == "__main__":
    runpy.run_module("vibelink_tui.worktrees.setup", run_name="__main__")
