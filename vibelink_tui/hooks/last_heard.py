"""When each agent's hooks were last heard from, and whose offer to connect was declined."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from vibelink_tui.wire.errors import NewerFormat
from vibelink_tui.wire.files import set_aside, write_atomically

FORMAT_VERSION = 1
FILE_NAME = "connections.json"


@dataclass
class History:
    """The server writes it. `hooks status` reads it, with or without a server."""

    last_events: dict[str, float] = field(default_factory=dict)
    declined: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, data_dir: Path) -> "History":
        path = data_dir / FILE_NAME
        try:
            record = json.loads(path.read_bytes())
            if record["version"] > FORMAT_VERSION:
                raise NewerFormat(path, record["version"], FORMAT_VERSION)
            last_events = {agent: float(at) for agent, at in record["lastEvents"].items()}
            return cls(last_events, set(map(str, record["declined"])))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (ValueError, KeyError, TypeError, AttributeError):
            set_aside(path)
            return cls()

    def copy(self) -> "History":
        return History(dict(self.last_events), set(self.declined))

    def save(self, data_dir: Path) -> None:
        record = {
            "version": FORMAT_VERSION,
            "lastEvents": self.last_events,
            "declined": sorted(self.declined),
        }
        write_atomically(data_dir / FILE_NAME, json.dumps(record, indent=2).encode())
