"""The environment that a new pane starts with: what a fresh terminal in its folder would have.

Only terminals and scripts can tell us the user's variables, and each has some of its own project's
among them. So a workspace follows the terminal that was opened in it. One that has had none gets
what all the others agree on. Values are never written to disk, since many are secrets.
"""

import os
import pwd
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path, PurePath

from vibelink_tui import __version__
from vibelink_tui.panes.ssh_agent import AgentLink
from vibelink_tui.panes.variables import (
    OF_THE_LOGIN,
    OF_THE_USER,
    TOOL_HOMES,
    agreed,
    matching,
    path_outside,
    users_own,
)
from vibelink_tui.panes.workspaces import Workspace, Workspaces
from vibelink_tui.wire.paths import Paths

KEPT_TERMINALS = 100


class Environment:
    def __init__(self, paths: Paths, at_start: Mapping[str, str], workspaces: Workspaces) -> None:
        self._paths = paths
        self._workspaces = workspaces
        self._starter = users_own(at_start)
        self._terminals: dict[str, dict[str, str]] = {}  # by folder, the latest last
        self._scripts: dict[str, dict[str, str]] = {}  # the first to open a pane, by workspace id
        self._ssh_agent = AgentLink(Path(paths.data_dir, "ssh-agent"))
        self._ssh_agent.offer(at_start.get("SSH_AUTH_SOCK"))
        self.latest = dict(at_start)  # as the terminal that attached last has it

    def adopt(self, client: Mapping[str, str]) -> None:
        """A terminal has attached. Its PWD says from where."""
        folder = client.get("PWD", "/")
        self.latest = matching(OF_THE_USER, self._starter) | dict(client)
        self._terminals.pop(folder, None)
        self._terminals[folder] = users_own(client)
        if len(self._terminals) > KEPT_TERMINALS:
            del self._terminals[next(iter(self._terminals))]
        self._ssh_agent.offer(client.get("SSH_AUTH_SOCK"))

    def refresh(self) -> None:
        self._ssh_agent.refresh()

    def for_pane(
        self, caller: Mapping[str, str] | None = None, workspace: Workspace | None = None
    ) -> dict[str, str]:
        """`caller` is a script that asks for the pane. Its PWD says where it runs."""
        workspace = workspace or self._workspaces.current
        if caller is None or self._works_elsewhere(caller, workspace):
            env = self._usual_in(workspace)
        elif "VIBELINK_PANE_ID" in caller:  # all but its PATH may be an agent's own doing
            env = self._usual_in(workspace)
            env["PATH"] = users_own(caller).get("PATH") or env.get("PATH", os.defpath)
        else:
            own = users_own(caller)
            if workspace is not None:
                self._scripts.setdefault(workspace.id, own)
            latest = users_own(self.latest)
            env = matching(OF_THE_USER, latest) | matching(OF_THE_LOGIN, latest) | own
            if not self._terminals:  # a server for scripts alone is set up by its starter
                env = matching(TOOL_HOMES, self._starter) | env
            if not self._terminals or self._ssh_agent.path is None:
                self._ssh_agent.offer(own.get("SSH_AUTH_SOCK"))
        return self._with_ours(env)

    def default_shell(self) -> tuple[str, ...]:
        try:
            registered = pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            registered = ""
        shells = (self.latest.get("SHELL", ""), registered)
        shell = next((name for name in shells if shutil.which(name)), "/bin/sh")
        # As each platform's terminals do. On Linux a login shell would also reset PATH.
        return (shell, "-l") if sys.platform == "darwin" else (shell,)

    def _usual_in(self, workspace: Workspace | None) -> dict[str, str]:
        latest = users_own(self.latest)
        env = self._of_terminal_for(workspace) or self._common(latest, workspace)
        lasting = {name: value for name, value in env.items() if not OF_THE_LOGIN.fullmatch(name)}
        return matching(OF_THE_USER, latest) | lasting | matching(OF_THE_LOGIN, latest)

    def _of_terminal_for(self, workspace: Workspace | None) -> dict[str, str] | None:
        """The latest terminal in the workspace, or else one in the home folder, as at a login."""
        for folder, env in reversed(self._terminals.items()):
            project = self._project_around(folder)
            if project and workspace and project.folder == workspace.folder:
                return env
        return self._terminals.get(os.path.realpath(self.latest.get("HOME", "/")))

    def _common(self, latest: dict[str, str], workspace: Workspace | None) -> dict[str, str]:
        witnesses = [self._starter, *self._terminals.values()]
        if workspace is not None and workspace.id in self._scripts:
            witnesses.append(self._scripts[workspace.id])
        env = agreed(latest, witnesses)
        if workspace is not None and "PATH" not in env and "PATH" in latest:
            others = (w.folder for w in self._projects if not _is_in(workspace.folder, w.folder))
            env["PATH"] = path_outside(latest["PATH"], others)
        return env

    def _works_elsewhere(self, caller: Mapping[str, str], workspace: Workspace | None) -> bool:
        project = self._workspaces.get(caller.get("VIBELINK_SESSION_ID", ""))
        project = project or self._project_around(caller.get("PWD", "/"))
        return bool(project and workspace and project.folder != workspace.folder)

    def _project_around(self, folder: str) -> Workspace | None:
        around = (each for each in self._projects if _is_in(folder, each.folder))
        return max(around, key=lambda each: len(each.folder), default=None)

    @property
    def _projects(self) -> list[Workspace]:
        home = os.path.realpath(self.latest.get("HOME", "/"))
        return [each for each in self._workspaces if not _is_in(home, each.folder)]

    def _with_ours(self, env: dict[str, str]) -> dict[str, str]:
        env |= {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "TERM_PROGRAM": "VibeLink",
            "TERM_PROGRAM_VERSION": __version__,
            "VIBELINK_CLI_EXE": self._paths.launcher,
        }
        if link := self._ssh_agent.path:
            env["SSH_AUTH_SOCK"] = link
        if self._paths.config_dir == self._paths.data_dir:
            env["VIBELINK_HOME"] = self._paths.data_dir
        path = env.get("PATH", os.defpath)
        if not shutil.which("vibelink", path=path):  # skills tell agents to run it by name
            env["PATH"] = path + os.pathsep + os.path.dirname(self._paths.launcher)
        return env


def _is_in(path: str, folder: str) -> bool:
    return PurePath(path).is_relative_to(folder)
