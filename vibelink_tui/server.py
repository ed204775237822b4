"""The server process: one event loop for the ptys, the control socket, the UI and the bridge."""

from vibelink_tui.base import lean_start

if __name__ == "__main__":
    lean_start.begin()

import asyncio
import logging
import os
import resource
import signal
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar
from weakref import WeakSet

from vibelink_tui import __version__
from vibelink_tui.agents.filer import ItemFiler
from vibelink_tui.agents.limits import UsageLimits
from vibelink_tui.agents.open_turns import OpenTurns
from vibelink_tui.agents.service import Agents
from vibelink_tui.base.background import report_failure, spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.log import start_logging
from vibelink_tui.base.notices import Notice, Problems
from vibelink_tui.base.package_copy import keep_unloaded_modules
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.control import Peer
from vibelink_tui.commands.engine.dispatcher import Dispatcher
from vibelink_tui.commands.engine.listener import Listener
from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.commands.engine.services import Services, Uptime
from vibelink_tui.commands.engine.spool import SpoolDrain
from vibelink_tui.commands.engine.table import all_commands
from vibelink_tui.config.configuration import AdapterFolder, Configuration
from vibelink_tui.diffs.service import Diffs
from vibelink_tui.git.caller import GIT_CALLER
from vibelink_tui.hooks.launcher import write_launcher
from vibelink_tui.hooks.monitor import HookMonitor
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.login import Logins
from vibelink_tui.hosts.prompts import DeliveryToAnyHost
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.notifications.notifier import Notifier
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.variables import users_own
from vibelink_tui.panes.view import View
from vibelink_tui.panes.workspace_service import WorkspaceService
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.ptys.holder_link import HolderLink
from vibelink_tui.restore.adoption import Adoption
from vibelink_tui.restore.checkpoints import Checkpoints
from vibelink_tui.restore.saving import Saver
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.starting.starter import Starter
from vibelink_tui.tasks.checks import Checks
from vibelink_tui.tasks.closing import Closer
from vibelink_tui.tasks.desk import LocalDesk
from vibelink_tui.tasks.feedback import Feedback
from vibelink_tui.tasks.git_in_pane import GitInPane
from vibelink_tui.tasks.ignored_files import IgnoredFiles
from vibelink_tui.tasks.journal import OperationJournal
from vibelink_tui.tasks.landing import Landings
from vibelink_tui.tasks.operations import Operations
from vibelink_tui.tasks.pull_requests import PullRequests
from vibelink_tui.tasks.queue import TaskQueue
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.survey import Surveyor
from vibelink_tui.ui.interface import Interface
from vibelink_tui.wire import daemon, login
from vibelink_tui.wire.errors import VibeLinkError
from vibelink_tui.wire.files import private_directory
from vibelink_tui.wire.paths import Paths
from vibelink_tui.worktrees.branches import Branches
from vibelink_tui.worktrees.service import Worktrees

log = logging.getLogger("vibelink_tui.server")

T = TypeVar("T")

HOUSEKEEPING_SECONDS = 0.5
WANTED_DESCRIPTORS = 1024  # macOS starts a process with 256


class Watched(Protocol):
    def refresh(self) -> object: ...


class Service(Protocol):
    async def start(self) -> None: ...

    async def stop(self) -> None: ...


# The saver restores the panes, so what needs them starts after it. They stop in reverse, which
# saves the layout before any pane is ended.
START_ORDER: tuple[type[Service], ...] = (
    Inbox,
    HolderLink,
    Checkpoints,
    Panes,
    Branches,
    Diffs,
    UsageLimits,
    Agents,
    OpenTurns,
    HookMonitor,
    Delivery,
    Notifier,
    BrowserService,
    Tasks,
    Surveyor,
    Checks,
    Saver,
    Hosts,
    Operations,  # an interrupted landing may have restored panes to close
    TaskQueue,
)


def build_services(paths: Paths) -> Services:
    """Build each service from those below it. Nothing runs yet."""
    services, data_dir = Services(paths, Uptime(time.time())), Path(paths.data_dir)

    def keep(service: T) -> T:
        services.add(service)
        return service

    def delivered_prompt(pane_id: str, turn_id: str, at: float) -> str:
        return services[Delivery].prompt_of(pane_id, turn_id, at)

    def task_title(pane_id: str) -> str:
        pane = services[Panes].get(pane_id)
        return task.title if pane and (task := services[Desks].task_of_pane(pane)) else ""

    events = keep(EventBus())
    problems = keep(Problems(events, paths.log))
    asyncio.get_running_loop().set_exception_handler(problems.handle_exception)
    configuration = keep(Configuration(paths.config, parse_binding, events))
    adapter_folder = keep(AdapterFolder(Path(paths.config_dir), events))
    adapters = keep(adapter_folder.adapters)
    workspaces = keep(Workspaces())
    audience = keep(Audience(workspaces))
    environment = keep(Environment(paths, os.environ, workspaces))
    GIT_CALLER.usual = lambda: users_own(environment.latest)
    holder = keep(HolderLink(data_dir))
    panes = keep(Panes(workspaces, events, configuration, environment, adapters, audience, holder))
    checkpoints = keep(Checkpoints(data_dir, events))
    adoption = keep(Adoption(holder, panes, checkpoints, events))
    keep(WorkspaceService(workspaces, panes, events, audience))
    branches = keep(Branches(events))
    diffs = keep(Diffs(data_dir, events, configuration))
    worktrees = keep(Worktrees(data_dir, panes, events))
    inbox = keep(Inbox(data_dir, panes, workspaces, branches, diffs, audience, events))
    limits = keep(UsageLimits(data_dir, events))
    filer = keep(ItemFiler(events, inbox, panes, workspaces, diffs, limits, delivered_prompt))
    agents = keep(Agents(data_dir, events, workspaces, filer, limits, diffs, adapters, environment))
    keep(OpenTurns(data_dir, events, panes, workspaces, inbox))
    hosts = keep(Hosts(data_dir, events, environment, panes, workspaces, inbox))
    panes.elsewhere, inbox.diff_elsewhere, audience.on_screen = (
        hosts,
        hosts.diff_of,
        hosts.window_id,
    )
    keep(Logins(panes, events))
    delivery = DeliveryToAnyHost(
        hosts, data_dir, events, panes, agents, adapters, diffs, configuration
    )
    services.add_as(Delivery, delivery)
    keep(HookMonitor(data_dir, events, panes, adapters, environment))
    starter = keep(
        Starter(panes, workspaces, worktrees, diffs, delivery, adapters, configuration, environment)
    )
    tasks = keep(Tasks(data_dir, worktrees, panes, workspaces, environment, configuration, events))
    surveyor = keep(Surveyor(data_dir, tasks, events))
    diffs.fork_of = surveyor.fork_of
    checks = keep(Checks(worktrees.approvals, tasks, surveyor, panes, configuration, events))
    journal, tab = OperationJournal(data_dir / "landings"), GitInPane(tasks, panes, events)
    closer = Closer(journal, IgnoredFiles(data_dir / "discarded"), tasks, worktrees, panes, events)
    operations = keep(Operations(journal, tasks, surveyor, checks, closer, panes))
    landings = keep(
        Landings(tasks, operations, surveyor, checks, closer, worktrees, tab, configuration)
    )
    pull_requests = keep(PullRequests(tasks, landings, tab))
    feedback = keep(Feedback(tasks, delivery, configuration, events))
    queue = keep(TaskQueue(data_dir, tasks, starter, panes, inbox, limits, configuration, events))
    desk = LocalDesk(tasks, queue, surveyor, checks, landings, feedback, pull_requests, panes)
    keep(Desks(desk, hosts))
    keep(Notifier(events, inbox, workspaces, audience, configuration, environment, task_title))
    keep(BrowserService(data_dir, events, configuration))
    saver = keep(Saver(data_dir, events, panes, workspaces, adoption))
    keep(
        Dispatcher(
            services, paths, environment, configuration.refresh, adapter_folder.refresh, saver.flush
        )
    )
    return services


async def serve(paths: Paths) -> None:
    listener = Listener(paths)  # now, so that hooks of restored agents can queue
    services = build_services(paths)
    events, dispatcher = services[EventBus], services[Dispatcher]
    interface = Interface(services)
    services.provide(View, lambda call: call.view or services[Audience].leader)
    spool = SpoolDrain(paths.spool, dispatcher, events)
    watched = (services[Configuration], services[AdapterFolder], services[Environment])
    peers: WeakSet[Peer] = WeakSet()

    def new_peer() -> Peer:
        peers.add(peer := Peer(dispatcher, interface.attach))
        return peer

    stop: asyncio.Queue[int] = asyncio.Queue()
    for number in (daemon.STOP, daemon.RESTART, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.put_nowait, number)
    try:
        _write_launcher(paths, events)
        for kind in START_ORDER:
            await services[kind].start()
        await spool.drain()
        services[Adoption].go_live()
        await services[OpenTurns].file_those_cut_off()
        await listener.serve(new_peer)
        _settle()
        spawn(_keep_own_release(paths))
        housekeeping = spawn(_keep_house(listener, spool, watched))
        cause = await stop.get()
        services[Saver].stop_is_deliberate = cause in (daemon.STOP, daemon.RESTART)
        services[Panes].stop_ends_programs = cause == daemon.STOP
        listener.remove()
        if cause != daemon.STOP:
            for peer in list(peers):
                peer.pass_to_the_next_server()
        housekeeping.cancel()
        interface.stop()
    finally:
        listener.remove()  # from here on, hooks spool
        await _stop_all(services[kind] for kind in reversed(START_ORDER))


async def _stop_all(services: Iterable[Service]) -> None:
    for service in services:
        try:
            await service.stop()
        except Exception as error:
            report_failure(f"stopping {type(service).__name__}", error)


async def _keep_house(listener: Listener, spool: SpoolDrain, watched: Sequence[Watched]) -> None:
    """The server's one idle timer: a few `stat`s cost less than a watcher for each platform."""
    while True:
        await asyncio.sleep(HOUSEKEEPING_SECONDS)
        try:
            await listener.heal()
            for files in watched:
                files.refresh()
            await spool.drain()
        except Exception as error:
            report_failure("keeping house", error)


async def _keep_own_release(paths: Paths) -> None:
    with suppress(OSError):  # on a full disk, the installed package will have to do
        await asyncio.to_thread(keep_unloaded_modules, Path(paths.data_dir, "running"))


def _write_launcher(paths: Paths, events: EventBus) -> None:
    try:
        write_launcher(paths)
    except OSError as error:  # on a full disk, the one from last time will most likely do
        events.publish(Notice(f"Cannot write {paths.launcher}: {error.strerror}.", "error"))


def _settle() -> None:
    """The start has worked: let go of whoever started us, and of what start-up allocated."""
    log.info("VibeLink %s is running", __version__)
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    os.close(null)
    lean_start.end()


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
        login.leave_launchd_session()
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
