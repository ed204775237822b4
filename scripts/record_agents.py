"""Record each pinned agent through one turn against the mock model.

    python -m scripts.install_agents
    scripts/loopback_only.sh python -m scripts.record_agents [AGENT...]

The bytes and the screen that tmux makes of them go to tests/terminal/recordings/agents.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scripts.recording import COLS, RECORDINGS, ROWS, STAGE, save_recording
from tests.real_agents.agents import AGENTS
from tests.real_agents.harness import DEADLINE_SECONDS, Rig
from tests.real_agents.mock_model import Handler, Say
from tests.support import Home, OuterTerminal

PROMPT = "Why does the login test fail now and then?"
LAST_WORDS = "Nothing else needs to change."
SECTION = """\
## {n}. The refresh race

`Session.refresh` reads the token, **waits for the server**, and writes the token back. Two
requests that arrive together both see the old token, and the *second* write undoes the first.

```python
async def refresh(self) -> Token:
    async with self._lock:  # one refresh at a time
        if self.token.expires_in() > {n}0:
            return self.token
        return await self._renew("auth/session")
```

| Case | Before | After |
|---|--:|--:|
| One request | {n}2 ms | {n}2 ms |
| Eight at once | fails | {n}4 ms |

- 잠금은 세션마다 하나입니다. 同時に来た要求は待ちます。
- All {n}8 tests pass ✅

"""
ANSWER = "".join(SECTION.format(n=n) for n in range(1, 5)) + LAST_WORDS
SECONDS_PER_EVENT = 0.04  # about as fast as a real model writes
QUIET_SECONDS = 3


class PacedHandler(Handler):  # type: ignore[misc]
    def send_stream(self, events: Iterable[object], held_script: object) -> None:
        super().send_stream(_paced(events), held_script)


def _paced(events: Iterable[object]) -> Iterator[object]:
    for event in events:
        time.sleep(SECONDS_PER_EVENT)
        yield event


def _converse(rig: Any, terminal: Any) -> None:
    terminal.wait_until(lambda: re.search(rig.agent.ready, terminal.text), DEADLINE_SECONDS)
    time.sleep(QUIET_SECONDS)  # some draw their input box before they read from it
    rig.model.script(PROMPT, Say(ANSWER))
    for key in PROMPT:
        terminal.type(key)
        time.sleep(SECONDS_PER_EVENT)
    terminal.wait_for(PROMPT, DEADLINE_SECONDS)
    time.sleep(1)  # an Enter right after the text is taken for part of a paste
    terminal.type("\r")
    terminal.wait_for(LAST_WORDS, DEADLINE_SECONDS)
    time.sleep(QUIET_SECONDS)


def record(name: str) -> bytes:
    STAGE.mkdir()
    try:
        with Rig(home := Home(STAGE), name) as rig:
            rig.model.RequestHandlerClass = PacedHandler
            argv = [str(rig.agent.pin.bin_folder / rig.agent.pin.program), *rig.agent.args]
            terminal = OuterTerminal(argv, home.env, home.project, COLS, ROWS)
            _converse(rig, terminal)
            output = bytes(terminal.output)
        terminal.close()  # the rig has ended the agent
        return output
    finally:
        shutil.rmtree(STAGE)


def main() -> None:
    listing = Path(RECORDINGS, "agents", "versions.json")
    versions = json.loads(listing.read_text()) if listing.exists() else {}
    for name in sys.argv[1:] or [name for name in AGENTS if name != "opencode-oldest"]:
        save_recording("agents", name, record(name))
        versions[name] = AGENTS[name].pin.version
        listing.write_text(json.dumps(versions, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
