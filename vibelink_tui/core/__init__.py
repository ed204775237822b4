"""Workspaces, layout, settings and pane state. No I/O; time is passed in."""
