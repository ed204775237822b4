"""The server's log: bounded, private, and free of prompts and answers."""

import logging
import os
import traceback
from logging.handlers import RotatingFileHandler
from typing import Any

MAX_LOG_BYTES = 512 * 1024


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        return open(self.baseFilename, "a", encoding="utf-8", opener=_open_privately)


class _WithoutMessages(logging.Formatter):
    """Gives an exception's type and place alone, since its message may quote an agent's text."""

    def formatException(self, exc_info: Any) -> str:
        kind, error, trace = exc_info
        cause = f": {error.strerror}" if isinstance(error, OSError) else ""
        return "".join(traceback.format_tb(trace)) + f"{kind.__name__}{cause}"


def start_logging(path: str) -> None:
    handler = _PrivateFile(path, maxBytes=MAX_LOG_BYTES, backupCount=1, delay=True)
    handler.setFormatter(_WithoutMessages("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # a full disk is reported where it matters, not here
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("vibelink_tui").setLevel(logging.INFO)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
