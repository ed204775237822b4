"""Saving the workspaces, and bringing them back when the server starts."""
