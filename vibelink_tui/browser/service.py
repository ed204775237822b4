"""The service that keeps the Chrome bridge open, and tells the user how it is doing."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vibelink_tui.base.background import spawn
from vibelink_tui.base.events import EventBus
from vibelink_tui.base.findings import Finding
from vibelink_tui.base.notices import Notice
from vibelink_tui.browser.bridge import Bridge, Refusal
from vibelink_tui.browser.control import Control, PausedBy
from vibelink_tui.browser.kept_tabs import KeptTabs
from vibelink_tui.browser.link import Link
from vibelink_tui.browser.pairing import extension_id_of
from vibelink_tui.browser.policy import Policy
from vibelink_tui.browser.turns import BrowserTurns
from vibelink_tui.config.configuration import Configuration
from vibelink_tui.panes.events import LayoutChanged, PaneClosed, TurnEnded
from vibelink_tui.wire.errors import VibeLinkError

AREA = "browser"
PORT_VARIABLE = "VIBELINK_BRIDGE_PORT"
PAUSE_CAUSES: dict[PausedBy, str] = {
    "vibelink": "in VibeLink",
    "popup": "in the extension's popup",
    "notice": "by Cancel on Chrome's debugging notice",
}


@dataclass(frozen=True, slots=True)
class BrowserChanged:
    """The connection, the pause or the list of actions is different."""


class BrowserService:
    def __init__(self, data_dir: Path, events: EventBus, configuration: Configuration) -> None:
        self._events = events
        self._configuration = configuration
        self.turns = BrowserTurns(data_dir / "browser-turns", self.policy)
        self.control = Control(self.policy, self.turns, self._changed)
        self.bridge = Bridge(data_dir, self._serve, self._changed)
        self._kept_tabs = KeptTabs(events)
        self._shown = (False, False, False)
        self._reload_asked_of: str | None = None
        self._bad_port: str | None = None

    @property
    def connected(self) -> bool:
        return self.bridge.link is not None

    @property
    def paused(self) -> bool:
        return self.control.paused_by is not None

    @property
    def set_up(self) -> bool:
        """Whether this user has ever had to do with Browser Control."""
        return self.bridge.installed or self.bridge.pairing.extension_id is not None

    async def start(self) -> None:
        await self.bridge.start(self._port())
        if self.bridge.pairing.paused:
            self.control.paused_by = self.control.paused_by or "vibelink"
        self._shown = (self.connected, self.paused, self.set_up)
        self._events.subscribe(PaneClosed, self._release_tabs)
        self._events.subscribe(TurnEnded, lambda ended: spawn(self.turns.end(ended.turn_id)))

    async def stop(self) -> None:
        await self.bridge.stop()

    async def set_paused(self, paused: bool) -> None:
        await self.control.set_paused(paused)

    def policy(self) -> Policy:
        settings = self._configuration.settings.browser
        configuration = self._configuration
        return Policy(
            settings.deny_sites,
            settings.allow_file_pages,
            settings.allow_uploads_outside_workspace,
            settings.download_folder,
            unreadable=None if configuration.was_ever_good else configuration.problem,
        )

    def findings(self) -> list[Finding]:
        """For `doctor` and the Browser screen: the connection first, then whatever is amiss."""
        bridge = self.bridge
        found = [self._connection_finding()]
        if by := self.control.paused_by:
            text = f"Browser Control was paused {PAUSE_CAUSES[by]}."
            found.append(Finding(AREA, False, text, "Run `vibelink browser resume`."))
        if bridge.failure and bridge.port is not None:
            found.append(
                Finding(AREA, False, bridge.failure, "Run `vibelink browser chrome --install`.")
            )
        if self._bad_port is not None:
            text = f"{PORT_VARIABLE}={self._bad_port!r} is not a port, and was ignored."
            found.append(Finding(AREA, False, text, "Set it to a number from 0 to 65535."))
        if bridge.busy_port is not None and bridge.port is not None:
            text = f"Port {bridge.busy_port} was busy, so the bridge is on {bridge.port}."
            fix = "The unpacked extension follows. For others, free it and restart the server."
            found.append(Finding(AREA, not self.set_up, text, fix))
        if bridge.damaged_file:
            text = f"The pairing file was damaged, and is kept as {bridge.damaged_file}."
            fix = "Our extension pairs again; others need `vibelink browser chrome --unpair`."
            found.append(Finding(AREA, False, text, fix))
        if bridge.link and (count := bridge.link.malformed_frames):
            text = f"{count} malformed frames from the extension were ignored."
            found.append(Finding(AREA, False, text, "Reload it in chrome://extensions."))
        return found + [_refusal_finding(refusal) for refusal in bridge.refusals]

    def _connection_finding(self) -> Finding:
        bridge = self.bridge
        if bridge.port is None:
            fix = "Put that right, then run `vibelink server restart`."
            return Finding(AREA, False, bridge.failure or "The bridge is not listening.", fix)
        if link := bridge.link:
            trust = "by its secret" if link.hello.nonce else "by its Origin alone"
            text = (
                f"{link.hello.browser} is connected; extension {link.hello.version}, known {trust}."
            )
            return Finding(AREA, True, text)
        if not self.set_up:
            fix = "Run `vibelink browser chrome --install`."
            return Finding(AREA, True, "Browser Control is not set up.", fix)
        fix = "Start Chrome, and see that the extension is loaded and on in chrome://extensions."
        return Finding(AREA, False, "Chrome is not connected.", fix)

    def _port(self) -> int:
        text = os.environ.get(PORT_VARIABLE, "").strip()
        if text.isdecimal() and int(text) <= 65535:
            return int(text)
        self._bad_port = text or None
        return self._configuration.settings.browser.port

    async def _serve(self, link: Link) -> None:
        # Chrome runs the old worker, even after a restart, until the extension is reloaded.
        build, unpacked = link.hello.build, not link.hello.uses_code
        outdated = build not in (None, self.bridge.build_id, self._reload_asked_of)
        if unpacked and outdated and link.offers("reloadExtension"):
            self._reload_asked_of = build
            spawn(_reload(link))
        await self.control.serve(link, self._kept_tabs.recall(link.hello.run))

    def _release_tabs(self, event: PaneClosed) -> None:
        if tabs := self.control.tabs:
            spawn(tabs.release(event.pane.id))

    def _changed(self) -> None:
        if tabs := self.control.tabs:
            self._kept_tabs.note(tabs.link.hello.run, tabs.current)
        _, was_paused, _ = self._shown
        if self.paused != was_paused:
            spawn(self.bridge.remember(paused=self.paused))
            if self.control.paused_by == "notice":
                self._events.publish(
                    Notice(f"Browser Control was paused {PAUSE_CAUSES['notice']}.", "warning")
                )
        if (shown := (self.connected, self.paused, self.set_up)) != self._shown:
            self._shown = shown
            self._events.publish(LayoutChanged())
        self._events.publish(BrowserChanged())


async def _reload(link: Link) -> None:
    with suppress(VibeLinkError, TimeoutError):
        await asyncio.wait_for(link.request("reloadExtension"), timeout=5)


def _refusal_finding(refusal: Refusal) -> Finding:
    text = f"Refused {refusal.origin or 'a program'}: {refusal.reason}"
    if extension_id_of(refusal.origin) is None:
        return Finding(AREA, True, text)
    fix = "If it should take over, turn the other off and run `vibelink browser chrome --unpair`."
    return Finding(AREA, False, text, fix)
