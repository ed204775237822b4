"""The environment that a new pane starts with."""

import os
import pwd
import shutil
import sys
from collections.abc import Mapping
from fnmatch import fnmatchcase

from vibelink_tui import __version__
from vibelink_tui.wire.paths import Paths

# These say "you are inside that agent, multiplexer or terminal", which a pane is not. Inherited,
# they switch off Claude's transcripts or make a main agent look nested. Settings such as
# CLAUDE_CONFIG_DIR are the user's, and stay.
MARKERS = ["AGENT", "AI_AGENT", "CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CODEX_CI", "CODEX_SANDBOX*", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CURSOR_AGENT", "CURSOR_TRACE_ID", "GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_PROJECT_DIR", "GEMINI_SESSION_ID", "GROK_HOOK_EVENT", "HERMES_SESSION_*", "OMPCODE", "OPENCODE", "OPENCODE_PID", "PI_CODING_AGENT", "PI_SESSION_*", "TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME", "HERDR_ENV", "HERDR_*_ID", "HERDR_SOCKET_PATH", "CMUX_*_ID", "CMUX_SOCKET*", "ALACRITTY_SOCKET", "ALACRITTY_WINDOW_ID", "GHOSTTY_RESOURCES_DIR", "ITERM_PROFILE", "ITERM_SESSION_ID", "KITTY_PID", "KITTY_WINDOW_ID", "KONSOLE_*", "LC_TERMINAL", "LC_TERMINAL_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR", "TERMCAP", "VTE_VERSION", "WEZTERM_PANE", "WT_PROFILE_ID", "WT_SESSION", "COLUMNS", "LINES", "OLDPWD", "_"]

# These belong to one login. When the latest client lacks one, the server's own is stale.
LOGIN_VARIABLES = frozenset(
    ["DISPLAY", "KRB5CCNAME", "SSH_AGENT_PID", "SSH_ASKPASS", "SSH_AUTH_SOCK", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "WAYLAND_DISPLAY", "WINDOWID", "XAUTHORITY"]
)


class Environment:
    def __init__(self, paths: Paths, at_start: Mapping[str, str]) -> None:
        self._paths = paths
        self._at_start = dict(at_start)
        self.latest = dict(at_start)  # as the client that attached last has it

    def adopt(self, client: Mapping[str, str]) -> None:
        lasting = {n: value for n, value in self._at_start.items() if n not in LOGIN_VARIABLES}
        self.latest = lasting | dict(client)

    def for_pane(self, caller: Mapping[str, str] | None = None) -> dict[str, str]:
        """`caller` is a script that asked for the pane. What it has changed counts too."""
        env = self.latest | self._changes_of(caller or {})
        env = {n: v for n, v in env.items() if n and not any(fnmatchcase(n, m) for m in MARKERS)}
        env |= {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "TERM_PROGRAM": "VibeLink",
            "TERM_PROGRAM_VERSION": __version__,
            "VIBELINK_CLI_EXE": self._paths.launcher,
        }
        if self._paths.config_dir == self._paths.data_dir:
            env["VIBELINK_HOME"] = self._paths.data_dir
        path = env.get("PATH", os.defpath)
        if not shutil.which("vibelink", path=path):  # skills tell agents to run it by name
            env["PATH"] = path + os.pathsep + os.path.dirname(self._paths.launcher)
        return env

    def default_shell(self) -> tuple[str, ...]:
        try:
            registered = pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            registered = ""
        shells = (self.latest.get("SHELL", ""), registered)
        shell = next((name for name in shells if shutil.which(name)), "/bin/sh")
        # As each platform's terminals do. On Linux a login shell would also reset PATH.
        return (shell, "-l") if sys.platform == "darwin" else (shell,)

    def _changes_of(self, caller: Mapping[str, str]) -> dict[str, str]:
        if "VIBELINK_PANE_ID" in caller:  # the rest may be an agent's own doing
            return {"PATH": caller["PATH"]} if "PATH" in caller else {}
        return {n: value for n, value in caller.items() if self._at_start.get(n) != value}
