"""Chrome for Windows, with stand-ins for the two programs that WSL provides."""

import os
from pathlib import Path

from vibelink_tui.browser import package, wsl
from vibelink_tui.browser.downloads import Download


def test_files_are_named_as_windows_names_them(tmp_path, monkeypatch, request):
    programs = {
        "wslpath": rf'[ "$1" = -w ] && printf "%s\n" "W:$2" || echo {tmp_path}/"${{2#C:}}"',
        "powershell.exe": r"printf 'C:Downloads\r\n'",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WSL_DISTRO_NAME", "Debian")
    wsl.downloads_folder.cache_clear()
    request.addfinalizer(wsl.downloads_folder.cache_clear)
    (tmp_path / "Downloads").mkdir()
    (saved := tmp_path / "Downloads/report (1).csv").write_text("a,b")

    assert Download("report.csv", "", "completed", 3).describe(None)["path"] == str(saved)
    assert package.setup_steps(Path("/wsl/extension"))[-1].endswith("W:/wsl/extension")
