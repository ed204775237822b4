"""The demo's little project, and what each scripted agent does to it."""

from dataclasses import dataclass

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
    "teapot/__init__.py": "",
    "teapot/brew.py": BREW,
    "dist/teapot-0.1.txt": "An old build.\n",
    "dist/teapot-0.2.txt": "Another old build.\n",
}


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that an agent is seen to do, and what it does to the files."""

    verb: str
    subject: str
    seconds: float
    content: str | None = None  # written to the file that `subject` names
    removes: str | None = None  # a folder; the agent asks first


@dataclass(frozen=True, slots=True)
class Role:
    name: str
    branch: str
    prompt: str
    steps: tuple[Step, ...]
    answer: str


BUGBOT = Role(
    "bugbot",
    "fix-tea",
    "Green tea comes out bitter. Find out why, and fix it.",
    (
        Step("Read", "teapot/brew.py", 1.2),
        Step("Edit", "teapot/brew.py", 1.2, FIXED_BREW),
        Step("Write", "tests/test_brew.py", 1.2, TEST),
        Step("Taste", "one cup of green tea", 1.2),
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
    "Clear out the old builds.",
    (
        Step("List", "dist/", 2.0),
        Step("Run", "rm -r dist", 0.8, removes="dist"),
        Step("Write", ".gitignore", 0.8, "dist/\n"),
    ),
    """\
Removed two old builds, and git now ignores `dist/`.

> I am scripted. `e` marks this as done.
""",
)
DOCBOT = Role(
    "docbot",
    "menu",
    "Write a menu in English, Korean and Japanese.",
    (
        Step("Read", "teapot/brew.py", 4.0),
        Step("Translate", "three teas", 5.0),
        Step("Steep", "good things take time", 6.0),
        Step("Write", "MENU.md", 1.0, f"# Menu\n\n{MENU}"),
    ),
    f"""\
The menu is ready, in `MENU.md`.

{MENU}
> I am scripted. `c` comments on a block of this answer.
""",
)
ROLES = {role.name: role for role in (BUGBOT, TIDYBOT, DOCBOT)}

REFUSED = """\
As you wish: I left `dist/` alone.

> I am scripted. `e` marks this as done.
"""
NOTES = "NOTES.md"
NOTED = f"""\
Noted! Your reply reached me, and it is now in `{NOTES}`.

A real agent would act on it. I am scripted, so I only wrote it down: press `d` to see.

> That is the whole loop. Press `e` to mark this as done, and `Ctrl+B` `d` to leave.
"""
