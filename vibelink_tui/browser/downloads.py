"""The files that a tab has saved, and where Chrome put them."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from vibelink_tui.browser import wsl
from vibelink_tui.browser.frames import Frame

MAX_UNTOLD = 20
_CLOCK_SLACK_SECONDS = 2


@dataclass
class Download:
    name: str
    url: str
    state: Literal["inProgress", "completed", "canceled"] = "inProgress"
    size: int | None = None
    began_at: float = field(default_factory=time.time)

    def describe(self, named: str | None) -> Frame:
        """`named` is the user's own folder for them. It reads folders, so it is for a thread."""
        path = self._find(named) if self.state == "completed" else None
        return {"name": self.name, "state": self.state, "bytes": self.size, "path": path}

    def _find(self, named: str | None) -> str | None:
        # Chrome tells the path only to extensions that may read the user's whole download history.
        from platformdirs import user_downloads_path

        # Where the name is taken, Chrome saves `report (1).csv`.
        found = []
        own = Path(os.path.expanduser(named)) if named else None
        for folder in filter(None, (own, user_downloads_path(), wsl.downloads_folder())):
            with suppress(OSError):
                for path in folder.iterdir():
                    if self.name in (path.name, re.sub(r" \(\d+\)(?=(\.\w+)*$)", "", path.name)):
                        found.append((path.stat(), path))
        fresh: list[tuple[float, Path]] = [
            (facts.st_ctime, path)
            for facts, path in found
            if facts.st_size == self.size and facts.st_ctime > self.began_at - _CLOCK_SLACK_SECONDS
        ]
        return str(max(fresh)[1]) if fresh else None


class Downloads:
    """Those that no agent has been told the end of."""

    def __init__(self) -> None:
        self._untold: dict[str, Download] = {}

    def __len__(self) -> int:
        return len(self._untold)

    @property
    def running(self) -> bool:
        return any(each.state == "inProgress" for each in self._untold.values())

    def record(self, method: str, params: Frame) -> None:
        if method == "Page.downloadWillBegin":
            self._untold[params["guid"]] = Download(params["suggestedFilename"], params["url"])
            if len(self._untold) > MAX_UNTOLD:
                del self._untold[next(iter(self._untold))]
        elif download := self._untold.get(params["guid"]):
            download.state, download.size = params["state"], int(params["receivedBytes"])

    def began_since(self, moment: float) -> bool:
        return any(each.began_at >= moment for each in self._untold.values())

    def take(self) -> list[Download]:
        """One that is still running stays, to be told again."""
        told = list(self._untold.values())
        self._untold = {
            key: each for key, each in self._untold.items() if each.state == "inProgress"
        }
        return told
