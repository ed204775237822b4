"""What systemd will do at logout, read from a made-up root folder."""

import os
import pwd

import pytest

from vibelink_tui.wire import login

SESSION = "0::/user.slice/user-1000.slice/session-4.scope\n"
SCOPE = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/run-r1.scope\n"
CONFIG, LINGER = (
    "etc/systemd/logind.conf",
    f"var/lib/systemd/linger/{pwd.getpwuid(os.getuid()).pw_name}",
)


@pytest.mark.parametrize(
    ("cgroup", "files", "ends"),
    [
        ("0::/\n", {}, False),
        (SESSION, {}, True),
        (SESSION, {CONFIG: "#KillUserProcesses=no"}, False),
        (SESSION, {CONFIG: "#KillUserProcesses=no\nKillUserProcesses=yes"}, True),
        (
            SESSION,
            {CONFIG: "KillUserProcesses=1", f"{CONFIG}.d/a.conf": "KillUserProcesses=0"},
            False,
        ),
        (SCOPE, {}, True),
        (SCOPE, {LINGER: ""}, False),
    ],
)
def test_whether_a_process_ends_at_logout(tmp_path, cgroup, files, ends):
    for name, text in {"proc/7/cgroup": cgroup, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert login.ends_at_logout(7, str(tmp_path)) is ends


def test_a_scope_is_used_only_with_lingering(tmp_path, monkeypatch):
    (tmp_path / "systemd-run").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert login.outlasting_prefix(str(tmp_path)) == []
    (tmp_path / LINGER).parent.mkdir(parents=True)
    (tmp_path / LINGER).touch()
    assert login.outlasting_prefix(str(tmp_path))[1:3] == ["--user", "--scope"]
