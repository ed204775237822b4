"""`terminal mirror`: one pane, alone, in the terminal that runs it."""

import asyncio
from contextlib import ExitStack

from vibelink_tui.base.events import EventBus
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.table import Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.commands.terminal import MIN_SIZE, PaneFlag
from vibelink_tui.panes.events import PaneClosed
from vibelink_tui.panes.mirror import PaneMirror
from vibelink_tui.panes.pane import Pane, PaneOutput, PaneSignal
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.restore.saved_layout import MAX_SIZE
from vibelink_tui.terminal.size import Size
from vibelink_tui.wire import frames
from vibelink_tui.wire.errors import InvalidArguments


@command("terminal mirror", examples=["terminal mirror --pane web"], streams=True, timeout=None)
async def mirror(
    call: Call,
    targets: Targets,
    panes: Panes,
    workspaces: Workspaces,
    events: EventBus,
    pane: PaneFlag = None,
) -> Json:
    """Show one pane in this terminal, with no bars and no prefix.

    Every key goes to the pane. It ends when the pane or this terminal closes. Another VibeLink
    runs it to show you a pane of this host.
    """
    target, receive = targets.pane(pane), call.receive
    if receive is None or target is targets.calling_pane:
        raise InvalidArguments("A pane can only be mirrored in another terminal.")
    shown = PaneMirror(target, _size_in((await receive())[1]))
    closed = asyncio.Event()

    def take_size() -> None:
        tab = workspaces.locate(target.id)[1]
        if target.size != shown.size:
            if tab.pane_ids == [target.id]:
                tab.size = shown.size  # else any change of the layout would undo it
            target.resize(shown.size)

    async def take_input() -> None:
        while True:
            kind, body = await receive()
            if kind == frames.RESIZE:
                shown.size = _size_in(body)
                take_size()
                shown.redraw()
            elif keys := shown.keys_in(body):
                take_size()
                _type(target, keys)

    async def pass_output() -> None:
        while True:
            await call.write(await shown.next_output())

    def note_closing(event: PaneClosed) -> None:
        if event.pane is target:
            closed.set()

    with ExitStack() as cleanup:
        cleanup.callback(events.subscribe(PaneOutput, shown.note_output))
        cleanup.callback(events.subscribe(PaneSignal, shown.note_signal))
        cleanup.callback(events.subscribe(PaneClosed, note_closing))
        cleanup.callback(panes.rearrange)
        take_size()
        tasks = [asyncio.create_task(w) for w in (closed.wait(), take_input(), pass_output())]
        for task in tasks:
            cleanup.callback(task.cancel)
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    return None


def _size_in(body: bytes) -> Size:
    return Size(*(min(max(cells, MIN_SIZE), MAX_SIZE) for cells in frames.decode_size(body)))


def _type(pane: Pane, keys: bytes) -> None:
    if not pane.alive:
        return
    if keys.startswith((b"\x1b[<", b"\x1b[I", b"\x1b[O")):  # the mouse and the focus are no typing
        pane.report(keys)
    else:
        pane.write(keys, "user")
