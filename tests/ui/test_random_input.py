"""Random keys, clicks and resizes. The `home` fixture fails a test whose server logged an error."""

import os
import random

import pytest

ESCAPE = "\x1b[27u"
KEYS = [
    *"jk/ bqpinxag?\t\r",
    *("\x1b[A", "\x1b[B", "\x1b[5~", "\x1b[6~", "\x1b[Z", "\x7f", "한", ESCAPE),
]
OPENERS = {
    "browser": "\x02B",
    "connect": "\x02i",
    "help": "\x02?",
    "messages": "\x02m",
    "new-agent": "\x02a",
    "palette": "\x02:",
    "board": "\x02t",
    "new-task": "\x02tn",
    "review": "\x02r",
    "search-all": "\x02f",
    "skills": "\x02S",
    "workspaces": "\x02w",
}
STEPS = 60
SEED = os.environ.get("INPUT_SEED", "")  # set it to try other inputs


def step(terminal, chance, opener):
    cols, rows = terminal.terminal.cols, terminal.terminal.rows
    place = chance.randrange(cols), chance.randrange(rows)
    match chance.choice(["open", "open", "leave", "key", "key", "key", "click", "wheel", "resize"]):
        case "open":
            terminal.type(chance.choice([opener, opener, *OPENERS.values()]))
        case "leave":
            terminal.escape()
        case "key":
            terminal.type("".join(chance.choices(KEYS, k=chance.randint(1, 3))))
        case "click":
            terminal.click(*place)
        case "wheel":
            terminal.mouse(chance.choice([64, 65]), *place)
        case "resize":
            terminal.resize(chance.randint(2, 160), chance.randint(2, 50))


@pytest.mark.parametrize("screen", OPENERS)
def test_no_screen_fails_under_random_input(home, screen):
    # A click may reach the pane or the bars, so nothing but `cat` runs there, and it outlives tabs.
    home.env["SHELL"] = "/bin/cat"
    terminal = home.attach(80, 24)
    home.report(home.create("cat"), "complete", payload={"vibelinkFinalResponse": "Done."})
    chance = random.Random(screen + SEED)
    for _ in range(STEPS):
        step(terminal, chance, OPENERS[screen])
        terminal.type(chance.choice(["", "", OPENERS[screen]]))
        if chance.random() < 0.2:
            home.json("status")  # lets the server catch up, so that resizes fall between keys
    terminal.resize(80, 24)
    terminal.type(ESCAPE * 3 + "\x02,all-handled")
    ends = ("all-handled", "Detached.")  # a click or the palette may detach
    terminal.wait_until(lambda: any(end in terminal.text for end in ends), timeout=120)
    assert "Traceback" not in home.log
