# Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
"""Reports Hermes's turns to the VibeLink pane it runs in, through `vibelink terminal`.

Hermes calls hooks on several threads, with keyword arguments, and adds whatever `pre_llm_call`
returns to the user's prompt. So every hook here takes a lock, accepts any keyword and returns None.
"""

import contextlib
import itertools
import json
import os
import re
import subprocess
import threading
import traceback
from dataclasses import dataclass
from typing import Any

PANE_VARIABLES = (
    "VIBELINK_CLI_EXE",
    "VIBELINK_SESSION_ID",
    "VIBELINK_PANE_ID",
    "VIBELINK_PANE_INSTANCE_ID",
)
# Other platforms are subagents, cron jobs and chat gateways, none of which the pane shows.
TERMINAL_PLATFORMS = ("cli", "tui")
RANDOM_TASK_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Hermes wakes itself with such a message when background work ends. It is not the user's prompt.
WAKE_UP_PREFIXES = ("[ASYNC DELEGATION", "[IMPORTANT: Background process")
# A report returns within two seconds by itself. This only bounds the wait for a broken one.
LONGEST_WAIT_SECONDS = 2.5
# After its last retry Hermes may still turn to a fallback provider, which it does at once.
FALLBACK_GRACE_SECONDS = 1.0
INTERRUPTED = {"vibelinkInterrupted": True, "vibelinkReason": "interrupted"}
COUNTS = {
    "inputTokens": "prompt_tokens",
    "cachedTokens": "cache_read_tokens",
    "outputTokens": "output_tokens",
}

Payload = dict[str, Any]


@dataclass
class Turn:
    id: str
    session: str
    prompt: str | None
    error: str | None = None  # set while Hermes seems to have given up on its request
    usage: Payload | None = None


class Pane:
    """Follows the user's turn. Each public method is the Hermes hook of the same name."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sequence = itertools.count(1)
        self._turn: Turn | None = None

    def on_session_reset(self, session_id: str = "", platform: str = "cli", **_: Any) -> None:
        if platform in TERMINAL_PLATFORMS:
            self._state("bind", session_id=session_id)

    def pre_llm_call(self, **call: Any) -> None:
        if call.get("platform") not in TERMINAL_PLATFORMS or is_hidden_review(call):
            return
        turn = Turn(call.get("turn_id", ""), call["session_id"], prompt_of(call["user_message"]))
        with self._lock:
            if self._turn:
                self._give_up(self._turn)
            self._turn = turn
            report = self._state("working", session_id=turn.session, prompt=turn.prompt)
        self._end_with_this_thread(turn)
        report.join(LONGEST_WAIT_SECONDS)  # VibeLink snapshots the files now, before the first edit

    def post_llm_call(self, session_id: str, assistant_response: str, **call: Any) -> None:
        if turn := self._turn_of(call):
            turn.session = session_id  # compressing the context starts a new session
            self._end(turn, {"vibelinkFinalResponse": assistant_response})

    def on_session_end(self, interrupted: bool = False, **call: Any) -> None:
        """Despite its name this ends every turn, after `post_llm_call` if there was an answer."""
        if turn := self._turn_of(call):
            no_answer = {"vibelinkError": turn.error or "Hermes ended the turn without an answer."}
            self._end(turn, INTERRUPTED if interrupted else no_answer)

    def pre_api_request(self, **call: Any) -> None:
        if turn := self._turn_of(call):
            turn.error = None

    def post_api_request(self, usage: Payload | None = None, **call: Any) -> None:
        if usage and (turn := self._turn_of(call)):
            earlier = turn.usage or {}
            counts = {
                ours: earlier.get(ours, 0) + usage.get(its, 0) for ours, its in COUNTS.items()
            }
            context = usage.get("total_tokens")
            turn.usage = {"model": call.get("model"), "contextTokens": context, **counts}

    def api_request_error(self, error: Payload, **call: Any) -> None:
        """A failed turn has no end event, so the last failed request has to serve as one."""
        last_try = (call.get("retry_count") or 0) + 1 >= (call.get("max_retries") or 1)
        if (turn := self._turn_of(call)) and (last_try or not call.get("retryable")):
            turn.error = error.get("message") or "The request to the model failed."
            threading.Timer(FALLBACK_GRACE_SECONDS, self._end_if_still_failed, [turn]).start()

    def pre_approval_request(self, command: str = "", surface: str = "", **_: Any) -> None:
        if surface != "smart":  # there a model decides, and the user sees no dialog
            self._state("waiting", kind="permission", message=command)

    def post_approval_response(self, surface: str = "", **_: Any) -> None:
        if surface != "smart":
            self._leave_dialog()

    def pre_tool_call(self, tool_name: str, args: Payload, **call: Any) -> None:
        if tool_name == "clarify" and self._turn_of(call):
            self._state("waiting", kind="question", message=args.get("question"))

    def post_tool_call(self, tool_name: str, **call: Any) -> None:
        if tool_name == "clarify" and self._turn_of(call):
            self._leave_dialog()

    def _turn_of(self, call: Payload) -> Turn | None:
        turn = self._turn
        return turn if turn and turn.id == call.get("turn_id", "") else None

    def _end_with_this_thread(self, turn: Turn) -> None:
        """Some endings fire no hook, Ctrl+C between retries for one, but the turn's thread ends."""
        callers = (frame.f_code.co_name for frame, _ in traceback.walk_stack(None))
        if "run_conversation" not in callers:
            return
        thread = threading.current_thread()

        def watch() -> None:
            thread.join()
            self._give_up(turn)

        threading.Thread(target=watch, daemon=True).start()

    def _end_if_still_failed(self, turn: Turn) -> None:
        if error := turn.error:
            self._end(turn, {"vibelinkError": error})

    def _give_up(self, turn: Turn) -> None:
        self._end(turn, {"vibelinkError": turn.error} if turn.error else INTERRUPTED)

    def _end(self, turn: Turn, outcome: Payload) -> None:
        with self._lock:
            if self._turn is turn:
                self._turn = None
                about = {"session_id": turn.session, "prompt": turn.prompt}
                self._send(["complete"], about | outcome | {"vibelinkUsage": turn.usage})

    def _leave_dialog(self) -> None:
        with self._lock:
            self._state("working" if self._turn else "idle")

    def _state(self, state: str, **payload: Any) -> threading.Thread:
        return self._send(["state", "--state", state], payload)

    def _send(self, command: list[str], payload: Payload) -> threading.Thread:
        """Start the report now, since VibeLink orders by start time, and feed it from a thread."""
        data = json.dumps({key: value for key, value in payload.items() if value}).encode()
        with self._lock:
            flags = ["--agent-id", "hermes", "--seq", str(next(self._sequence)), "--hook-stdin"]
            process = start([os.environ["VIBELINK_CLI_EXE"], "terminal", *command, *flags])
        feeder = threading.Thread(target=feed, args=(process, data))
        feeder.start()
        return feeder


def start(argv: list[str]) -> subprocess.Popen[bytes] | None:
    try:
        # In its own session, so that the answer is still filed when Hermes exits right after it.
        return subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return None  # VibeLink was removed while this pane lived


def feed(process: subprocess.Popen[bytes] | None, data: bytes) -> None:
    if process:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            process.communicate(data, timeout=LONGEST_WAIT_SECONDS)


def is_hidden_review(call: Payload) -> bool:
    """Hermes reviews its own work in a turn that has the user's session id and platform."""
    on_review_thread = threading.current_thread().name == "bg-review"
    has_no_task = RANDOM_TASK_ID.fullmatch(call.get("task_id") or "") is not None
    return on_review_thread or (has_no_task and not call.get("is_first_turn"))


def prompt_of(message: str | list[Payload]) -> str | None:
    if not isinstance(message, str):  # a prompt with pictures comes in parts
        message = "\n\n".join(part["text"] for part in message if "text" in part)
    return None if message.startswith(WAKE_UP_PREFIXES) else message


def register(context: Any) -> None:
    if not all(os.environ.get(name) for name in PANE_VARIABLES):
        return
    pane = Pane()
    for name in vars(Pane):
        if not name.startswith("_"):
            context.register_hook(name, getattr(pane, name))
    pane.on_session_reset()
