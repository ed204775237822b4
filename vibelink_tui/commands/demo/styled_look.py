"""The stand-in agent as the demo draws it: with colours, a framed dialog and Markdown."""

import textwrap

from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text
from rich.theme import Theme

from vibelink_tui.base.text import printable

THEME = Theme({"markdown.code": "cyan"})  # Rich's own has a black background
DIALOG_WIDTH = 38


class StyledLook:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, theme=THEME)

    def prompt(self, text: str) -> str:
        quoted = textwrap.indent(printable(text), "> ")
        return "\r\x1b[K" + self._drawn(Text(f"{quoted}\n", "cyan"))

    def step(self, text: str) -> str:
        verb, _, subject = text.partition(" ")
        return self._drawn(Text.assemble(("● ", "green"), (verb, "bold"), f" {subject}"))

    def dialog(self, question: str) -> str:
        body = Text.assemble(
            (f"\n{question}\n\n", "bold"), ("❯ 1. Yes (y)\n", "cyan"), "  2. No (n)"
        )
        title = "May I run this?"
        return self._drawn(Panel(body, title=title, width=DIALOG_WIDTH, border_style="yellow"))

    def answer(self, text: str) -> str:
        # A quotation at the end is a tip for Review, and would mislead here.
        body = text.rpartition("\n> ")[0] or text
        return f"\n{self._drawn(Markdown(body, code_theme='ansi_dark'))}\n"

    def box(self, text: str) -> str:
        return f"\x1b[1;36m❯\x1b[0m {printable(text)[-self._console.width // 2 + 2 :]}"

    def _drawn(self, renderable: RenderableType) -> str:
        with self._console.capture() as capture:
            self._console.print(renderable)
        return capture.get()
