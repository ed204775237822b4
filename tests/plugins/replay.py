"""Run a plugin, as the installer lays it out, on captured events, and collect what it reports."""

import json
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ADAPTERS = HERE.parent.parent / "adapters"
PANE_IDS = {"VIBELINK_SESSION_ID": "w", "VIBELINK_PANE_ID": "p", "VIBELINK_PANE_INSTANCE_ID": "i"}
# Stands in for `vibelink`. The files are named after its pid, since reports run side by side.
RECORDER = """\
#!/bin/sh
echo "$@" > "$0.$$.arguments"
command -p cat > "$0.$$.payload"
"""


@dataclass(frozen=True)
class Host:
    agent: str
    captures: str
    plugin: str  # the file that the agent loads, under its home


HOSTS = {
    "opencode": Host("opencode", "opencode-1.19.5", "plugins/vibelink-complete.js"),
    "opencode2": Host("opencode", "opencode-2.2.5", "plugins/vibelink/tui.js"),
    "pi": Host("pi", "pi-1.10.0", "extensions/vibelink.ts"),
    "omp": Host("omp", "omp-18.2.3", "extensions/vibelink.ts"),
    "hermes": Host("hermes", "hermes-0.19.0", "plugins/vibelink/__init__.py"),
}


@dataclass(frozen=True)
class Report:
    arguments: list[str]
    payload: dict

    def flag(self, name):
        return self.arguments[self.arguments.index(name) + 1]

    @property
    def word(self):
        """The state reported, or how the turn ended: answer, error or interrupted."""
        if self.arguments[1] == "state":
            return self.flag("--state")
        if "vibelinkError" in self.payload:
            return "error"
        return "interrupted" if self.payload.get("vibelinkInterrupted") else "answer"


def words(reports):
    return " ".join(report.word for report in reports)


def capture(host, scenario, pane=None):
    lines = (HERE / "captures" / HOSTS[host].captures / f"{scenario}.jsonl").read_bytes()
    rows = [json.loads(line) for line in lines.splitlines()]
    return [row for row in rows if pane is None or row["ctx"]["pane"] == pane]


def command_for(host, folder):
    """Copy the plugin's files into `folder`, and give the command that feeds it events."""
    adapter = ADAPTERS / HOSTS[host].agent
    files = tomllib.loads((adapter / "adapter.toml").read_text())["install"]["files"]
    for source, target in files.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(adapter / source, folder / target)
    plugin = folder / HOSTS[host].plugin
    if host == "hermes":
        return [sys.executable, HERE / "fake_hermes.py", plugin]
    if not (node := shutil.which("node")):
        pytest.skip("node is not installed")
    # The agents load .js and .ts as modules. Every version of Node does that only for .mjs.
    module = shutil.copy(plugin, plugin.with_suffix(".mjs"))
    return [node, HERE / "fake_host.mjs", host, module]


def replay(host, rows, folder, recorder=RECORDER, ids=PANE_IDS):
    """The reports that these events cause, in order. The plugin must not print or fail."""
    cli = folder / "vibelink"
    if recorder:
        cli.write_text(recorder)
        cli.chmod(0o700)
    finished = subprocess.run(
        command_for(host, folder),
        input="".join(f"{json.dumps(row)}\n" for row in rows),
        env={"HOME": str(folder), "VIBELINK_CLI_EXE": str(cli), **ids},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")
    reports = [
        Report(path.read_text().split(), json.loads(path.with_suffix(".payload").read_bytes()))
        for path in folder.glob("vibelink.*.arguments")
    ]
    return sorted(reports, key=lambda report: int(report.flag("--seq")))
