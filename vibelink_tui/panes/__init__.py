"""Workspaces, their tabs and layouts, and the panes in which programs run."""
