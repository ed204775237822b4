"""Runs git in a tab, where the user's hooks, signing and ssh can ask for a passphrase."""

import asyncio
from collections.abc import Sequence

from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.git.command import Git, GitRefused
from vibelink_tui.panes.events import PaneExited
from vibelink_tui.panes.launch import Launch
from vibelink_tui.panes.panes import Panes
from vibelink_tui.tasks.fix_prompts import end_of
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task

PATIENCE_SECONDS = 3.0  # after which it may be waiting for an answer
_WITH_TERMINAL = ("/bin/sh", "-c", 'GPG_TTY=$(tty) exec "$@"', "sh")


class GitInPane:
    def __init__(self, tasks: Tasks, panes: Panes, events: EventBus) -> None:
        self._tasks = tasks
        self._panes = panes
        self._events = events

    async def run(self, task: Task, git: Git, args: Sequence[str]) -> None:
        """As `git` would run it. Raises GitRefused with what the tab showed."""
        options = [word for key, value in git.config.items() for word in ("-c", f"{key}={value}")]
        launch = Launch(
            (*_WITH_TERMINAL, "git", *options, *args),
            str(git.folder),
            git.env,
            title=f"git {args[0]} {task.branch}",
            rerun_argv=("true",),
        )
        pane, ended = self._panes.open(launch, self._tasks.workspace_of(task)), asyncio.Event()

        def on_exit(event: PaneExited) -> None:
            if event.pane is pane:
                ended.set()

        unsubscribe = self._events.subscribe(PaneExited, on_exit)
        notice = Notice(f"`git {args[0]}` is running in its tab, and may need an answer.")
        timer = asyncio.get_running_loop().call_later(
            PATIENCE_SECONDS, self._events.publish, notice
        )
        self._tasks.update(task, git_pane_id=pane.id)
        try:
            await ended.wait()
            code, shown = pane.exit_code, pane.terminal.screen_text().strip()
        finally:
            timer.cancel()
            unsubscribe()
            self._tasks.update(task, git_pane_id=None)
            await self._panes.close(pane)
        if code is None:
            raise GitRefused(f"The tab of `git {args[0]}` was closed.")
        if code:
            raise GitRefused(end_of(shown) or f"git {args[0]} failed")
