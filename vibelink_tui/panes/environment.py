"""The environment that a new pane starts with."""

import os
import pwd
import re
import shutil
import sys
from collections.abc import Mapping

from vibelink_tui import __version__
from vibelink_tui.wire.paths import Paths

# These say "you are inside that agent, multiplexer or terminal", which a pane is not. Inherited,
# they switch off Claude's transcripts or make a main agent look nested. Settings such as
# CLAUDE_CONFIG_DIR are the user's, and stay.
MARKERS = re.compile(
    r"""
    AGENT | AI_AGENT | CLAUDECODE | CLAUDE_(ENV_FILE|PID|PROJECT_DIR)
    | CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|EXECPATH|SESSION_\w+|SSE_PORT)
    | CODEX_(CI|SANDBOX\w*|SESSION_ID|THREAD_ID) | CURSOR_(AGENT|TRACE_ID)
    | GEMINI_(CLI|CLI_IN_SHELL|CLI_NO_RELAUNCH|PROJECT_DIR|SESSION_ID) | GROK_HOOK_EVENT
    | HERMES_SESSION_\w+ | OMPCODE | OPENCODE(_PID)? | PI_(CODING_AGENT|SESSION_\w+)
    | TMUX(_PANE)? | STY | WINDOW | ZELLIJ(_PANE_ID|_SESSION_NAME)?
    | HERDR_ENV | (HERDR|CMUX)_(\w+_ID|SOCKET\w*)
    | ALACRITTY_(SOCKET|WINDOW_ID) | GHOSTTY_RESOURCES_DIR | ITERM_(PROFILE|SESSION_ID)
    | KITTY_(PID|WINDOW_ID) | KONSOLE_\w+ | LC_TERMINAL(_VERSION)? | TERM_SESSION_ID
    | TERMINAL_EMULATOR | TERMCAP | VTE_VERSION | WEZTERM_PANE | WT_(PROFILE_ID|SESSION)
    | COLUMNS | LINES | OLDPWD | _
    """,
    re.VERBOSE,
)

# These belong to one login. When the latest client lacks one, the server's own is stale.
LOGIN_VARIABLES = re.compile(
    r"(WAYLAND_)?DISPLAY|KRB5CCNAME|WINDOWID|XAUTHORITY"
    r"|SSH_(AGENT_PID|ASKPASS|AUTH_SOCK|CLIENT|CONNECTION|TTY)"
)


class Environment:
    def __init__(self, paths: Paths, at_start: Mapping[str, str]) -> None:
        self._paths = paths
        self._at_start = dict(at_start)
        self.latest = dict(at_start)  # as the client that attached last has it

    def adopt(self, client: Mapping[str, str]) -> None:
        lasting = {n: v for n, v in self._at_start.items() if not LOGIN_VARIABLES.fullmatch(n)}
        self.latest = lasting | dict(client)

    def for_pane(self, caller: Mapping[str, str] | None = None) -> dict[str, str]:
        """`caller` is a script that asked for the pane. What it has changed counts too."""
        env = self.latest | self._changes_of(caller or {})
        env = {n: v for n, v in env.items() if n and not MARKERS.fullmatch(n)}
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
