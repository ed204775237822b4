"""Which of a terminal's variables are the user's, and which belong to that terminal alone."""

import base64
import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

# These say "you are inside that agent", which a pane is not. Inherited, they switch off Claude's
# transcripts or make a main agent look nested. Settings such as CLAUDE_CONFIG_DIR are the user's.
_AGENT_MARKERS = re.compile(
    r"""
    AGENT | AI_AGENT | CLAUDECODE | CLAUDE_(ENV_FILE|PID|PROJECT_DIR)
    | CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|EXECPATH|SESSION_\w+)
    | CODEX_(CI|SANDBOX\w*|SESSION_ID|THREAD_ID) | CURSOR_AGENT
    | GEMINI_(CLI|CLI_IN_SHELL|CLI_NO_RELAUNCH|PROJECT_DIR|SESSION_ID) | GROK_HOOK_EVENT
    | HERMES_SESSION_\w+ | OMPCODE | OPENCODE(_PID)? | PI_(CODING_AGENT|SESSION_\w+)
    """,
    re.VERBOSE,
)

_TERMINAL_MARKERS = re.compile(
    r"""
    TMUX(_PANE)? | STY | WINDOW | ZELLIJ(_PANE_ID|_SESSION_NAME)?
    | HERDR_ENV | (HERDR|CMUX)_(\w+_ID|SOCKET\w*) | CLAUDE_CODE_SSE_PORT | CURSOR_TRACE_ID
    | ALACRITTY_(LOG|SOCKET|WINDOW_ID) | GHOSTTY_(BIN_DIR|RESOURCES_DIR|SHELL_\w+)
    | GNOME_TERMINAL_\w+ | INSIDE_EMACS | ITERM_(PROFILE|SESSION_ID) | KONSOLE_\w+
    | KITTY_(LISTEN_ON|PID|PUBLIC_KEY|SHELL_INTEGRATION|WINDOW_ID) | LC_TERMINAL(_VERSION)?
    | NVIM | PTYXIS_\w+ | TERM_(FEATURES|SESSION_ID) | TERMINAL_EMULATOR | TERMINATOR_\w+
    | TERMCAP | TILIX_ID | VIM_TERMINAL | VSCODE_(INJECTION|NONCE|SHELL_\w+) | VTE_VERSION
    | WARP_(?!API_KEY)\w+ | WEZTERM_(EXECUTABLE\w*|PANE|UNIX_SOCKET) | WT_(PROFILE_ID|SESSION)
    | XTERM_(LOCALE|SHELL|VERSION) | ZED_TERM | __CFBundleIdentifier
    | COLUMNS | GPG_TTY | LINES | OLDPWD | SHLVL | _
    | VIBELINK_(PANE_ID|PANE_INSTANCE_ID|SESSION_ID|TASK_PORT)
    """,
    re.VERBOSE,
)

# What agents set in the shells that they run, so that no tool waits for a person.
_FOR_NOBODY = re.compile(
    r"""
    (NO|FORCE)_COLOR | CLICOLOR | CI | DEBIAN_FRONTEND | GCM_INTERACTIVE | \w*PAGER
    | GIT_(ASKPASS|EDITOR|MERGE_AUTOEDIT|OPTIONAL_LOCKS|SEQUENCE_EDITOR|TERMINAL_PROMPT)
    | GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)
    """,
    re.VERBOSE,
)
_NO_EDITORS = ("true", "false", ":", "cat")

# These belong to one login, so only the latest terminal has them right.
OF_THE_LOGIN = re.compile(
    r"(WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|KRB5CCNAME|WINDOWID|XAUTHORITY"
    r"|SSH_(AGENT_PID|ASKPASS|AUTH_SOCK|CLIENT|CONNECTION|TTY)"
)

# These are never a project's, and no pane should go without them.
OF_THE_USER = re.compile(r"HOME|LANG(UAGE)?|LC_\w+|LOGNAME|PATH|SHELL|TMPDIR|TZ|USER|XDG_\w+")

# These say where a tool keeps its settings, as CLAUDE_CONFIG_DIR and CODEX_HOME do.
TOOL_HOMES = re.compile(r"\w+_(CONFIG_DIR|HOME)")


def users_own(env: Mapping[str, str]) -> dict[str, str]:
    """`env` without what its terminal, an agent or direnv has put there."""
    under_agent = any(map(_AGENT_MARKERS.fullmatch, env)) or env.get("GIT_EDITOR") == "true"

    def belongs(name: str, value: str) -> bool:
        if _AGENT_MARKERS.fullmatch(name) or _TERMINAL_MARKERS.fullmatch(name):
            return False
        no_editor = name in ("EDITOR", "VISUAL") and value in _NO_EDITORS
        return bool(name) and not (under_agent and (no_editor or _FOR_NOBODY.fullmatch(name)))

    return {name: value for name, value in _before_direnv(env).items() if belongs(name, value)}


def has_true_colour(env: Mapping[str, str]) -> bool:
    """Windows Terminal sets no COLORTERM, and ssh passes on only TERM and the LC_ variables."""
    modern = ("direct", "kitty", "ghostty", "alacritty", "wezterm")
    return (
        env.get("COLORTERM") in ("truecolor", "24bit")
        or any(name in env.get("TERM", "") for name in modern)
        or "WT_SESSION" in env
        or env.get("LC_TERMINAL") == "iTerm2"
    )


def matching(pattern: re.Pattern[str], env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if pattern.fullmatch(name)}


def agreed(first: Mapping[str, str], others: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The variables of `first` that all the others have too, with the same value."""
    return {n: value for n, value in first.items() if all(o.get(n) == value for o in others)}


def path_outside(path: str, folders: Iterable[str]) -> str:
    """A PATH without its entries in `folders`, such as another project's virtual environment."""
    entries = path.split(os.pathsep)
    for folder in folders:
        entries = [entry for entry in entries if not PurePath(entry).is_relative_to(folder)]
    return os.pathsep.join(entries)


def _before_direnv(env: Mapping[str, str]) -> dict[str, str]:
    """direnv notes what it changed in DIRENV_DIFF: the previous values, and the new ones."""
    try:
        diff = json.loads(zlib.decompress(base64.urlsafe_b64decode(env["DIRENV_DIFF"])))
        kept = {name: value for name, value in env.items() if name not in diff["n"]}
        restored = kept | {str(name): str(value) for name, value in diff["p"].items()}
    except (KeyError, ValueError, TypeError, AttributeError, zlib.error):
        return dict(env)
    return {name: value for name, value in restored.items() if name != "DIRENV_DIFF"}
