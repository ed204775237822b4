"""Runs the user's editor on the client's own terminal, for a reply written in Review."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path


def edit(text: bytes) -> bytes:
    """The body of an EDITED frame."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        with tempfile.TemporaryDirectory(prefix="vibelink-") as folder:
            path = Path(folder, "reply.md")
            path.write_bytes(text)
            status = subprocess.call([*shlex.split(editor), path])
            if status == 0:
                return b"+" + path.read_bytes()
            problem = f"{editor} exited with status {status}, so the text is unchanged."
    except (OSError, ValueError) as error:
        problem = f"Cannot run the editor `{editor}`: {error}. Set $EDITOR."
    return b"-" + os.fsencode(problem)
