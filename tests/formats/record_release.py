"""Has a release write a data folder, and keeps it as the archive that the tests open.

python -m tests.formats.record_release 93bb990
"""

import io
import shutil
import site
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

from tests.support import Home, wait_until
from tests.support.repos import Repo

ROOT = Path("/tmp/vibelink-release")  # the archive holds this path, and the tests replace it
HERE = Path(__file__).parent
ACME = '#!/bin/sh\necho "acme runs with: $*"\nwhile read -r line; do :; done\n'


def install(archive, root):
    """A release's `vibelink`, from a tar of its source, with this environment's packages."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as source:
        source.extractall(root / "source")
    venv.create(root / "venv", symlinks=True)
    (root / "packages").symlink_to(site.getsitepackages()[0])
    packages = next(root.glob("venv/lib/*/site-packages"))
    (packages / "release.pth").write_text(f"{root}/source\n{root}/packages\n")
    program = "import sys\nfrom vibelink_tui.cli import main\nsys.exit(main())\n"
    return executable(root / "venv/bin/vibelink", f"#!{root}/venv/bin/python\n{program}")


def executable(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def use(home):
    """A morning's work, which ends in a crash."""
    setup = '[worktree]\nsetup = "echo prepared > prepared.txt"\n'
    Repo.create(home.project, {"app.py": "one\n", ".vibelink.toml": setup})
    home.configure('prefix = "ctrl+a"\n')
    shutil.copytree(HERE / "v1/adapters", home.data / "adapters")
    home.env["PATH"] += f":{executable(ROOT / 'bin/acme', ACME).parent}"
    home.start().json("workspace", "create", "--name", "shop", "--folder", home.project)

    shell = home.create(flags=["--title", "shell"])
    home.send(shell, "echo from-$((40+2))")
    home.wait(shell, "--text", "from-42")
    home.json("terminal", "split", "--pane", shell["id"], "--title", "beside")

    agent = home.create("acme", "--model", "big", flags=["--title", "agent"])
    home.wait(agent, "--text", "acme runs")
    home.report(agent, "working", "acme", {"session_id": "c41", "prompt": "Count on. 둘"})
    (home.project / "app.py").write_text("one\ntwo\n")
    home.report(agent, "complete", "acme", {"session_id": "c41", "prompt_response": "I added two."})
    (item,) = home.json("review", "list")
    assert "+two" in home.json("review", "diff", item["id"])["patch"]
    home.json("review", "done", item["id"])

    busy = home.create("cat", flags=["--title", "busy"])
    home.report(busy, "working")
    home.json("agent", "prompt", "--pane", busy["id"], "--text", "Then write the docs.")
    home.report(busy, "complete", payload={"vibelinkError": "Out of credit."})
    wait_until(lambda: "failed" in (home.data / "prompts.json").read_text())

    fresh = home.json("agent", "start", "acme", "--worktree", "topic", "--prompt", "Begin.")
    home.json("terminal", "rename", "--pane", fresh["id"], "--title", "set-up")
    home.wait(fresh, "--text", "[y/N]")
    home.json("worktree", "create", "--branch", "spare")
    wait_until(lambda: len(list(home.data.glob("scrollback/*"))) >= 5)

    home.kill()
    home.report(agent, "complete", "acme", {"session_id": "c41", "prompt_response": "Spooled."})


def impersonal(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return None if entry.name.endswith(".sample") else entry


def main(commit):
    ROOT.mkdir()
    try:
        source = subprocess.check_output(["git", "archive", commit], cwd=HERE.parents[1])
        home = Home(ROOT, install(source, ROOT))
        try:
            use(home)
        finally:
            home.close()
        launcher = Path(home.paths.launcher)  # the one file that names a path outside ROOT
        launcher.write_text(launcher.read_text().replace(sys.base_prefix, "/usr"))
        with tarfile.open(HERE / f"release_{commit}.tar.gz", "w:gz") as archive:
            for name in ("bin", "project", "vibelink"):
                archive.add(ROOT / name, name, filter=impersonal)
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(*sys.argv[1:])
