"""What an agent is told when its work cannot land."""

from collections.abc import Sequence

from vibelink_tui.base.text import one_line
from vibelink_tui.tasks.task import CheckRun

QUOTED_LINES = 40
QUOTED_CHARACTERS = 4_000
NAMED_FILES = 30


def end_of(output: str) -> str:
    return "\n".join(output[-QUOTED_CHARACTERS:].split("\n")[-QUOTED_LINES:])


def for_failed_check(check: CheckRun, rebased_on: str | None = None) -> str:
    advice = "Please find the cause and fix it."
    if rebased_on:
        advice = (
            f"It ran on your work as rebased on {rebased_on}, and that rebase was undone. "
            f"Please commit, rebase on {rebased_on}, find the cause and fix it."
        )
    said = f"The check `{one_line(check.command)}` {check.summary}. {advice}"
    return _with_output(said, check.output)


def for_conflict(base: str, files: Sequence[str]) -> str:
    named = "\n".join(f"- {one_line(name)}" for name in files[:NAMED_FILES])
    return (
        f"Your work conflicts with {base} in:\n{named}\n"
        f"Please commit it, rebase on {base}, and resolve the conflicts so that both changes "
        f"still work. Finish the rebase, and do not move {base}."
    )


def for_refused_commit(output: str) -> str:
    return _with_output("Git refused to commit your work. Please fix what it reports.", output)


def _with_output(said: str, output: str) -> str:
    return f"{said} The end of its output:\n\n{end_of(output)}" if output else said
