"""Where one VibeLink keeps its configuration and its data."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Paths:
    """The two directories of one server. Plain strings, since `pathlib` is slow to import."""

    def __init__(self, config_dir: str, data_dir: str) -> None:
        self.config_dir = config_dir
        self.data_dir = data_dir
        self.config = os.path.join(config_dir, "config.toml")
        self.socket = os.path.join(data_dir, "server.sock")
        self.lock = os.path.join(data_dir, "server.lock")
        self.stop_mark = os.path.join(data_dir, "server.stopped")  # until the next one starts
        self.log = os.path.join(data_dir, "server.log")
        self.hook_log = os.path.join(data_dir, "hooks.log")
        self.spool = os.path.join(data_dir, "spool")
        self.launcher = os.path.join(data_dir, "bin", "vibelink")

    @classmethod
    def from_environment(cls, env: "Mapping[str, str]") -> "Paths":
        if home := env.get("VIBELINK_HOME"):
            home = os.path.abspath(os.path.expanduser(home))
            return cls(home, home)
        user = env.get("HOME") or os.path.expanduser("~")
        shared = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
        config = env.get("XDG_CONFIG_HOME") or os.path.join(user, ".config")
        data = env.get("XDG_DATA_HOME") or os.path.join(user, shared)
        return cls(os.path.join(config, "vibelink"), os.path.join(data, "vibelink"))


def bundled(name: str) -> str:
    """A folder that ships with VibeLink: inside the wheel, or at the top of a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "bundled", name)
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(os.path.dirname(package), name)
