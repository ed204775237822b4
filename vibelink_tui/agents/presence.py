"""Notices an agent's process arriving in a pane and leaving it."""

import asyncio
import os

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.agents import process_tree
from vibelink_tui.agents.speaker import Ancestry, Process, Run, run_of
from vibelink_tui.agents.tracker import Tracker
from vibelink_tui.panes.pane import Pane
from vibelink_tui.ptys import processes

MAX_SEARCHES_PER_JOB = 3
# A hook's own script ends with its report. A process that outlives one by this much is the agent.
OUTLIVES_HOOK_SECONDS = 0.5


class AgentProcess:
    def __init__(self, pane: Pane, tracker: Tracker, adapters: Adapters) -> None:
        self._pane = pane
        self._tracker = tracker
        self._adapters = adapters
        self._host: int | None = None  # the process whose end is the agent's end
        self._wrapper: int | None = None  # a shell script around it, which may outlive it
        self._candidate: int | None = None  # for host
        self.next_look: float | None = None
        self._plain_job: Process | None = None  # the last that was found to be no agent
        self._searched_job: int | None = None
        self._searches = 0

    @property
    def in_foreground(self) -> bool:
        foreground = self._pane.foreground_pid()
        if self._host is None or foreground is None:
            return True
        return process_tree.gets_keys(self._host, foreground)

    @property
    def watched_pids(self) -> list[int | None]:
        return [self._host, self._wrapper, self._pane.agent_pid]

    def recall(self, watched_pids: list[int | None]) -> None:
        self._host, self._wrapper, self._pane.agent_pid = watched_pids

    def look(self) -> None:
        """See whether the agent is still there, or whether one has come."""
        self.check_still_there()
        if self.next_look is not None and processes.clock() >= self.next_look:
            self.next_look = None
            if self._candidate and process_tree.is_at_work(self._candidate):
                self._host = self._candidate
        if not self._recognised:
            job = process_tree.describe(self._pane.foreground_pid() or self._pane.pid)
            if job and job != self._plain_job:
                self._plain_job = job
                self._consider(run_of(job, self._adapters))

    def signal_came(self) -> None:
        """A title or a status is a reason to look harder: under `npx`, or a user's script."""
        pid = self._pane.foreground_pid() or self._pane.pid
        if pid != self._searched_job:
            self._searched_job, self._searches = pid, 0
        if self._tracker.is_suspended:
            self.check_still_there()
        if self._recognised or self._searches >= MAX_SEARCHES_PER_JOB:
            return
        self._searches += 1
        self.look()
        if job := self._possible_wrapper:
            self._consider(self._run_below(job))

    async def search(self) -> None:
        """Look as hard without a signal, since some agents send none before their first prompt."""
        if job := self._possible_wrapper:
            run = await asyncio.to_thread(self._run_below, job)
            if job == self._possible_wrapper:
                self._consider(run)

    @property
    def _possible_wrapper(self) -> Process | None:
        job = self._plain_job
        return job if job and not job.is_interactive_shell and not self._recognised else None

    def _run_below(self, job: Process) -> Run | None:
        runs = (run_of(p, self._adapters) for p in process_tree.descendants(job.pid))
        return next((run for run in runs if run and process_tree.gets_keys(run.pid, job.pid)), None)

    def command_entered(self) -> None:
        """Under a pty wrapper the job stays the same, whatever its shell starts."""
        self._searches = 0

    @property
    def _recognised(self) -> bool:
        return bool(self._tracker.occupant and self._tracker.occupant.run)

    def check_still_there(self) -> None:
        tracker, host, now = self._tracker, self._host, processes.clock()
        if tracker.occupant is None and not tracker.is_suspended:
            self._host = self._wrapper = self._pane.agent_pid = None
        elif (host is None or process_tree.is_at_work(host)) and not self._shell_is_back():
            if tracker.is_suspended:
                tracker.process_continued(now)
                self._pane.agent_pid = host if self._recognised else None
        elif host is None or not process_tree.is_suspended(host):
            self._host = self._wrapper = self._pane.agent_pid = None
            tracker.process_gone("exited", now)
        elif not tracker.is_suspended:
            self._pane.agent_pid = None
            tracker.process_suspended(now)

    def reported_from(self, ancestry: Ancestry) -> None:
        """Learn from a report's ancestors which process the agent is."""
        if (occupant := self._tracker.occupant) and occupant.run:
            self._pane.check_foreground()
        elif runs := ancestry.runs(self._adapters):
            self._recognise(runs[-1])
        elif ancestry.inside and (job := _job_under_pty_wrapper(ancestry)):
            self._host = self._host if self._is_hosting else job
        elif ancestry.inside and not self._is_hosting:
            job = self._pane.foreground_pid()
            if job != self._pane.pid and any(process.pid == job for process in ancestry.ancestors):
                self._host = job
            self._note_wrapper()
            programs = [process.pid for process in ancestry.ancestors if not process.is_shell]
            if self._wrapper and programs:
                self._candidate = programs[-1]
                self.next_look = processes.clock() + OUTLIVES_HOOK_SECONDS

    def is_headless_job(self, ancestry: Ancestry) -> bool:
        """Whether a report is from a headless run that the user started as the pane's own job."""
        runs = ancestry.runs(self._adapters)
        own = (self._pane.pid, self._pane.foreground_pid())
        return bool(runs) and runs[-1].pid in own and all(run.headless for run in runs)

    def status_came(self) -> None:
        """An unknown program's in-band status lasts as long as the job that sent it."""
        job = self._pane.foreground_pid()
        if self._tracker.occupant and self._host is None and job != self._pane.pid:
            self._host = job

    @property
    def _is_hosting(self) -> bool:
        return self._host is not None and not self._tracker.is_suspended

    def _shell_is_back(self) -> bool:
        """With no job control, as in `sh -c 'agent; exec sh'`, this is the only sign."""
        wrapper = process_tree.describe(self._wrapper)
        return wrapper is not None and wrapper.is_interactive_shell

    def _note_wrapper(self) -> None:
        job = process_tree.describe(self._pane.foreground_pid())
        self._wrapper = job.pid if job and job.is_shell and not job.is_interactive_shell else None

    def _consider(self, run: Run | None) -> None:
        if run and not run.headless and not process_tree.is_suspended(run.pid):
            self._recognise(run)

    def _recognise(self, run: Run) -> None:
        self._pane.agent_pid = run.pid
        self._pane.check_foreground()
        executable = run.command[0]
        if os.sep in executable:
            executable = os.path.normpath(os.path.join(self._pane.cwd, executable))
            if not os.access(executable, os.X_OK):  # a script that was handed to its interpreter
                executable = run.adapter.program.executables[0]
        env = process_tree.environment_of(run.pid)
        self._tracker.process_seen(run, executable, env, processes.clock())
        # The pane reports the end of its own program.
        self._host = None if run.pid == self._pane.pid else run.pid
        self._note_wrapper()
        self._plain_job = None


def _job_under_pty_wrapper(ancestry: Ancestry) -> int | None:
    """The reporter's job, if that runs on another terminal than the pane's."""
    inner = (p for p in ancestry.ancestors if not (p.on_terminal or p.is_interactive_shell))
    return next((p.pid for p in inner if processes.foreground_group_of(p.pid) == p.pid), None)
