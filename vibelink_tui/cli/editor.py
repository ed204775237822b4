"""Runs the user's editor on the client's own terminal, for a reply written in Review."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def edit(text: bytes, hand_back: Callable[[bytes], bool]) -> bytes:
    """`hand_back` sends the body of an EDITED frame, and says whether the server was there.

    If it was not, the file stays, and the result is a line for the user that names it.
    """
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        descriptor, name = tempfile.mkstemp(prefix="vibelink-reply-", suffix=".md")
    except OSError as error:
        hand_back(_problem(f"Cannot make a file for the editor: {error}."))
        return b""
    os.close(descriptor)
    result = _run(editor, Path(name), text)
    if not hand_back(result) and result.startswith(b"+"):
        return os.fsencode(f"What you wrote could not reach Review. It is in {name}\n")
    with suppress(OSError):
        os.unlink(name)
    return b""


def _run(editor: str, path: Path, text: bytes) -> bytes:
    try:
        path.write_bytes(text)
        status = subprocess.call([*shlex.split(editor), path])
        saved = path.read_bytes()
    except (OSError, ValueError) as error:
        return _problem(f"Cannot run the editor `{editor}`: {error}. Set $EDITOR.")
    # What was saved counts whatever the status, since an editor also fails when ssh drops.
    if status and saved == text:
        return _problem(f"{editor} exited with status {status}, so the text is unchanged.")
    return b"+" + saved


def _problem(sentence: str) -> bytes:
    return b"-" + os.fsencode(sentence)
