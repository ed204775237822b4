"""The demo's little project, and what each scripted agent does to it."""

import json
import sys
from dataclasses import dataclass

from vibelink_tui.commands.demo import agent

BREW = '''\
"""How hot, and for how long."""

TEAS = {
    "green": (80, 120),
    "oolong": (90, 180),
    "black": (100, 240),
}


def brew(kind: str) -> str:
    degrees, seconds = TEAS["black"]
    return f"{kind}: {seconds // 60} min at {degrees} °C"
'''
FIXED_BREW = BREW.replace(
    '    degrees, seconds = TEAS["black"]\n',
    "    if kind not in TEAS:\n"
    '        raise ValueError("418: I am a teapot")\n'
    "    degrees, seconds = TEAS[kind]\n",
)
TEST = """\
from teapot.brew import brew


def test_green_tea_is_not_boiled():
    assert brew("green") == "green: 2 min at 80 °C"
"""
MENU = """\
| Tea | 한국어 | 日本語 | Water | Time |
|---|---|---|---|---|
| Green | 녹차 | 緑茶 | 80 °C | 2 min |
| Oolong | 우롱차 | 烏龍茶 | 90 °C | 3 min |
| Black | 홍차 | 紅茶 | 100 °C | 4 min |
"""
PROJECT = {
    "README.md": "# teapot\n\nTells you how to brew a cup of tea.\n",
    ".vibelink.toml": '[worktree]\ncheck = "sh check.sh"\n',
    "check.sh": "grep -q 'def brew' teapot/brew.py && echo 'The kettle works.'\n",
    "teapot/__init__.py": "",
    "teapot/brew.py": BREW,
    "dist/teapot-0.1.txt": "An old build.\n",
    "dist/teapot-0.2.txt": "Another old build.\n",
}
REFUSED = """\
As you wish: I left `dist/` alone.

> I am scripted. `e` marks this as done.
"""
NOTES = "NOTES.md"
NOTED = f"""\
Noted! Your reply reached me, and it is now in `{NOTES}`.

A real agent would act on it. I am scripted, so I only wrote it down: press `d` to see.

> When you are content, `Ctrl+B` `t` opens the board, and `L` lands the task.
"""


def _directive(words: str, text: str) -> str:
    return f"!{words} " + text.replace("\n", "\\n")


def step(text: str, seconds: float) -> str:
    return _directive(f"step {seconds}", text)


def _write(path: str, content: str) -> str:
    return _directive(f"write {path}", content)


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    branch: str
    title: str
    prompt: str
    steps: tuple[str, ...]  # directives of the stand-in agent
    answer: str

    @property
    def command(self) -> list[str]:
        return [*self.program, "--prompt", self.prompt]

    @property
    def program(self) -> list[str]:
        """Runs the stand-in agent in this role. It only takes a note of any other prompt."""
        note = (step(f"Write {NOTES}", 1.5), _directive(f"append {NOTES}", "{prompt}\n"))
        script = {
            self.prompt: "\n".join((*self.steps, _directive("say", self.answer))),
            agent.ANY_PROMPT: "\n".join((*note, _directive("say", NOTED))),
        }
        return [
            *(sys.executable, "-P", agent.__file__, "--styled", "--suggestion=Say something"),
            *("--agent-id", self.name, "--script", json.dumps(script)),
        ]


BUGBOT = Role(
    "bugbot",
    "fix-tea",
    "Fix the bitter tea",
    "Green tea comes out bitter. Find out why, and fix it.",
    (
        step("Read teapot/brew.py", 1.2),
        step("Edit teapot/brew.py", 1.2),
        _write("teapot/brew.py", FIXED_BREW),
        step("Write tests/test_brew.py", 1.2),
        _write("tests/test_brew.py", TEST),
        step("Taste one cup of green tea", 1.2),
    ),
    """\
Found it: every tea was brewed as **black tea**.

`brew()` ignored its argument, so green tea got four minutes of boiling water. It now looks up \
the tea that you asked for:

```python
def brew(kind: str) -> str:
    degrees, seconds = TEAS[kind]  # was "black"
```

- Added a test that green tea gets 2 minutes at 80 °C.
- Asking for coffee now raises a `ValueError`. This is a teapot.

> I am scripted. `d` shows what I changed, and `r` replies.
""",
)
TIDYBOT = Role(
    "tidybot",
    "tidy",
    "Clear old builds",
    "Clear out the old builds.",
    (
        step("List dist/", 2.0),
        _directive("if-denied", REFUSED),
        "!ask rm -r dist",
        step("Run rm -r dist", 0.8),
        "!run rm -rf dist",
        step("Write .gitignore", 0.8),
        _write(".gitignore", "dist/\n"),
    ),
    """\
Removed two old builds, and git now ignores `dist/`.

> I am scripted. `e` marks this as done.
""",
)
DOCBOT = Role(
    "docbot",
    "menu",
    "Write a menu",
    "Write a menu in English, Korean and Japanese.",
    (
        step("Read teapot/brew.py", 4.0),
        step("Translate three teas", 5.0),
        step("Steep good things take time", 6.0),
        step("Write MENU.md", 1.0),
        _write("MENU.md", f"# Menu\n\n{MENU}"),
    ),
    f"""\
The menu is ready, in `MENU.md`.

{MENU}
> I am scripted. `c` comments on a block of this answer.
""",
)
# It waits in the queue until the fix has landed.
TIPBOT = Role(
    "tipbot",
    "tip",
    "Add a brewing tip",
    "Say in the README how to brew green tea.",
    (
        step("Read teapot/brew.py", 1.5),
        step("Edit README.md", 1.0),
        _directive("append README.md", "\nGreen tea takes 2 minutes at 80 °C.\n"),
    ),
    """\
The README now says how to brew green tea.

> I am scripted. I waited in the queue, and started from the fix that you landed.
""",
)
ROLES = {role.name: role for role in (BUGBOT, TIDYBOT, DOCBOT)}
