"""`vibelink browser batch`: several steps for the price of one call."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.invocation import Invocation
from vibelink_tui.commands.engine.parsing import parse, read_line, split_words
from vibelink_tui.commands.engine.table import Json, Positional, command
from vibelink_tui.wire.errors import InvalidArguments, VibeLinkError

MAX_STEPS = 200
_NOT_STEPS = ("batch", "chrome", "pause", "resume")


@dataclass(frozen=True)
class BatchStep:
    line: str
    invocation: Invocation


def _render(done: Any) -> str:
    return "\n".join(f"[{number}] {step['text']}" for number, step in enumerate(done, 1))


@command(
    "browser batch",
    examples=["browser batch < steps.txt"],
    render=_render,
    timeout=None,
)
async def batch(
    call: Call,
    dispatcher: Dispatcher,
    steps: Annotated[str, Positional("One command a line; else standard input", stdin=True)] = "-",
) -> Json:
    """Run several browser commands, and stop at the first that fails.

    Each line is a command without `vibelink browser`, quoted as in a shell. Nothing is expanded.
    """
    parsed = _read_steps(steps)
    done: list[dict[str, object]] = []
    for number, step in enumerate(parsed, 1):
        invocation = step.invocation
        own_call = replace(call, timeout=invocation.timeout)
        try:
            result = await invocation.run(dispatcher.services, own_call)
        except VibeLinkError as error:
            problem = f"Step {number} of {len(parsed)} failed: {step.line}\n{error}"
            earlier = f"\nThe steps before it were done:\n{_render(done)}" if done else ""
            raise VibeLinkError.from_code(error.code, problem + earlier) from error
        text = invocation.command.as_text(result)
        done.append({"command": step.line, "result": result, "text": text})
    return done


def _read_steps(text: str) -> list[BatchStep]:
    """All of them before any runs, so that a slip in the last does not leave a job half done."""
    numbered = enumerate((line.strip() for line in text.removeprefix("\ufeff").split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith("#")]
    if not 0 < len(lines) <= MAX_STEPS:
        raise InvalidArguments(f"A batch takes 1 to {MAX_STEPS} commands, one on each line.")
    steps = []
    for number, line in lines:
        try:
            steps.append(BatchStep(line, _read_step(line)))
        except InvalidArguments as error:
            raise InvalidArguments(f"Line {number}: {error} Nothing was run.") from None
    return steps


def _read_step(line: str) -> Invocation:
    words = split_words(line)
    for optional in ("vibelink", "browser"):
        if words[:1] == [optional]:
            del words[0]
    invocation = parse(read_line(["browser", *words]))
    group, _, action = invocation.command.name.partition(" ")
    if group != "browser" or action in _NOT_STEPS:
        raise InvalidArguments(f"`{invocation.command.name}` cannot be a step.")
    return invocation
