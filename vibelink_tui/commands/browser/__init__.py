"""`vibelink browser`: what agents do in the browser, and its set-up."""

from vibelink_tui.commands.browser import input, reading, setup, tabs

__all__ = ["input", "reading", "setup", "tabs"]
