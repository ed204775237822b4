"""Runs output on a device, a token at a time.

One pattern cuts the output up. Programs repeat their sequences endlessly, so each is parsed once
and looked up from then on. The compiled build comes here only for what `scanner.py` leaves.
"""

from typing import Final

from vibelink_tui.terminal.cache_budget import CacheBudget
from vibelink_tui.terminal.controls import step_for
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.steps import OutputStep
from vibelink_tui.terminal.tokenizer import MAX_SEQUENCE_LENGTH, split_at_controls

_STEP_BYTES: Final = 250

_budget: Final = CacheBudget(2_000_000)
_steps: Final[dict[str, OutputStep]] = {}


def interpret(device: Device, text: str) -> None:
    """Apply output that does not end inside a sequence."""
    tokens = iter(split_at_controls(text))
    device.draw_text(next(tokens))
    for control, run in zip(tokens, tokens, strict=True):
        (_steps.get(control) or known_step(control)).run(device)
        if run:
            device.draw_text(run)


def known_step(control: str) -> OutputStep:
    """As `step_for`, for a control that is likely to come again."""
    step = _steps.get(control)
    if step is None:
        step = step_for(control)
        if len(control) <= MAX_SEQUENCE_LENGTH:
            _budget.charge(_steps, _STEP_BYTES + 2 * len(control))
            _steps[control] = step
    return step
