"""Who is speaking? Everything that an agent starts inherits the pane's ids, so ancestry decides."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from vibelink_tui.adapters.catalog import Adapter, Adapters
from vibelink_tui.panes.launch import SHELLS, Launch


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    argv: tuple[str, ...]
    on_terminal: bool = True  # the pane's

    @property
    def is_shell(self) -> bool:
        return bool(self.argv) and os.path.basename(self.argv[0]).lstrip("-") in SHELLS

    @property
    def is_interactive_shell(self) -> bool:
        return self.is_shell and Launch(("sh", *self.argv[1:]), "").is_shell


@dataclass(frozen=True, slots=True)
class Run:
    """A process that an adapter recognises as its agent."""

    pid: int
    adapter: Adapter
    command: tuple[str, ...]

    @property
    def resumes(self) -> str | None:
        return self.adapter.launch.conversation_in(self.command[1:])

    @property
    def headless(self) -> bool:
        return self.adapter.program.is_headless(self.command, self.adapter.launch)


def run_of(process: Process, adapters: Adapters) -> Run | None:
    found = adapters.recognise(process.argv)
    return found and Run(process.pid, *found)


@dataclass(frozen=True, slots=True)
class Ancestry:
    """A reporter's ancestors, nearest first. For one inside a pane they end with its program."""

    ancestors: tuple[Process, ...] = ()
    inside: bool = False

    def runs(self, adapters: Adapters) -> list[Run]:
        """The agents among the ancestors within the pane, nearest first."""
        found = (run_of(process, adapters) for process in self.ancestors if self.inside)
        return [run for run in found if run]

    def passes_through_shared_server(self, adapter: Adapter) -> bool:
        commands = (adapter.program.command_in(p.argv) for p in self.ancestors if not p.on_terminal)
        return any(command and adapter.program.is_shared_server(command) for command in commands)

    def is_below(self, known: "Ancestry") -> bool:
        """Whether this reporter hangs lower in the same program than one that is known to be it."""
        if not (self.inside and known.inside):
            return False
        theirs = [process.pid for process in known.ancestors]
        for index, process in enumerate(self.ancestors):
            if process.pid in theirs:
                between = known.ancestors[: theirs.index(process.pid)]
                lower = _depth(self.ancestors[:index]) > _depth(between)
                return lower and not process.is_interactive_shell
        return False


def why_not_the_panes_agent(runs: Sequence[Run], claimed: Adapter | None) -> str | None:
    """What the agents among a reporter's ancestors say against it, if anything."""
    if claimed and (other := next((run for run in runs if run.adapter is not claimed), None)):
        return f"it comes from under {other.adapter.name}"
    if runs and runs[0].headless and not runs[-1].headless:
        return "a nested headless run"
    return None


def _depth(processes: Sequence[Process]) -> tuple[int, int]:
    """Shells come and go around a hook, so other programs weigh more."""
    return sum(not process.is_shell for process in processes), len(processes)
