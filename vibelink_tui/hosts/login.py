"""Lets ssh ask for a passphrase, a second factor or a new host's key, in a pane."""

import asyncio
from contextlib import suppress

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.hosts.host import Host
from vibelink_tui.hosts.ssh import NeedsLogin, explain
from vibelink_tui.panes.events import PaneExited
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Workspace
from vibelink_tui.wire.errors import Denied, VibeLinkError

QUESTION_SECONDS = 15.0
POLL_SECONDS = 0.05


class Logins:
    def __init__(self, panes: Panes, events: EventBus) -> None:
        self._panes = panes
        self._events = events

    async def ask(self, host: Host, workspace: Workspace) -> Pane | None:
        """Returns the pane once ssh asks something there. It connects when that is answered.

        If ssh ends without a question, this connects or raises at once.
        """
        ssh = host.ssh
        launch = Launch(ssh.login(), str(ssh.folder), title=f"ssh {host.name}")
        pane = self._panes.open(launch, workspace, focus=True, caller_env=None)
        with suppress(TimeoutError):
            async with asyncio.timeout(QUESTION_SECONDS):
                while pane.alive and not _asks(pane):
                    await asyncio.sleep(POLL_SECONDS)
        if not pane.alive:
            await self._finish(host, pane)
            return None
        host.note_failure(NeedsLogin(f"ssh has a question for you in the tab `{pane.title}`."))
        spawn(self._finish_later(host, pane))
        return pane

    async def _finish_later(self, host: Host, pane: Pane) -> None:
        ended = asyncio.Event()

        def note(event: PaneExited) -> None:
            if event.pane is pane:
                ended.set()

        unsubscribe = self._events.subscribe(PaneExited, note)
        try:
            if pane.alive:
                await ended.wait()
            await self._finish(host, pane)
            self._events.publish(Notice(f"{host.name} is connected."))
        except VibeLinkError as error:
            host.note_failure(error)
            self._events.publish(Notice(f"{host.name} is not connected. {error}", "warning"))
        finally:
            unsubscribe()

    async def _finish(self, host: Host, pane: Pane) -> None:
        status, said = pane.exit_code, pane.terminal.history_text(None)
        await self._panes.close(pane)
        if status != 0:
            error = explain(host.address, said)
            raise Denied(error.cause) if isinstance(error, NeedsLogin) else error
        await host.connect(start_server=True)


def _asks(pane: Pane) -> bool:
    """A question leaves the cursor behind it, and a banner or an error ends its line."""
    return pane.terminal.cursor.x > 0
