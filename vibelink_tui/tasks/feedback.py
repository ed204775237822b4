"""Hands a failed check or a conflict to the agent that did the work."""

from collections import Counter

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.notices import Notice
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.agent_status import Outcome
from vibelink_tui.prompts.delivery import Delivery
from vibelink_tui.prompts.queue import Prompt
from vibelink_tui.tasks.checks import TurnChecked
from vibelink_tui.tasks.fix_prompts import for_conflict, for_failed_check
from vibelink_tui.tasks.service import Tasks
from vibelink_tui.tasks.task import Task
from vibelink_tui.wire.errors import Conflict, NotFound


def prompt_to_fix(task: Task) -> str | None:
    if task.setback:
        return task.setback.prompt
    if task.check and task.check_state == "failed":
        return for_failed_check(task.check)
    with_base = next((clash for clash in task.conflicts if clash.other == task.base), None)
    return for_conflict(task.base, with_base.files) if with_base else None


class Feedback:
    def __init__(
        self, tasks: Tasks, delivery: Delivery, configuration: Configuration, events: EventBus
    ) -> None:
        self._tasks = tasks
        self._delivery = delivery
        self._configuration = configuration
        self._events = events
        self._rounds: Counter[str] = Counter()  # sent unasked since the check last passed, by task
        events.subscribe(TurnChecked, self._on_checked)

    async def send(self, task: Task) -> Prompt:
        if task.busy:
            raise Conflict(f"{task.branch} is {task.busy}. Wait until that is over.")
        if (text := prompt_to_fix(task)) is None:
            raise Conflict(f"{task.branch} has no failed check, and no conflict with {task.base}.")
        if (pane := self._tasks.agent_pane(task)) is None:
            raise NotFound(f"No agent runs in {task.branch}. Start one in {task.path} first.")
        return await self._delivery.send(pane, text)

    def _on_checked(self, event: TurnChecked) -> None:
        task, limit = event.task, self._configuration.settings.tasks.fix_rounds
        pane, outcome = event.turn.turn.pane, event.turn.turn.outcome
        if task.check is None or task.check.passed:
            del self._rounds[task.id]
        # An agent that was stopped, or has been given other work since, is left alone.
        elif limit and outcome is Outcome.ANSWERED and pane.status and not pane.status.busy:
            self._rounds[task.id] += 1
            if self._rounds[task.id] <= limit:
                spawn(self._delivery.send(pane, for_failed_check(task.check)))
            elif self._rounds[task.id] == limit + 1:
                message = f"{task.title}: the check still fails, and its rounds are used up."
                self._events.publish(Notice(message, "warning"))
