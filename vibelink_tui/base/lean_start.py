"""Makes the server's start cheaper, in time and in memory."""

import gc
import importlib
import sys


def begin() -> None:
    """Call this before anything has imported asyncio."""
    gc.disable()  # nearly all that a start allocates is there to stay
    # asyncio loads TLS if it can, which takes megabytes. No socket of ours uses it.
    sys.modules["ssl"] = None  # type: ignore[assignment]
    importlib.import_module("asyncio")
    del sys.modules["ssl"]


def end() -> None:
    gc.collect()
    gc.freeze()  # else every full collection walks all the code, between a key and its echo
    gc.enable()
