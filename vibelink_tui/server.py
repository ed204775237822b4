"""The server process: one event loop for the ptys, the control socket, the UI and the bridge."""

import asyncio
import gc
import logging
import os
import resource
import signal
import sys
from contextlib import suppress

from vibelink_tui import __version__
from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.log import start_logging
from vibelink_tui.base.notices import Notice
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.listener import Listener
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.runtime import Runtime
from vibelink_tui.commands.engine.spool import SpoolDrain
from vibelink_tui.commands.engine.table import all_commands
from vibelink_tui.hooks.launcher import write_launcher
from vibelink_tui.ui.interface import Interface
from vibelink_tui.wire import daemon
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import private_directory
from vibelink_tui.wire.paths import Paths

log = logging.getLogger("vibelink_tui.server")

HOUSEKEEPING_SECONDS = 0.5
WANTED_DESCRIPTORS = 1024  # macOS starts a process with 256


async def serve(paths: Paths) -> None:
    loop = asyncio.get_running_loop()
    listener = Listener(paths)  # now, so that hooks of restored agents can queue
    runtime = Runtime(paths, parse_binding)
    interface = runtime.view = Interface(runtime.services)
    runtime.audience.add(interface)
    spool = SpoolDrain(paths.spool, runtime.dispatcher, runtime.events)
    stop: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, stop.put_nowait, number)
    try:
        _write_launcher(runtime)
        await runtime.start()
        await spool.drain()
        await interface.start()
        await listener.serve(lambda: Peer(runtime.dispatcher, interface.attach))
        _settle()
        housekeeping = spawn(_keep_house(runtime, listener, spool))
        runtime.saver.stop_is_deliberate = await stop.get() == signal.SIGINT
        housekeeping.cancel()
        await interface.stop()
    finally:
        listener.remove()  # from here on, hooks spool
        await runtime.stop()


async def _keep_house(runtime: Runtime, listener: Listener, spool: SpoolDrain) -> None:
    """The server's one idle timer: a few `stat`s cost less than a watcher for each platform."""
    while True:
        await asyncio.sleep(HOUSEKEEPING_SECONDS)
        try:
            await listener.heal()
            runtime.reload_settings()
            runtime.reload_adapters()
            await spool.drain()
        except Exception as error:
            report_failure("keeping house", error)


def _write_launcher(runtime: Runtime) -> None:
    try:
        write_launcher(runtime.paths)
    except OSError as error:  # on a full disk, the one from last time will most likely do
        runtime.events.publish(
            Notice(f"Cannot write {runtime.paths.launcher}: {error.strerror}.", "error")
        )


def _settle() -> None:
    """The start has worked: let go of whoever started us, and of what start-up allocated."""
    log.info("VibeLink %s is running", __version__)
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    os.close(null)
    gc.collect()
    gc.freeze()  # else every full collection walks all of Textual, between a key and its echo


def _allow_many_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < WANTED_DESCRIPTORS:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (WANTED_DESCRIPTORS, hard))


def main(config_dir: str, data_dir: str) -> int:
    paths = Paths(config_dir, data_dir)
    try:
        private_directory(paths.data_dir)
        if not daemon.claim(paths):
            return daemon.ALREADY_RUNNING
        start_logging(paths.log)
        _allow_many_descriptors()
        all_commands()
        asyncio.run(serve(paths))
    except (VibeLinkError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
