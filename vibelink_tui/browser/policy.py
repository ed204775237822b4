"""Which pages and files agents may touch."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote, urlsplit

from vibelink_tui.wire.errors import Denied, InvalidArguments, NotFound

BLANK = "about:blank"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_EMPTY_PAGES = re.compile(r"about:(blank|srcdoc)([?#].*)?|:?")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"(([\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\])([:/?#]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Policy:
    deny_sites: Sequence[str] = ()
    allow_file_pages: bool = False
    allow_uploads_outside_workspace: bool = False
    download_folder: str | None = None  # where Chrome saves, unless that is the usual place
    unreadable: str | None = None  # why it is not known which sites are denied

    def objection(self, url: str) -> str | None:
        """Why agents may not use the page at `url`, or None if they may."""
        scheme, _, rest = url.partition(":")
        match scheme.lower():
            case "http" | "https":
                return self._site_objection(url)
            case "blob":
                return None if rest.startswith("null/") else self.objection(rest)
            case "file" if not self.allow_file_pages:
                return (
                    "file: pages are denied. The user can allow them with allow_file_pages "
                    "under [browser] in config.toml."
                )
            case "file" | "data":
                return None
            case _ if _EMPTY_PAGES.fullmatch(url):
                return None
            case other:
                return f"{other}: pages, like chrome:// ones, are closed to agents. Use a web page."

    def check(self, url: str) -> None:
        if objection := self.objection(url):
            raise Denied(objection)

    def upload_path(self, path: Path, workspace: Path) -> Path:
        """The real path of a file that may be uploaded."""
        # Chrome would upload a missing file as an empty one, and report success.
        if not path.is_file():
            raise NotFound(f"There is no file to upload at {path}.")
        real = path.resolve()
        if not (self.allow_uploads_outside_workspace or real.is_relative_to(workspace.resolve())):
            raise Denied(
                f"{real} is outside the workspace ({workspace}). The user can allow that with "
                "allow_uploads_outside_workspace under [browser] in config.toml."
            )
        return real

    def _site_objection(self, url: str) -> str | None:
        if self.unreadable:
            return f"No site is open to agents until the user mends this: {self.unreadable}"
        host, port = _host_and_port(url)
        port = port or _DEFAULT_PORTS[url.partition(":")[0].lower()]
        for site in self.deny_sites:
            pattern, only_port = _host_and_port(site if "://" in site else f"https://{site}")
            pattern = pattern.removeprefix("*.")
            if only_port in (None, port) and fnmatchcase(f".{host}", f"*.{pattern}"):
                return f"{host} is denied by deny_sites under [browser] in config.toml."
        return None


def complete_url(text: str) -> str:
    """`text` as Chrome would read it, with the scheme that an address bar would add."""
    url = re.sub(r"[\t\r\n]", "", text).strip()
    if not url:
        raise InvalidArguments("The URL is empty.")
    if not _SCHEME.match(url):
        scheme = "file" if url.startswith("/") else "http" if _LOCAL_HOST.match(url) else "https"
        url = f"{scheme}://{url}"
    # Chrome forgives missing and backward slashes here, so the policy has to see through them.
    if web := re.fullmatch(r"(https?):[/\\]*([^/\\?#]*)\\?(.*)", url, re.IGNORECASE):
        scheme, authority, rest = web.groups()
        url = f"{scheme.lower()}://{authority}{rest if rest[:1] in '/?#' else '/' + rest}"
        host = _host_and_port(url)[0]
        if not host or " " in host:
            raise InvalidArguments(f"{text!r} is not a URL.")
    return url


def site_of(url: str) -> str:
    """The part of a URL that says where it is, and nothing of what was asked there."""
    host, port = _host_and_port(url)
    if not host:
        return url if url in (BLANK, "") else f"{url.partition(':')[0]}:"
    return f"{host}:{port}" if port else host


def _host_and_port(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        host, port = unquote(parts.hostname or ""), parts.port
    except ValueError:
        return "", None
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return host.lower().rstrip("."), port
