"""What each turn did in the browser, kept for its item in Review."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.browser.activity import Action
from vibelink_tui.browser.console import ConsoleLog
from vibelink_tui.browser.network import without_secrets
from vibelink_tui.browser.policy import Policy
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import private_directory

FORMAT = FileFormat(1)
KEPT_TURNS = 200
MAX_STEPS = 200
MAX_ERRORS = 20
MAX_SCREENSHOTS = 10
_RECORD = "record.json"


@dataclass(frozen=True)
class BrowserStep:
    """Like an `Action`, it holds no typed text and no URL beyond the site."""

    action: str
    site: str
    element: str
    outcome: str


@dataclass
class BrowserTurn:
    """Where there are too many of a kind, it holds the last."""

    steps: list[BrowserStep] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Those in the consoles of the pages that the turn ended on."""
    screenshots: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, document: Document) -> "BrowserTurn":
        steps = [BrowserStep(**step) for step in document["steps"]]
        return cls(steps, list(document["errors"]), list(document["screenshots"]))

    def lines(self) -> list[tuple[str, bool]]:
        """Each with whether it tells of a problem."""
        lines = [(f"Console error: {error}", True) for error in self.errors]
        site = ""
        for step in self.steps:
            failed = step.outcome != "ok"
            where = f"on {step.site}" if step.site not in (site, "") else ""
            words = (step.action, step.element, where, f"({step.outcome})" * failed)
            lines.append((" ".join(filter(None, words)), failed))
            site = step.site or site
        return lines + [(f"Screenshot: {path}", False) for path in self.screenshots]


@dataclass
class _Recording:
    turn: BrowserTurn = field(default_factory=BrowserTurn)
    consoles: list[ConsoleLog] = field(default_factory=list)
    pictures_taken: int = 0


class BrowserTurns:
    def __init__(self, folder: Path, policy: Callable[[], Policy]) -> None:
        self._folder = folder
        self._policy = policy
        self._open: dict[str, _Recording] = {}

    def note(self, action: Action, console: ConsoleLog | None) -> None:
        """`console` is that of the tab which the action used."""
        if (turn_id := action.caller.turn_id) is None:
            return
        recording = self._recording(turn_id)
        steps = recording.turn.steps
        steps.append(BrowserStep(action.verb, action.site, action.element, action.outcome))
        del steps[:-MAX_STEPS]
        if console and console not in recording.consoles:
            recording.consoles.append(console)

    async def keep_screenshot(self, turn_id: str, picture: Path) -> None:
        """A copy, since the agent may overwrite its own file."""
        recording = self._recording(turn_id)
        recording.pictures_taken += 1
        copy = self._folder / turn_id / f"{recording.pictures_taken:03}.png"
        kept = recording.turn.screenshots
        with suppress(OSError):
            await asyncio.to_thread(_copy, picture, copy)
            kept.append(str(copy))
            if len(kept) > MAX_SCREENSHOTS:
                Path(kept.pop(0)).unlink()

    async def end(self, turn_id: str) -> None:
        if recording := self._open.get(turn_id):
            turn = _with_errors(recording, self._policy())
            try:
                await asyncio.to_thread(self._store, turn_id, turn)
            finally:
                self._open.pop(turn_id, None)

    async def of(self, turn_id: str | None) -> BrowserTurn | None:
        if turn_id is None:
            return None
        # An item is filed a moment before its turn is told to have ended.
        if recording := self._open.get(turn_id):
            return _with_errors(recording, self._policy())
        path = self._folder / turn_id / _RECORD
        try:
            return await asyncio.to_thread(FORMAT.read, path, BrowserTurn.parse)
        except (Damaged, OSError) as error:
            raise VibeLinkError(f"Could not read {path}: {error}") from error

    def _recording(self, turn_id: str) -> _Recording:
        # A command that outlives its turn leaves a recording that nothing ends.
        if turn_id not in self._open and len(self._open) >= KEPT_TURNS:
            del self._open[next(iter(self._open))]
        return self._open.setdefault(turn_id, _Recording())

    def _store(self, turn_id: str, turn: BrowserTurn) -> None:
        private_directory(self._folder / turn_id)
        FORMAT.write(self._folder / turn_id / _RECORD, asdict(turn))
        with suppress(FileNotFoundError):  # Another turn's end is pruning too.
            by_age = sorted(self._folder.iterdir(), key=lambda folder: folder.stat().st_mtime)
            for old in by_age[:-KEPT_TURNS]:
                shutil.rmtree(old, ignore_errors=True)


def _copy(picture: Path, copy: Path) -> None:
    private_directory(copy.parent)
    shutil.copyfile(picture, copy)


def _with_errors(recording: _Recording, policy: Policy) -> BrowserTurn:
    errors = [
        without_secrets(message.headline, sent=True)
        for console in recording.consoles
        for message in console.messages
        if message.level == "error" and message.load == console.load and message.is_open_to(policy)
        if not (message.file or "").endswith("/favicon.ico")
    ]
    turn = recording.turn
    return BrowserTurn(
        list(turn.steps), [*dict.fromkeys(errors)][-MAX_ERRORS:], list(turn.screenshots)
    )
