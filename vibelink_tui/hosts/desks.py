"""The tasks of all machines. An id says whose desk it is, so no key can act on the wrong one."""

from collections.abc import Iterator

from vibelink_tui.base.host_ids import host_of
from vibelink_tui.hosts.service import Hosts
from vibelink_tui.panes.pane import Pane
from vibelink_tui.review.items import Item
from vibelink_tui.tasks.desk import TaskDesk
from vibelink_tui.tasks.task import Task


class Desks:
    def __init__(self, local: TaskDesk, hosts: Hosts) -> None:
        self._local = local
        self._hosts = hosts

    def __iter__(self) -> Iterator[TaskDesk]:
        return iter([self._local, *(followed.tasks for followed in self._hosts)])

    def __getitem__(self, task: Task) -> TaskDesk:
        """Raises if its host has been removed."""
        return owner.tasks if (owner := self._hosts.acting_for(task.id)) else self._local

    def task(self, task_id: str) -> Task | None:
        return desk.get(task_id) if (desk := self._having(task_id)) else None

    def task_of_pane(self, pane: Pane) -> Task | None:
        return desk.of_pane(pane) if (desk := self._having(pane.id)) else None

    def task_of_item(self, item: Item) -> Task | None:
        return desk.of_item(item) if (desk := self._having(item.pane_id)) else None

    def agent_pane(self, task: Task) -> Pane | None:
        """The agent that was active last."""
        panes = desk.panes_of(task) if (desk := self._having(task.id)) else ()
        agents = {pane: pane.status.since for pane in panes if pane.status}
        return max(agents, key=agents.__getitem__, default=None)

    def _having(self, any_id: str) -> TaskDesk | None:
        if host_of(any_id) is None:
            return self._local
        return owner.tasks if (owner := self._hosts.owner_of(any_id)) else None
