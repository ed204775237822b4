"""When each agent's hooks were last heard from, and whose offer to connect was declined."""

from dataclasses import dataclass, field
from pathlib import Path

from vibelink_tui.base.versioned_files import Damaged, Document, FileFormat

FORMAT = FileFormat(1)
FILE_NAME = "connections.json"


@dataclass
class HookHistory:
    """The server writes it. `hooks status` reads it, with or without a server."""

    last_events: dict[str, float] = field(default_factory=dict)
    declined: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, data_dir: Path) -> "HookHistory":
        try:
            return FORMAT.load(data_dir / FILE_NAME, cls._parse) or cls()
        except Damaged:
            return cls()

    @classmethod
    def _parse(cls, record: Document) -> "HookHistory":
        last_events = {agent: float(at) for agent, at in record["lastEvents"].items()}
        return cls(last_events, set(map(str, record["declined"])))

    def copy(self) -> "HookHistory":
        return HookHistory(dict(self.last_events), set(self.declined))

    def save(self, data_dir: Path) -> None:
        record = {"lastEvents": self.last_events, "declined": sorted(self.declined)}
        FORMAT.write(data_dir / FILE_NAME, record, indent=2)
