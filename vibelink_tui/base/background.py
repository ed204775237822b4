"""Work that nobody awaits. Its failures go to the loop's exception handler, and harm no other."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")

_running: set[asyncio.Task[Any]] = set()  # the loop itself holds a task only weakly


def spawn(work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """Run `work` in the background. If it raises, that is logged and shown."""
    task = asyncio.create_task(work, name=getattr(work, "__qualname__", None))
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def report_failure(doing: str, error: BaseException) -> None:
    """Have `error` logged and shown. `doing` completes "Internal error while"."""
    context = {"message": f"Failed while {doing}", "doing": doing, "exception": error}
    asyncio.get_running_loop().call_exception_handler(context)


def _finished(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        report_failure(f"running {task.get_name()}", error)
