"""What logging out does to a server, and how one is started so that it lasts."""

import os
import pwd
import re
import shutil
import sys
from contextlib import suppress

_LOGIN_SCOPE = re.compile(r"/session-[^/]+\.scope$", re.M)
_KILL_SETTING = re.compile(r"^(#?)\s*KillUserProcesses\s*=\s*(\w+)", re.M)
_CONFIG_FOLDERS = ("usr/lib/systemd", "run/systemd", "etc/systemd")  # weakest first
_TASK_BOOTSTRAP_PORT = 4


def outlasting_prefix(root: str = "/") -> list[str]:
    """What to put before a server's command. Without lingering a scope would only die sooner."""
    program = shutil.which("systemd-run")
    if program and _lingers(root):
        return [program, "--user", "--scope", "--quiet", "--collect", "--"]
    return []


def ends_at_logout(pid: int, root: str = "/") -> bool:
    """Whether systemd will end that process when its user logs out."""
    cgroups = _text(root, f"proc/{pid}/cgroup")
    if "/user@" in cgroups:
        return not _lingers(root)
    return bool(_LOGIN_SCOPE.search(cgroups)) and _kills_user_processes(root)


def leave_launchd_session() -> None:
    """On macOS, move to the per-user context. In the login's, panes lose DNS after a logout."""
    if sys.platform != "darwin":
        return
    import ctypes

    with suppress(OSError, AttributeError, ValueError):
        system, port = ctypes.CDLL(None), ctypes.c_uint
        current, root, user = port.in_dll(system, "bootstrap_port"), port(), port()
        task = port.in_dll(system, "mach_task_self_")
        if not (
            system.bootstrap_get_root(current, ctypes.byref(root))
            or system.bootstrap_look_up_per_user(root, None, os.getuid(), ctypes.byref(user))
            or system.task_set_special_port(task, _TASK_BOOTSTRAP_PORT, user)
        ):
            current.value = user.value


def _lingers(root: str) -> bool:
    try:
        user = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return False
    return os.path.exists(os.path.join(root, "var/lib/systemd/linger", user))


def _kills_user_processes(root: str) -> bool:
    """A distribution writes its own default into logind.conf as a comment. systemd's is yes."""
    files = [f"{folder}/logind.conf" for folder in _CONFIG_FOLDERS]
    drop_ins = {}
    for folder in _CONFIG_FOLDERS:
        with suppress(OSError):
            for name in os.listdir(os.path.join(root, folder, "logind.conf.d")):
                drop_ins[name] = f"{folder}/logind.conf.d/{name}"
    files += [drop_ins[name] for name in sorted(drop_ins) if name.endswith(".conf")]
    found = [match for file in files for match in _KILL_SETTING.findall(_text(root, file))]
    values = [value for comment, value in found if not comment] or [value for _, value in found]
    return not values or values[-1].lower() in ("yes", "true", "on", "1")


def _text(root: str, path: str) -> str:
    try:
        with open(os.path.join(root, path), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
