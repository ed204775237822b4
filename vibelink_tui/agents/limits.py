"""Which accounts have used up their plans, and until when. It outlives the server."""

import asyncio
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat
from vibelink_tui.panes.agent_status import UsageLimit
from vibelink_tui.wire.errors import NewerFormat

FILE_NAME = "limits.json"
FORMAT = FileFormat(1)
MARGIN_SECONDS = 3.0  # the provider's clock is not ours
UNKNOWN_RESET_SECONDS = 30 * 60
LONGEST_SLEEP_SECONDS = 30.0  # the loop's clock stands still while a laptop sleeps


@dataclass(frozen=True, slots=True)
class Account:
    """An agent, and the variables that choose its folder and so its login."""

    agent: str
    variables: str = ""

    @classmethod
    def of(cls, agent: str, home_variables: Mapping[str, str]) -> "Account":
        return cls(agent, " ".join(f"{k}={v}" for k, v in sorted(home_variables.items())))


@dataclass(frozen=True, slots=True)
class LimitsChanged:
    """An account has reached its limit, or is free again."""


@dataclass(frozen=True, slots=True)
class _Reached:
    at: float
    until: float | None

    @property
    def lifts_at(self) -> float:
        if self.until is None:
            return self.at + UNKNOWN_RESET_SECONDS
        return max(self.until, self.at) + MARGIN_SECONDS


class UsageLimits:
    def __init__(self, data_dir: Path, events: EventBus) -> None:
        self._path: Path | None = data_dir / FILE_NAME  # None if it must not be written
        self._events = events
        self._reached: dict[Account, _Reached] = {}
        self._past_resets: dict[Account, float | None] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._writer = ThreadPoolExecutor(1, "limits")

    async def start(self) -> None:
        assert self._path
        try:
            self._reached = FORMAT.load(self._path, _parse) or {}
        except Damaged as error:
            self._events.publish(Notice(f"{FILE_NAME} was damaged; it is now {error.kept_as}."))
        except (NewerFormat, OSError) as error:
            self._path = None
            self._events.publish(Notice(str(error), "error"))
        self._lift_those_due()

    async def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._path = None
        await asyncio.to_thread(self._writer.shutdown)

    def of_account(self, account: Account) -> UsageLimit | None:
        reached = self._reached.get(account)
        return UsageLimit(reached.until) if reached else None

    def of_agent(self, agent: str) -> UsageLimit | None:
        """The limit on any account of this agent; of several, the one that lasts longest."""
        ours = [reached for account, reached in self._reached.items() if account.agent == agent]
        return UsageLimit(max(ours, key=lambda each: each.lifts_at).until) if ours else None

    def reach(self, account: Account, limit: UsageLimit) -> None:
        # A reset that has come and changed nothing is no reason to try again at once.
        until = None if limit.until == self._past_resets.get(account) else limit.until
        self._reached[account] = _Reached(time.time(), until)
        self._changed()

    def saw_answer(self, account: Account, asked_at: float) -> None:
        """An answer proves the limit over, unless its turn began before the limit was reached."""
        if (reached := self._reached.get(account)) and asked_at > reached.at:
            self.lift(account)

    def lift(self, account: Account) -> None:
        if self._reached.pop(account, None):
            self._changed()

    def _lift_those_due(self) -> None:
        now = time.time()
        for account, reached in list(self._reached.items()):
            if reached.lifts_at <= now:
                self._past_resets[account] = reached.until
                self.lift(account)
        self._set_timer()

    def _set_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._reached:
            soonest = min(reached.lifts_at for reached in self._reached.values()) - time.time()
            delay = min(max(0.0, soonest), LONGEST_SLEEP_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(delay, self._lift_those_due)

    def _changed(self) -> None:
        self._set_timer()
        self._events.publish(LimitsChanged())
        spawn(self._save())

    async def _save(self) -> None:
        if self._path is None:
            return
        limits = [asdict(account) | asdict(reached) for account, reached in self._reached.items()]
        write = self._writer.submit(FORMAT.write, self._path, {"limits": limits})
        try:
            await asyncio.wrap_future(write)
        except OSError as error:
            self._events.publish(Notice(f"Cannot write {FILE_NAME}: {error.strerror}.", "error"))


def _parse(document: Document) -> dict[Account, _Reached]:
    return {
        Account(str(each["agent"]), str(each["variables"])): _Reached(
            float(each["at"]), None if each["until"] is None else float(each["until"])
        )
        for each in document["limits"]
    }
