"""Regenerate screenshots/ from the running app: `python -m scripts.screenshots`.

The scene is the demo's. The terminal that it is attached to is a pane of a second VibeLink, so
every key is sent, and every screen read, through the real command line.
"""

import os
from dataclasses import replace
from pathlib import Path

from scripts.picture import save_picture
from vibelink_tui.commands.demo import story
from vibelink_tui.commands.demo.sandbox import CLI, CONFIG, Sandbox, sandbox
from vibelink_tui.commands.demo.story import Role, step

FOLDER = Path(__file__).parents[1] / "screenshots"
COLS, ROWS = 116, 27
WAIT_SECONDS = "60"
INPUT_BOX = "Say something"
TITLE = "VibeLink, with scripted agents"
PANE_SIZE = ("--cols", str(COLS), "--rows", str(ROWS - 2))

# The demo's docbot finishes. This one is still at work whenever its picture is taken.
BUSY_DOCBOT = replace(
    story.DOCBOT, steps=(step("Read teapot/brew.py", 0), step("Steep good things take time", 3600))
)
# These fill the inbox from a second workspace, and have left by the time of the pictures.
EXTRAS = (
    Role("lintbot", "", "", "Sort the imports.", (step("Sort", 2),), "Sorted the imports."),
    Role("perfbot", "", "", "Why is it slow?", (step("Time", 3),), "The kettle is boiled twice."),
    Role("testbot", "", "", "Test the checkout.", (step("Run", 4),), "All 14 tests pass now."),
)


class Camera:
    def __init__(self, outer: Sandbox, scene: Sandbox) -> None:
        self._outer = outer
        variables = [f"{name}={value}" for name, value in scene.env.items()]
        size = ("--cols", str(COLS), "--rows", str(ROWS))
        self._pane = outer.open(["env", "-i", *variables, *CLI], scene.project, *size)

    def press(self, *keys: str, until: str) -> None:
        for key in keys:
            self._terminal("send", "--key", key)
        self._terminal("wait", "--text", until, "--timeout", WAIT_SECONDS)

    def type(self, text: str) -> None:
        self._terminal("send", "--text", text)
        self.press(until=text)

    def shoot(self, name: str, *, light: bool = False) -> None:
        """Draw the screen, once two readings of it agree."""
        earlier, screen = None, ""
        while screen != earlier:
            earlier, screen = screen, self._terminal("read", "--ansi")["text"]
        save_picture(screen, FOLDER / f"{name}.png", light=light, title=TITLE)
        print(FOLDER / f"{name}.png")

    def _terminal(self, *words: str) -> dict[str, str]:
        return dict(self._outer.vibelink("terminal", *words, "--pane", self._pane))


def set_the_scene(scene: Sandbox, theme: str) -> None:
    def wait(pane: str, *condition: str) -> None:
        scene.vibelink("terminal", "wait", "--pane", pane, *condition, "--timeout", WAIT_SECONDS)

    scene.start(f'theme = "{theme}"\n{CONFIG}toast = false\n')
    shop = scene.root / "shop"
    shop.mkdir()
    scene.vibelink("workspace", "create", "--name", shop.name, "--folder", str(shop))
    for extra in [scene.open(role.command, shop, workspace=shop.name) for role in EXTRAS]:
        wait(extra, "--text", INPUT_BOX)
        wait(extra, "--state", "idle")
    worktree = scene.make_task(story.BUGBOT)
    bugbot = scene.open(story.BUGBOT.command, worktree, *PANE_SIZE)
    tidybot, _ = (
        scene.open(role.command, scene.make_task(role), *PANE_SIZE)
        for role in (story.TIDYBOT, BUSY_DOCBOT)
    )
    scene.queue_tip()
    shell = scene.open(["bash"], worktree, "--pane", bugbot, action="split")
    scene.vibelink("workspace", "delete", "--workspace", shop.name)
    wait(tidybot, "--state", "waiting")
    wait(bugbot, "--text", INPUT_BOX)
    scene.vibelink("terminal", "send", "--pane", shell, "--text", "git diff -U0", "--enter")
    scene.vibelink("terminal", "focus", "--pane", shell)


def take_pictures(theme: str) -> None:
    env = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    env.pop("NO_COLOR", None)
    light, suffix = (True, "-light") if theme == "light" else (False, "")
    with sandbox(env) as scene, sandbox(env) as outer:
        outer.start()
        set_the_scene(scene, theme)
        camera = Camera(outer, scene)
        camera.press(until="Review 4")
        camera.shoot(f"panes{suffix}", light=light)
        if not light:
            camera.press("ctrl+b", "t", until="check ✓")
            camera.press("j", until="black tea")
            camera.shoot("board")
        camera.press("ctrl+b", "r", until="May I run this?")
        if not light:
            camera.shoot("dialog")
        camera.press("j", until="black tea")
        camera.press("r", until="Reply to")
        camera.type("Lovely. Now add jasmine, please")
        camera.shoot(f"review{suffix}", light=light)
        if not light:
            camera.press("ctrl+u", "escape", until="j/k move")
            camera.press("d", until="test_green_tea")
            camera.press(*"jjjjjj", "c", until="Comment")
            camera.type("Could it suggest a tea instead?")
            camera.press("enter", until="1 comment")
            camera.shoot("diff")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for theme in ("dark", "light"):
        take_pictures(theme)


if __name__ == "__main__":
    main()
