"""Tells the user when an agent waits or finishes out of sight."""

import asyncio
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from vibelink_tui.adapters.state import State
from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.host_ids import host_of
from vibelink_tui.base.notices import Notice
from vibelink_tui.base.text import one_line
from vibelink_tui.config.configuration import Configuration, SettingsChanged
from vibelink_tui.notifications.alerts import Alert, AlertKind, Message, merge, window_title
from vibelink_tui.notifications.desktop import desktop_command, desktop_notification
from vibelink_tui.panes.agent_status import Outcome, UsageLimit
from vibelink_tui.panes.audience import Audience
from vibelink_tui.panes.elsewhere import RemotePaneChanged
from vibelink_tui.panes.environment import Environment
from vibelink_tui.panes.events import TurnEnded
from vibelink_tui.panes.pane import Pane, StatusChanged
from vibelink_tui.panes.workspaces import Workspaces
from vibelink_tui.review.events import ItemFiled, ItemsChanged
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.review.items import Reason

# The first alert of a burst waits this long, for its detail and for others close behind it.
GATHER_SECONDS = 0.25
COMMAND_SECONDS = 30.0
MAX_RUNNING_COMMANDS = 8
BELL = "\a"


class Notifier:
    def __init__(
        self,
        events: EventBus,
        inbox: Inbox,
        workspaces: Workspaces,
        audience: Audience,
        configuration: Configuration,
        environment: Environment,
        task_title: Callable[[str], str],
    ) -> None:
        self._task_title = task_title  # of a pane, by its id
        self._events = events
        self._inbox = inbox
        self._workspaces = workspaces
        self._audience = audience
        self._configuration = configuration
        self._environment = environment
        self._due: dict[str, Alert] = {}  # by pane: only its latest news counts
        self._announcer: asyncio.Task[None] | None = None
        self._commands: set[asyncio.Task[None]] = set()
        self._subscriptions: list[Callable[[], None]] = []
        self._title: str | None = None
        self._told_limits: set[tuple[str, float | None]] = set()

    async def start(self) -> None:
        subscribe = self._events.subscribe
        retitling = (StatusChanged, RemotePaneChanged, ItemsChanged, SettingsChanged)
        self._subscriptions = [
            subscribe(StatusChanged, self._on_status),
            subscribe(RemotePaneChanged, self._on_status),
            subscribe(TurnEnded, self._on_turn_ended),
            subscribe(ItemFiled, lambda event: spawn(self._on_item(event))),
            *(subscribe(kind, self._retitle) for kind in retitling),
        ]
        self._retitle()

    async def stop(self) -> None:
        for unsubscribe in self._subscriptions:
            unsubscribe()
        for task in filter(None, (self._announcer, *self._commands)):
            task.cancel()

    def _on_status(self, event: StatusChanged) -> None:
        pane, status = event.pane, event.pane.status
        is_due = pane.id in self._due and self._due[pane.id].kind is AlertKind.WAITING
        if status and status.state is State.WAITING:
            if is_due or not (event.previous and event.previous.state is State.WAITING):
                self._raise(self._about(pane, AlertKind.WAITING, status.detail))
        elif is_due:
            del self._due[pane.id]  # It was answered before we could tell of it.

    def _on_turn_ended(self, event: TurnEnded) -> None:
        """An agent without hooks files nothing, and has finished all the same."""
        if event.outcome is Outcome.UNREPORTED and not event.item_id and event.pane.status:
            self._raise(self._about(event.pane, AlertKind.FINISHED))

    async def _on_item(self, event: ItemFiled) -> None:
        item = await self._inbox.store.get(event.item_id)
        if item.reason in (Reason.DENIED, Reason.INTERRUPTED):
            return  # the user's own doing
        kind, detail = AlertKind.FAILED if item.reason else AlertKind.FINISHED, item.summary
        if item.reason is None:
            self._told_limits.discard((item.agent, None))  # the next one is news again
        elif item.reason is Reason.LIMIT:
            # All panes of an account run into the same limit, with the same reset.
            if (limit := (item.agent, item.resets_at)) in self._told_limits:
                return
            self._told_limits.add(limit)
            kind, detail = AlertKind.LIMITED, UsageLimit(item.resets_at).label
        where = (item.workspace_id, item.workspace_name)
        self._raise(Alert(kind, item.pane_id, item.agent, *where, detail, item.id))

    def _about(self, pane: Pane, kind: AlertKind, detail: str = "") -> Alert:
        workspace = self._workspaces.get(pane.workspace_id)
        agent = pane.status.agent if pane.status else pane.title
        name = workspace.name if workspace else host_of(pane.id) or ""
        return Alert(kind, pane.id, agent, pane.workspace_id, name, detail)

    def _raise(self, alert: Alert) -> None:
        settings = self._configuration.settings.notifications
        wanted = settings.on_waiting if alert.kind is AlertKind.WAITING else settings.on_finished
        if not wanted or self._audience.sees(alert.pane_id):
            return
        earlier = self._due.get(alert.pane_id)
        if not (earlier and earlier.kind is AlertKind.WAITING) or alert.kind is AlertKind.WAITING:
            self._due[alert.pane_id] = replace(alert, task=self._task_title(alert.pane_id))
        if self._announcer is None or self._announcer.done():
            self._announcer = spawn(self._announce())

    async def _announce(self) -> None:
        """Tell at once, then stay quiet for a while, and tell what came meanwhile in one go."""
        await asyncio.sleep(
            min(GATHER_SECONDS, self._configuration.settings.notifications.merge_seconds)
        )
        while self._due:
            due, self._due = self._due.values(), {}
            if alerts := [a for a in due if not self._audience.sees(a.pane_id)]:
                self._tell(merge(alerts))
                await asyncio.sleep(self._configuration.settings.notifications.merge_seconds)

    def _tell(self, message: Message) -> None:
        settings = self._configuration.settings.notifications
        if settings.toast:
            text = f"{message.title} · {message.body}" if message.body else message.title
            self._events.publish(
                Notice(text, "info" if message.lead.kind is AlertKind.FINISHED else "warning")
            )
        view = self._audience.nearest  # one terminal, so that the user is told once
        if view and settings.desktop:
            argv = desktop_command(message.title, message.body, view.env)
            if argv and shutil.which(argv[0], path=view.env.get("PATH")):
                self._start_command(argv, view.env, "desktop")
            else:
                view.write(desktop_notification(message.title, message.body, view.env))
        if view and settings.bell:
            view.write(BELL)
        if settings.command:
            env = {**self._environment.for_pane(), **_facts(message, self._audience.attached)}
            self._start_command(settings.command, env, "command")

    def _start_command(self, argv: tuple[str, ...], env: Mapping[str, str], setting: str) -> None:
        if len(self._commands) < MAX_RUNNING_COMMANDS:
            task = spawn(self._run_command(argv, env, setting))
            self._commands.add(task)
            task.add_done_callback(self._commands.discard)

    async def _run_command(
        self, argv: tuple[str, ...], env: Mapping[str, str], setting: str
    ) -> None:
        if problem := await _run(argv, env):
            advice = f"Check `notifications.{setting}` in config.toml."
            self._events.publish(
                Notice(f"The notification command {argv[0]} {problem}. {advice}", "error")
            )

    def _retitle(self, _: object = None) -> None:
        inbox = self._inbox
        wanted = self._configuration.settings.notifications.title
        title = window_title(len(inbox.waiting()), inbox.unread_count) if wanted else None
        if title != self._title:
            self._title = title
            self._audience.set_title(title)


def _facts(message: Message, attached: bool) -> dict[str, str]:
    lead = message.lead
    facts = {
        "TITLE": message.title,
        "BODY": message.body,
        "KIND": lead.kind.value,
        "COUNT": str(message.count),
        "TASK": lead.task,
        "AGENT": lead.agent,
        "WORKSPACE": lead.workspace,
        "WORKSPACE_ID": lead.workspace_id,
        "PANE_ID": lead.pane_id,
        "ITEM_ID": lead.item_id,
        "ATTACHED": str(int(attached)),
    }
    return {f"VIBELINK_NOTIFY_{name}": one_line(value) for name, value in facts.items()}


async def _run(argv: tuple[str, ...], env: Mapping[str, str]) -> str | None:
    """Run a command, and say what went wrong, if anything did."""
    try:
        process = await asyncio.create_subprocess_exec(
            os.path.expanduser(argv[0]),
            *argv[1:],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            status = await asyncio.wait_for(process.wait(), COMMAND_SECONDS)
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    except TimeoutError:
        return f"was stopped after {COMMAND_SECONDS:g} s"
    except OSError as error:
        return f"cannot be run: {error.strerror}"
    return f"exited with status {status}" if status else None
