"""`vibelink browser`: what agents do in the browser, and its set-up."""

from vibelink_tui.commands.browser import batch, input, logs, reading, record, setup, tabs

__all__ = ["batch", "input", "logs", "reading", "record", "setup", "tabs"]
