"""First prompts that were refused, kept from their closed dialog for the next one."""

from collections.abc import Callable

from vibelink_tui.base.notices import Level
from vibelink_tui.base.text import one_line


class RefusedPrompts:
    """Esc often follows Enter too soon for the refusal to be read, or even to have come."""

    def __init__(self, tell: Callable[[str, Level], None]) -> None:
        self._tell = tell
        self._prompts: list[str] = []

    def keep(self, prompt: str, problem: str) -> None:
        if prompt:
            self._prompts.append(prompt)
            problem = f"Not started, and the prompt is kept. {problem}"
        self._tell(one_line(problem), "warning")

    def take(self) -> str:
        prompts, self._prompts = self._prompts, []
        return "\n".join(prompts)
