"""The pane's side of prompt delivery: when it is safe to write, and the writing itself."""

import asyncio
import sys
import time
from contextlib import suppress

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.adapters.input_rules import InputMode, InputRules
from vibelink_tui.adapters.rules import foot_of
from vibelink_tui.adapters.state import State
from vibelink_tui.agents import process_tree
from vibelink_tui.agents.service import Agents
from vibelink_tui.panes.agent_status import AgentStatus, Outcome
from vibelink_tui.panes.pane import Pane
from vibelink_tui.prompts.attempt import Attempt
from vibelink_tui.prompts.handover import DRAFT_NOTE, Step, note_step
from vibelink_tui.prompts.input_box import InputBox, read_input_box
from vibelink_tui.prompts.queue import Doubt, Hold, agent_hold, as_typed
from vibelink_tui.prompts.typed_text import TypedText
from vibelink_tui.terminal import InputParser, Key, Paste, encode_key_name, encode_paste
from vibelink_tui.terminal.events import PASTE_END, PASTE_START

# After a key or a change of state, the agent needs a moment to draw its box.
SETTLE_SECONDS = 0.3
# After Enter, the agent needs a moment to say that it is working, or to finish a /command.
SUBMIT_SECONDS = 3.0
# After a key such as Up, which may bring text into the box that only the screen shows.
RECALL_SECONDS = 1.5
# Agents take an Enter that follows other input too closely for a newline within a paste.
ENTER_GAP_SECONDS = 0.3
MAX_ENTER_GAP_SECONDS = 2.0
LAG_FACTOR = 4
READ_SECONDS = 10.0
DRAW_SECONDS = 2.5
REPORT_SECONDS = 2.0  # the longest that a hook's report takes
POLL_SECONDS = 0.02
RECHECK_SECONDS = 0.1
# Of a large input only the end is followed key by key. The rest just counts as text.
FOLLOWED_BYTES = 256
KEPT_BYTES = 4096
# The bytes that a terminal in line mode keeps of one line.
MAX_CANONICAL_LINE = 4095 if sys.platform == "linux" else 1023
PLACEHOLDER_ROWS = 10  # from the foot of the screen
INSERT_KEYS = frozenset("iIaA")  # in vim's normal mode these type nothing

MODE_HOLDS = {
    InputMode.SHELL: Hold.SHELL,
    InputMode.SEARCH: Hold.SEARCH,
    InputMode.VIM: Hold.VIM,
    InputMode.MENU: Hold.MENU,
}


class PromptWriter:
    """Follows one run of one pane."""

    def __init__(self, agents: Agents, adapters: Adapters, pane: Pane) -> None:
        self._agents = agents
        self._adapters = adapters
        self.pane = pane
        self.draft = TypedText(lambda: read_input_box(pane.terminal) if pane.status else InputBox())
        self._saw_turn_start = False
        self._reporting_shell: int | None = None
        self._unused_shell = pane.launch.is_shell
        self._news = asyncio.Event()
        self._watching_screen = False
        self._settled_at = 0.0
        self._submit_reported_by = 0.0
        self._last_prompt = ""
        self._last_paste = ""
        self._disturbed = False
        self._box_before_paste: InputBox | None = None  # until someone else types

    @property
    def reports_turn_starts(self) -> bool:
        return self._saw_turn_start or self._has_adapter

    @property
    def at_shell_prompt(self) -> bool:
        """Whether a shell has the terminal, other than one that itself passes for the agent."""
        shell = self._shell_in_foreground()
        return shell is not None and (self.pane.status is None or shell != self._reporting_shell)

    def hold(self, text: str) -> Hold | None:
        """What keeps `text` from going in now."""
        if (hold := self._agent_hold()) is not None:
            return hold
        if self.draft.may_have_filled and self.pane.unread_input():
            self._unsettle(RECALL_SECONDS)
        # An idle agent's turn stays open a little, in case its answer is still on the way.
        if self.pane.turn or time.monotonic() < self._quiet_at:
            return Hold.SETTLING
        if self.draft.may_have_filled and self._shows_placeholder():
            self.draft.clear()
        mode, has_draft = self._agents.input_mode(self.pane), self.draft.exists()
        # A long draft can push the box out of its usual shape.
        if mode and not (mode.when == "gone" and self.draft.text):
            return MODE_HOLDS[mode.name]
        return Hold.DRAFT if has_draft and not self._is_pasted(text) else None

    @property
    def is_suspended_mid_turn(self) -> bool:
        return self._agents.is_suspended_mid_turn(self.pane)

    def overrule(self, reason: str) -> None:
        """The user says that the box is empty, and that `reason` for a hold is mistaken."""
        self.draft.clear()
        if reason == Hold.LIMITED:
            self._agents.lift_limit(self.pane)
        elif reason in MODE_HOLDS.values():
            self._agents.accept_screen(self.pane)

    async def wait_out(self, hold: Hold) -> None:
        """Return when `hold` may have ended."""
        self._news.clear()
        self._watching_screen = hold in (Hold.DRAFT, Hold.BACKGROUND, *MODE_HOLDS.values())
        remaining = self._quiet_at - time.monotonic()
        timed = hold is Hold.SETTLING and (remaining > 0 or not self.pane.turn)
        with suppress(TimeoutError):
            async with asyncio.timeout(remaining if timed else None):
                await self._news.wait()
        if self._watching_screen:
            self._watching_screen = False
            await asyncio.sleep(RECHECK_SECONDS)  # A busy screen must not make us busy too.

    def wake(self) -> None:
        self._news.set()

    def would_cut(self, text: str) -> bool:
        paste = encode_paste(self._as_typed(text).encode(), self.pane.terminal.modes)
        return len(paste) > MAX_CANONICAL_LINE and self.pane.reads_by_line()

    def is_open(self, turn_id: str) -> bool:
        return self.pane.turn is not None and self.pane.turn.id == turn_id

    async def submit(self, attempt: Attempt, *, pasted: bool = False) -> Doubt | None:
        """Paste a prompt and press Enter, or say why Enter was withheld. Check `hold` first."""
        text, modes = attempt.prompt.text, self.pane.terminal.modes
        typed = self._as_typed(text)
        self._disturbed = False
        with self.pane.exclusive_input():
            before, pasted_at = None, time.monotonic()
            if not (pasted or self._is_pasted(text)):
                before = read_input_box(self.pane.terminal)
                self.draft.clear()
                self.draft.type(typed)
                self._last_paste = self._last_prompt = typed
                note_step(self.pane, attempt, Step.PASTING)
                self.pane.write(encode_paste(typed.encode(), modes), "delivery")
            if self.pane.pty and not self.pane.pty.unsent_bytes:
                note_step(self.pane, attempt, Step.PASTED)
            if not await self._was_read():
                return Doubt.UNREAD
            drawn = before is not None and self._has_adapter and await self._was_drawn(before)
            if await self._closed_paste_dialog():
                pasted_at = time.monotonic()
            # An agent that was slow to draw the paste is slow to leave its paste mode too.
            lag = time.monotonic() - pasted_at if drawn else 0
            await asyncio.sleep(min(ENTER_GAP_SECONDS + LAG_FACTOR * lag, MAX_ENTER_GAP_SECONDS))
            await self._reports_arrived()
            if self._disturbed or self._agent_hold() is not None or self._shows_other_mode():
                return Doubt.NO_ENTER
            self._box_before_paste = before
            attempt.entered_at = time.time()  # The agent may well run before our next line does.
            note_step(self.pane, attempt, Step.ENTERED)
            self.pane.write(b"\r", "delivery")
            self.draft.submitted()
            self._note_draft()
            self._submit_reported_by = time.monotonic() + SUBMIT_SECONDS
        return None

    def took_command(self) -> bool:
        """Whether a /command has left the box. Some agents tell of one in no other way."""
        before, box = self._box_before_paste, read_input_box(self.pane.terminal)
        if before is None or not self._has_adapter or self.pane.unread_input():
            return False
        is_empty = box.looks_like(before) or self._shows_placeholder()
        in_other_mode = self._agents.input_mode(self.pane) is not None
        return not box.ends_with(self._last_paste) and (is_empty or in_other_mode)

    def repeat_enter(self) -> None:
        """Press Enter again, if the agent is known to swallow it and the paste is still there."""
        before, box = self._box_before_paste, read_input_box(self.pane.terminal)
        if before is None or not self._input_rules.repeat_enter or self.pane.unread_input():
            return
        still_there = box.shows(self._last_paste) or box.ends_with(self._last_paste)
        at_rest = self._agent_hold() is None and not (self.pane.turn or self._shows_other_mode())
        if still_there and at_rest and not box.looks_like(before):
            self.pane.write(b"\r", "delivery")

    def on_input(self, data: bytes) -> bool:
        """Follow what the user or a script typed, and say whether it submitted something."""
        submitted = self._unused_shell = False
        self._box_before_paste = None
        if self.is_suspended_mid_turn:
            return False  # it goes to the shell
        at_dialog = self.pane.status is not None and self.pane.status.state is State.WAITING
        for event in _keys_in(data):
            text = _text_of(event)
            if at_dialog:
                self.draft.type_at_dialog(text)
            elif text in INSERT_KEYS and self._leaves_vim_normal_mode():
                pass
            elif text:
                self.draft.type(text)
            elif isinstance(event, Key):
                submitted |= self.draft.press(event.name)
            self._unsettle(RECALL_SECONDS if self.draft.may_have_filled else SETTLE_SECONDS)
        if submitted and self.pane.status is not None and not self.pane.status.busy:
            self._submit_reported_by = time.monotonic() + SUBMIT_SECONDS
        self._note_draft()
        return submitted

    def take_over(self) -> None:
        """The instance has run under an earlier server."""
        self._unused_shell = False
        if self.pane.notes.get(DRAFT_NOTE):
            self.draft.assume_some()

    def _note_draft(self) -> None:
        self.pane.notes.put(DRAFT_NOTE, bool(self.draft.text) or self.draft.may_have_filled)

    def on_report(self) -> None:
        # Once a shell has run anything, the report may be that of an agent which has already left.
        if self.pane.status is None:
            self._reporting_shell = self._shell_in_foreground() if self._unused_shell else None

    def on_output(self) -> None:
        self.draft.output()
        if self._watching_screen:
            self.wake()

    def on_status(self, previous: AgentStatus | None) -> None:
        status = self.pane.status
        self._unused_shell &= previous is None
        if status is not None and not (previous and previous.ready):
            self.draft.agent_appeared()
        if agent_hold(status) is not agent_hold(previous):
            # Even a dialog that came and went may have swallowed the paste.
            self._disturbed = True
            self._unsettle()
        self.wake()

    def on_turn_started(self) -> None:
        self._submit_reported_by = 0.0
        self._saw_turn_start = True

    def on_prompt_taken(self, prompt: str) -> None:
        self._last_prompt = prompt or self._last_prompt
        self.draft.turn_started(prompt)

    def on_turn_ended(self, outcome: Outcome) -> None:
        self._submit_reported_by = 0.0
        # Claude Code puts the prompt back in the box after an early Esc.
        self.draft.turn_ended(self._last_prompt if outcome is Outcome.INTERRUPTED else "")
        self._unsettle()

    @property
    def _has_adapter(self) -> bool:
        return bool(self.pane.status and self._adapters.get(self.pane.status.agent))

    @property
    def _input_rules(self) -> InputRules:
        adapter = self.pane.status and self._adapters.get(self.pane.status.agent)
        return adapter.input if adapter else InputRules()

    def _as_typed(self, text: str) -> str:
        if space_at := self._input_rules.space_at:
            text = space_at.sub(r" \g<0>", text)
        return as_typed(text, bracketed=self.pane.terminal.modes.bracketed_paste)

    def _shows_placeholder(self) -> bool:
        pattern, screen = self._input_rules.placeholder, self.pane.terminal.screen_text()
        foot = foot_of(screen.splitlines(), PLACEHOLDER_ROWS)
        return pattern is not None and any(map(pattern.search, foot))

    def _leaves_vim_normal_mode(self) -> bool:
        mode = None if self.draft.text else self._agents.input_mode(self.pane)
        return mode is not None and mode.name is InputMode.VIM

    def _shows_other_mode(self) -> bool:
        """A paste that starts with `!`, for one, turns the box into a shell."""
        mode = self._agents.input_mode(self.pane)
        return mode is not None and mode.when == "shown"

    async def _closed_paste_dialog(self) -> bool:
        terminal, dialog = self.pane.terminal, self._input_rules.paste_dialog
        if dialog is None or self._disturbed or not dialog.search(terminal.screen_text()):
            return False
        self.pane.write(encode_key_name("escape", terminal.modes), "delivery")
        deadline = time.monotonic() + DRAW_SECONDS
        while dialog.search(terminal.screen_text()) and not self._disturbed:
            self._disturbed = time.monotonic() > deadline
            await asyncio.sleep(POLL_SECONDS)
        return True

    @property
    def _quiet_at(self) -> float:
        return max(self._settled_at, self._submit_reported_by)

    def _is_pasted(self, text: str) -> bool:
        """Whether the box holds just `text`, from a paste of ours that Enter did not submit."""
        typed = self._as_typed(text)
        return typed == self._last_paste and self.draft.is_just(typed)

    def _unsettle(self, seconds: float = SETTLE_SECONDS) -> None:
        self._settled_at = max(self._settled_at, time.monotonic() + seconds)
        self.wake()

    def _agent_hold(self) -> Hold | None:
        if not self.pane.alive:
            return Hold.NO_AGENT
        if self.is_suspended_mid_turn:
            return Hold.BACKGROUND
        if (hold := agent_hold(self.pane.status)) is not None:
            return hold
        reachable = self._agents.in_foreground(self.pane) and not self.at_shell_prompt
        return None if reachable else Hold.BACKGROUND

    def _shell_in_foreground(self) -> int | None:
        job = process_tree.describe(self.pane.foreground_pid())
        return job.pid if job and job.is_interactive_shell else None

    async def _was_drawn(self, before: InputBox) -> bool:
        """A busy agent reads a paste at once and handles it later, and Enter must follow that."""
        deadline = time.monotonic() + DRAW_SECONDS
        while time.monotonic() < deadline and not self._disturbed:
            if not read_input_box(self.pane.terminal).looks_like(before):
                return True
            await asyncio.sleep(POLL_SECONDS)
        return False

    async def _reports_arrived(self) -> None:
        """A hook that is still starting up may be about to say that a dialog has opened."""
        deadline = time.monotonic() + REPORT_SECONDS
        while (pid := self.pane.pid) and time.monotonic() < deadline and not self._disturbed:
            if not await asyncio.to_thread(process_tree.has_reporter_below, pid, REPORT_SECONDS):
                return
            await asyncio.sleep(RECHECK_SECONDS)

    async def _was_read(self) -> bool:
        """Wait until the agent has read all that was written, for as long as it makes headway."""
        unread, deadline = None, 0.0
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if not self.pane.alive or not (left := self.pane.unread_input()):
                return True
            if left != unread:
                unread, deadline = left, time.monotonic() + READ_SECONDS
            elif time.monotonic() > deadline:
                return False


def _keys_in(data: bytes) -> list[Key | Paste]:
    bulk: list[Key | Paste] = []
    if len(data) > FOLLOWED_BYTES:
        if data.endswith(PASTE_END):
            return [Paste(data[-KEPT_BYTES:].removesuffix(PASTE_END).removeprefix(PASTE_START))]
        bulk, data = [Paste(data[-KEPT_BYTES:-FOLLOWED_BYTES])], data[-FOLLOWED_BYTES:]
    parser = InputParser()
    return bulk + [
        event
        for event in (*parser.feed(data), *parser.flush())
        if isinstance(event, Paste) or (isinstance(event, Key) and not event.released)
    ]


def _text_of(event: Key | Paste) -> str:
    if isinstance(event, Paste):
        return event.data.decode(errors="replace").replace("\r", "\n")
    return event.text if event.text.isprintable() else ""
