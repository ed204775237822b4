"""`agent record` and `agent replay`: a pane as a test case for an adapter."""

import asyncio
import json
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.agents import process_tree
from vibelink_tui.agents.events import ReportReceived
from vibelink_tui.agents.recording import FORMAT_VERSION, Replay, as_text
from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import table
from vibelink_tui.commands.engine.table import Flag, Json, Positional, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import PaneFlag
from vibelink_tui.panes.events import PaneExited
from vibelink_tui.panes.pane import Pane, PaneInput, PaneOutput
from vibelink_tui.wire.errors import CheckFailed, Conflict, InvalidArguments, NewerFormat, NotFound

MAX_RECORDING_BYTES = 64 * 1024 * 1024
TAIL_SECONDS = 5.0  # replayed after the last line, for whatever waits on a timer


class _Recorder:
    def __init__(self, pane: Pane) -> None:
        self.lines: asyncio.Queue[str | None] = asyncio.Queue()  # None is the end
        self._pane = pane
        self._size = pane.size
        self._began = time.monotonic()
        self._bytes = 0
        job = process_tree.describe(pane.foreground_pid())
        argv = job.argv if job else pane.launch.argv
        self._put({"version": FORMAT_VERSION, "size": self._columns_and_rows, "argv": argv})
        self._add(output=as_text(pane.terminal.checkpoint()))

    def take(self, event: PaneOutput | PaneInput | ReportReceived | PaneExited) -> None:
        if event.pane is not self._pane or self._bytes > MAX_RECORDING_BYTES:
            return
        if self._size != self._pane.size:
            self._size = self._pane.size
            self._add(size=self._columns_and_rows)
        match event:
            case PaneOutput(written=data) if data:
                self._add(output=as_text(data))
            case PaneInput(data=data):
                self._add(keys=as_text(data))
            case ReportReceived(state=state, payload=payload):
                self._add(report=state or "complete", payload=payload.fields or payload.plain_text)
        if isinstance(event, PaneExited) or self._bytes > MAX_RECORDING_BYTES:
            self.lines.put_nowait(None)

    @property
    def _columns_and_rows(self) -> list[int]:
        return [self._size.cols, self._size.rows]

    def _add(self, **fields: object) -> None:
        self._put({"t": round(time.monotonic() - self._began, 3), **fields})

    def _put(self, row: dict[str, object]) -> None:
        line = json.dumps(row) + "\n"
        self._bytes += len(line)
        self.lines.put_nowait(line)


@command(
    "agent record", examples=["agent record --pane acme > acme.jsonl"], streams=True, timeout=None
)
async def record(call: Call, targets: Targets, events: EventBus, pane: PaneFlag = None) -> Json:
    """Print a pane's output, keys and hook reports with their times, until interrupted.

    `agent replay` reads this. It holds all that was typed and shown: read it before you share it.
    """
    target = targets.pane(pane)
    if target is targets.calling_pane:
        raise Conflict("A pane cannot record itself. Give --pane another pane.")
    if not target.alive:
        raise Conflict(f"Nothing runs in pane {target.id}: {target.ending}. Restart it first.")
    recorder = _Recorder(target)
    with ExitStack() as subscriptions:
        kinds: tuple[type[Any], ...] = (PaneOutput, PaneInput, ReportReceived, PaneExited)
        for kind in kinds:
            subscriptions.callback(events.subscribe(kind, recorder.take))
        while line := await recorder.lines.get():
            await call.write(line)
    return None


def _render_replay(result: dict[str, Any]) -> str:
    rows = [[f"{step['t']:.2f}", step["state"], step["because"]] for step in result["steps"]]
    screen = f"\n\n{result['screen']}" if result["screen"] else ""
    return table(["seconds", "state", "because"], rows) + screen


@command(
    "agent replay",
    examples=["agent replay acme.jsonl --agent acme", "agent replay acme.jsonl --at 12.5"],
    render=_render_replay,
    local=True,
    timeout=None,
)
def replay(
    call: Call,
    file: Annotated[str, Positional("What `agent record` printed")],
    agent: Annotated[str | None, Flag("The adapter (default: the one that knows it)")] = None,
    at: Annotated[float | None, Flag("Stop at this second, and print the screen")] = None,
) -> Json:
    """Show the states that an adapter reads from a recording.

    A line such as {"t": 12.5, "expect": "waiting"} makes it a test, which fails with check_failed.
    """
    path, adapters = Path(call.path(file)), Adapters.load(Path(call.paths.config_dir))
    if adapters.problems:
        raise InvalidArguments(adapters.problems[0])
    try:
        if path.stat().st_size > 2 * MAX_RECORDING_BYTES:
            raise ValueError("it is larger than any recording")
        header, *rows = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
        NewerFormat.refuse(path, header["version"], FORMAT_VERSION)
        played = Replay(adapters, _adapter(adapters, agent, header["argv"]), header)
        end = max((float(row["t"]) for row in rows), default=0.0) + TAIL_SECONDS
        played.play(rows, end if at is None else at)
    except OSError as error:
        raise NotFound(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InvalidArguments(f"{path} is not a recording of `agent record`: {error}.") from None
    if wrong := [
        f"At {s.t:g} s it is {s.state}, not {s.expected}." for s in played.steps if s.expected
    ]:
        raise CheckFailed(" ".join(wrong))
    return {
        "steps": [
            {"t": round(s.t, 3), "state": s.state, "because": s.because} for s in played.steps
        ],
        "screen": None if at is None else played.terminal.screen_text().rstrip(),
    }


def _adapter(adapters: Adapters, agent: str | None, argv: list[str]) -> Adapter:
    recognised = adapters.recognise(argv)
    if adapter := adapters.get(agent) if agent else recognised and recognised[0]:
        return adapter
    problem = f"There is no adapter {agent!r}" if agent else f"No adapter knows {' '.join(argv)}"
    raise NotFound(f"{problem}. Give --agent one of: {', '.join(each.id for each in adapters)}.")
