"""A scratch home with the bundled adapters, for driving the installer without the CLI."""

import os
import stat

from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.hooks import Installer, hook_status

AGENTS = ["claude", "codex", "gemini", "cursor", "opencode", "pi", "omp", "hermes", "kimi"]
CONFIGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "hermes": ".hermes/config.yaml",
    "kimi": ".kimi-code/config.toml",
}


class Machine:
    def __init__(self, root):
        self.home, self.data = root / "home", root / "data"
        self.home.mkdir(exist_ok=True)
        self.env = {"HOME": str(self.home), "PATH": str(root / "bin")}
        self.installer = Installer(self.data, self.env)

    def adapter(self, agent):
        return Adapters.load(self.data).get(agent)

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def install(self, agent):
        plan = self.installer.plan_install(self.adapter(agent))
        self.installer.apply(plan)
        return plan

    def uninstall(self, agent):
        plan = self.installer.plan_uninstall(self.adapter(agent))
        self.installer.apply(plan)
        return plan

    def status(self, agent, last_event_at=None):
        return hook_status(self.adapter(agent), self.env, self.data, last_event_at)


def tree(folder):
    """Everything about the files under `folder` that an install must not disturb."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return stat.S_IMODE(path.stat().st_mode), path.is_file() and path.read_bytes()

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}
