"""Install the real agents that `make test-agents` drives, each at one exact version.

    python -m scripts.install_agents              # all of them
    python -m scripts.install_agents claude pi    # only these

Each goes into a folder of its own under `.tools/agents/` (or `$VIBELINK_TOOLS/agents/`). Nothing is
installed globally, and an agent that is already there at its pinned version is left alone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

NODE_VERSION = "24.16.0"
OLDEST_USABLE_NODE = (22, 19)
STAMP = ".installed"


@dataclass(frozen=True)
class Pin:
    """One installable copy of an agent."""

    name: str
    program: str
    registry: Literal["npm", "pypi"]
    package: str
    version: str
    extras: tuple[str, ...] = ()

    @property
    def requirements(self) -> tuple[str, ...]:
        separator = "@" if self.registry == "npm" else "=="
        return (f"{self.package}{separator}{self.version}", *self.extras)

    @property
    def folder(self) -> Path:
        return tools_folder() / "agents" / self.name

    @property
    def bin_folder(self) -> Path:
        return self.folder / ("node_modules/.bin" if self.registry == "npm" else "bin")

    @property
    def installed(self) -> bool:
        stamp = self.folder / STAMP
        return stamp.is_file() and tuple(stamp.read_text().split()) == self.requirements


PINS = {
    pin.name: pin
    for pin in (
        Pin("claude", "claude", "npm", "@anthropic-ai/claude-code", "2.1.358"),
        Pin("codex", "codex", "npm", "@openai/codex", "0.177.3"),
        Pin("gemini", "gemini", "npm", "@google/gemini-cli", "0.72.0"),
        Pin("kimi", "kimi", "npm", "@moonshot-ai/kimi-code", "2.1.0"),
        Pin("opencode", "opencode", "npm", "opencode-ai", "1.19.5"),
        Pin("opencode-oldest", "opencode", "npm", "opencode-ai", "1.18.29"),
        Pin("opencode2", "opencode", "npm", "@opencode/cli", "2.2.5"),
        Pin("pi", "pi", "npm", "@earendil-works/pi-coding-agent", "1.10.0"),
        Pin("omp", "omp", "npm", "@oh-my-pi/pi-coding-agent", "18.2.3", extras=("bun@1.5.0",)),
        Pin("hermes", "hermes", "pypi", "hermes-agent", "0.19.0"),
        Pin("qwen", "qwen", "npm", "@qwen-code/qwen-code", "0.24.4"),
        Pin("copilot", "copilot", "npm", "@github/copilot", "1.0.102"),
        Pin("kilo", "kilo", "npm", "@kilocode/cli", "7.7.7"),
        Pin("cline", "cline", "npm", "cline", "3.0.76"),
    )
}


def tools_folder() -> Path:
    default = Path(__file__).resolve().parent.parent / ".tools"
    return Path(os.environ.get("VIBELINK_TOOLS") or default).resolve()


def find_node() -> Path | None:
    """A Node that is new enough for every agent: our own copy, else the one on PATH."""
    own = tools_folder() / "node" / "bin" / "node"
    if own.exists():
        return own
    if not (node := shutil.which("node")):
        return None
    printed = subprocess.run([node, "--version"], capture_output=True, text=True, check=True).stdout
    version = tuple(int(part) for part in printed.lstrip("v").split(".")[:2])
    return Path(node) if version >= OLDEST_USABLE_NODE else None


def install_node() -> Path:
    if not shutil.which("micromamba"):
        oldest = ".".join(map(str, OLDEST_USABLE_NODE))
        sys.exit(f"The agents need Node {oldest} or newer. Put it, or micromamba, on PATH.")
    prefix = tools_folder() / "node"
    print(f"Installing Node {NODE_VERSION}", flush=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
    subprocess.run([*create, "--channel", "conda-forge", f"nodejs={NODE_VERSION}"], check=True)
    return prefix / "bin" / "node"


def install_from_npm(pin: Pin) -> None:
    node = find_node() or install_node()
    environment = {**os.environ, "PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}"}
    (pin.folder / "package.json").write_text("{}\n")
    # Install scripts may start the agent, which must not see or touch the developer's own set-up.
    environment.setdefault("npm_config_userconfig", str(Path.home() / ".npmrc"))
    environment.setdefault("npm_config_cache", str(Path.home() / ".npm"))
    quiet = ["--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(
            ["npm", "install", "--save-exact", *quiet, *pin.requirements],
            cwd=pin.folder,
            env={**environment, "HOME": home},
            check=True,
        )


def install_from_pypi(pin: Pin) -> None:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, str(pin.folder)], check=True)
    install = ["pip", "install", "--compile-bytecode", "--python", str(pin.folder)]
    subprocess.run([*uv, *install, *pin.requirements], check=True)


def install(pin: Pin) -> None:
    print(f"Installing {' '.join(pin.requirements)}", flush=True)
    shutil.rmtree(pin.folder, ignore_errors=True)
    pin.folder.mkdir(parents=True)
    (install_from_npm if pin.registry == "npm" else install_from_pypi)(pin)
    (pin.folder / STAMP).write_text("\n".join(pin.requirements) + "\n")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Install the pinned real agents for the tests.")
    parser.add_argument("names", nargs="*", metavar="AGENT", help=", ".join(PINS))
    names = parser.parse_args(arguments).names or list(PINS)
    if unknown := [name for name in names if name not in PINS]:
        parser.error(f"unknown agent {unknown[0]}; choose from {', '.join(PINS)}")
    for pin in (PINS[name] for name in names):
        try:
            if not pin.installed:
                install(pin)
        except subprocess.CalledProcessError as error:
            sys.exit(f"Could not install {pin.name}: {error}")


if __name__ == "__main__":
    main()
