"""A pane or a tab in a few words, as the tab bar, the borders and the sidebar all show it."""

import os
import time
from dataclasses import dataclass, replace

from rich.text import Text

from vibelink_tui.adapters.state import State
from vibelink_tui.base.text import duration, one_line
from vibelink_tui.hosts.desks import Desks
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.elsewhere import shown_in
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Tab, Workspace, Workspaces
from vibelink_tui.review.inbox import Inbox
from vibelink_tui.ui.widgets import theme
from vibelink_tui.ui.widgets.theme import Mark
from vibelink_tui.worktrees.branches import Branches

MAX_WORDS = 80  # characters; titles and prompts can be of any length
NO_MARK_URGENCY = 9


@dataclass(frozen=True, slots=True)
class Summary:
    pane_id: str
    name: str  # its task's title, or else the agent, or else the program's title
    mark: Mark | None = None
    state: str = ""
    age: str = ""
    topic: str = ""  # what tells it from others of its kind
    named: bool = False  # the user chose the topic

    @property
    def urgency(self) -> int:
        return self.mark.urgency if self.mark else NO_MARK_URGENCY


@dataclass(frozen=True, slots=True)
class HostSummary:
    name: str
    error: str | None  # why it is offline
    agents: list[Summary]  # the most urgent first
    others: list[Summary]  # the rest of its panes


class Summaries:
    def __init__(
        self,
        panes: Panes,
        workspaces: Workspaces,
        inbox: Inbox,
        branches: Branches,
        desks: Desks,
        hosts: Hosts,
    ) -> None:
        self._panes = panes
        self._workspaces = workspaces
        self._inbox = inbox
        self._branches = branches
        self._desks = desks
        self._hosts = hosts

    @property
    def offline_hosts(self) -> list[str]:
        return self._hosts.offline()

    def of_hosts(self) -> list[HostSummary]:
        summaries = []
        for followed in self._hosts:
            panes = sorted(map(self.of_pane, followed.panes), key=lambda each: each.urgency)
            agents, others = [p for p in panes if p.mark], [p for p in panes if not p.mark]
            summaries.append(HostSummary(followed.host.name, followed.host.error, agents, others))
        return summaries

    def workspace_of(self, summary: Summary) -> str:
        """Of a host's pane, as in `devbox:api`."""
        pane = self._panes.get(summary.pane_id)
        return self._hosts.workspace_name(pane.workspace_id) if pane else ""

    def is_in(self, pane: Pane, workspace: Workspace | None) -> bool:
        """A host's pane is where the window on it is."""
        shown = self._panes.get(self._hosts.window_id(pane.id))
        return bool(shown and workspace and shown.workspace_id == workspace.id)

    def of_pane(self, pane: Pane) -> Summary:
        if (shown := shown_in(pane)) and (owner := self._hosts.owner_of(shown)):
            there = owner.panes.get(shown)
            if not owner.host.connected:
                task = self._desks.task_of_pane(there) if there else None
                title = one_line(
                    f"{owner.host.name}: {task.title}" if task else pane.title, MAX_WORDS
                )
                return Summary(pane.id, title, theme.OFFLINE, theme.OFFLINE.word)
            if pane.alive and there:
                summary = self.of_pane(there)
                return replace(summary, pane_id=pane.id, name=f"{owner.host.name}: {summary.name}")
        review = self._inbox.mark_of(pane.id)
        review_mark = {"failed": theme.FAILED, "unread": theme.UNREAD, None: None}[review]
        if (status := pane.status or pane.crashed) is None:
            title = one_line(pane.title, MAX_WORDS)
            if pane.alive and pane.rang and not review_mark:
                return Summary(pane.id, title, theme.BELL, theme.BELL.word)
            if pane.alive:
                return Summary(pane.id, title, review_mark)
            if pane.exit_code is None:
                return Summary(pane.id, title, review_mark or theme.STOPPED, "stopped")
            mark = theme.FAILED if pane.exit_code else review_mark or theme.STOPPED
            return Summary(pane.id, title, mark, f"exit {pane.exit_code}")
        mark, label = theme.STATE_MARKS[status.state], status.label
        if pane.status is None or label == theme.FAILED.word:
            mark, label = theme.FAILED, theme.FAILED.word
        elif status.state is State.IDLE:
            mark = theme.STOPPED if status.limit else review_mark or mark
        agent, age = one_line(status.agent, MAX_WORDS), duration(time.time() - status.since)
        if not pane.name and (task := self._desks.task_of_pane(pane)):
            return Summary(pane.id, one_line(task.title, MAX_WORDS), mark, label, age, agent)
        return Summary(
            pane.id,
            agent,
            mark,
            label,
            age,
            one_line(pane.name or self._topic(pane, status.first_prompt), MAX_WORDS),
            named=bool(pane.name),
        )

    def of_tab(self, tab: Tab) -> Summary:
        """A tab speaks for its most urgent pane, under the name that the user gave it."""
        panes = [self._panes[pane_id] for pane_id in tab.pane_ids]
        summaries = [self.of_pane(pane) for pane in panes]
        lead = min(summaries, key=lambda each: (each.urgency, each.pane_id != tab.focused))
        naming = self.naming_pane(tab)
        if (name := naming.name) is None or (shown_in(naming) and name == naming.launch.title):
            return lead
        name = one_line(name, MAX_WORDS)
        return replace(lead, topic=name, named=True) if lead.age else replace(lead, name=name)

    def naming_pane(self, tab: Tab) -> Pane:
        """The pane whose name is the tab's."""
        panes = (self._panes[pane_id] for pane_id in tab.pane_ids)
        return next((pane for pane in panes if pane.name), self._panes[tab.focused])

    def agents_of(self, workspace: Workspace) -> list[Summary]:
        """The most urgent first."""
        panes = (self._panes[pane_id] for pane_id in workspace.pane_ids)
        summaries = (self.of_pane(pane) for pane in panes if not shown_in(pane))  # its host has it
        return sorted((each for each in summaries if each.mark), key=lambda each: each.urgency)

    def tasks_of(self, workspace: Workspace) -> list[Summary]:
        """Its agents that work in a task, the most urgent first."""
        agents = self.agents_of(workspace)
        return [each for each in agents if self._desks.task_of_pane(self._panes[each.pane_id])]

    def place_of(self, workspace: Workspace) -> Text:
        if not os.path.isdir(workspace.folder):
            return Text("folder is gone", theme.BAD)
        return Text(one_line(self._branches.of(workspace.folder) or ""), theme.DIM)

    def _topic(self, pane: Pane, first_prompt: str) -> str:
        """The pane's branch if it is its own. Agents that share one differ by their prompts."""
        branch = self._branches.of(pane.cwd) or ""
        workspace = self._workspaces.get(pane.workspace_id)
        shared = workspace is not None and branch == (self._branches.of(workspace.folder) or "")
        return first_prompt[: MAX_WORDS * 2] or branch if shared else branch or first_prompt
