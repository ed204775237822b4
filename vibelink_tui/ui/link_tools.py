"""`view links`: offers what is on screen, and opens a URL in the browser, a file in the editor."""

import asyncio
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from vibelink_tui.base.background import spawn
from vibelink_tui.commands.engine.invocation import Invocation, bind
from vibelink_tui.panes.pane import Pane
from vibelink_tui.panes.panes import Panes
from vibelink_tui.panes.workspaces import Viewpoint
from vibelink_tui.terminal.links import FilePlace, FoundLink, find_links
from vibelink_tui.ui.client.screen_stack import ScreenStack
from vibelink_tui.ui.main.scrolling import Scrolling
from vibelink_tui.ui.screens.links import LinkPicker
from vibelink_tui.wire.errors import InvalidArguments, NotFound, Unavailable

# Each with the variables of which one says that it has somewhere to open a window.
_URL_OPENERS = (
    ("wslview", ("WSL_DISTRO_NAME",)),
    ("xdg-open", ("DISPLAY", "WAYLAND_DISPLAY")),
    ("open", ("__CF_USER_TEXT_ENCODING",)),
)
# Editors that open a window of their own, with the words that come before `file:line`.
_WINDOWED = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "subl": [], "zed": []}


@dataclass(frozen=True, slots=True)
class LinkTools:
    panes: Panes
    viewpoint: Viewpoint
    scrolling: Scrolling
    screens: ScreenStack
    env: Mapping[str, str]  # the client's
    copy: Callable[[str], None]
    run: Callable[[Invocation], None]

    def offer(self) -> None:
        tab = self.viewpoint.layout
        shown = sorted(tab.frames(), key=lambda each: each != tab.focused) if tab else []
        labels: dict[FoundLink, str] = {}
        for pane_id in shown:
            labels = labels | self._links_of(self.panes[pane_id]) | labels
        if not labels:
            raise NotFound("There is no URL and no file:line on screen.")
        self.screens.push(LinkPicker(labels), self._open_soon)

    def _links_of(self, pane: Pane) -> dict[FoundLink, str]:
        terminal, scrolled = pane.terminal, self.scrolling.get(pane)
        top = scrolled.top if scrolled else terminal.screen_top
        pane.check_foreground()
        folders = [pane.cwd, *(w.folder for w in [self.viewpoint.workspace] if w)]
        labels: dict[FoundLink, str] = {}
        for link in find_links(terminal, range(top, top + terminal.rows)):
            if isinstance(link, str):
                labels[link] = link
            elif path := self._existing(link.path, folders):
                labels[replace(link, path=path)] = f"{link.path}:{link.line}"
        return labels

    def _existing(self, path: str, folders: Sequence[str]) -> str | None:
        if path.startswith("~/"):
            path = self.env.get("HOME", "~") + path[1:]
        candidates = (os.path.normpath(os.path.join(folder, path)) for folder in folders)
        return next(filter(os.path.isfile, candidates), None)

    def _open_soon(self, link: FoundLink | None) -> None:
        if link is not None:
            spawn(self._open_url(link) if isinstance(link, str) else self._edit(link))

    async def _open_url(self, url: str) -> None:
        """With no browser on this machine, as over ssh, it is copied for the user's own."""
        if opener := self._words("BROWSER") or self._desktop_opener():
            await self._start([*opener, url])
        else:
            self.copy(url)

    async def _edit(self, place: FilePlace) -> None:
        program, *options = self._words("VISUAL") or self._words("EDITOR") or ["vi"]
        name, target = os.path.basename(program), f"{place.path}:{place.line}"
        if name in _WINDOWED:
            await self._start([program, *options, *_WINDOWED[name], target])
        else:
            args = [*options, f"+{place.line}", place.path]
            self.run(bind("terminal popup", program=program, args=args))

    def _desktop_opener(self) -> list[str]:
        if "SSH_CONNECTION" not in self.env:
            for name, signs in _URL_OPENERS:
                path = shutil.which(name, path=self.env.get("PATH"))
                if path and any(sign in self.env for sign in signs):
                    return [path]
        return []

    def _words(self, variable: str) -> list[str]:
        try:
            return shlex.split(self.env.get(variable, ""))
        except ValueError as error:
            raise InvalidArguments(f"${variable} cannot be split into words: {error}.") from None

    async def _start(self, argv: list[str]) -> None:
        null = subprocess.DEVNULL
        try:
            process = await asyncio.create_subprocess_exec(
                *argv, env=self.env, stdin=null, stdout=null, stderr=null, start_new_session=True
            )
        except OSError as error:
            raise Unavailable(f"Cannot run {argv[0]}: {error.strerror}.") from None
        if status := await process.wait():
            raise Unavailable(f"{argv[0]} exited with status {status}.")
