"""The pages that browser tests visit, served on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

PAGES = Path(__file__).parent / "pages"
_ROW = (
    '<li><span>Item {0}</span> <a href="#row{0}">Open {0}</a> '
    '<button id="save{0}">Save {0}</button> <input aria-label="Note {0}"></li>'
)
LARGE_PAGE = f"<title>Large</title><h1>Large</h1><ul>{''.join(map(_ROW.format, range(1000)))}</ul>"
"""5,000 elements, 3,000 of them controls."""
ORDER_REFUSED = b'{"errors": [{"quantity": "must be an integer"}], "access_token": "s3cret"}'


class Site(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.visits: list[str] = []
        self.built = PAGES
        """The folder that `/built/` is served from."""
        self.closing = threading.Event()

    def url(self, path: str, host: str = "127.0.0.1") -> str:
        """`localhost` and any `*.test` reach this server too, as other sites."""
        return f"http://{host}:{self.port}/{path}"


class _Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.visits.append(self.path)
        url = urlsplit(self.path)
        match url.path.removeprefix("/"):
            case "large":
                self._reply(200, LARGE_PAGE)
            case "account":
                user = self.headers.get("Cookie", "user=nobody").removeprefix("user=")
                self._reply(200, f"<title>Account</title><h1>Signed in as {user}</h1>")
            case "redirect":
                self._reply(302, "", Location=parse_qs(url.query)["to"][0])
            case "report.csv":
                self._reply(
                    200, "a,b", **{"Content-Disposition": "attachment; filename=report.csv"}
                )
            case "language":
                self._reply(200, self.headers["Accept-Language"])
            case name if name.startswith("built/"):
                kind = "text/css" if name.endswith(".css") else "text/javascript"
                self._send(
                    200,
                    (self.server.built / Path(name).name).read_bytes(),
                    **{"Content-Type": kind},
                )
            case "download":
                self._reply(200, "", **{"Content-Disposition": "attachment; filename=report.txt"})
            case "never":
                self.server.closing.wait()
            case name if (page := PAGES / f"{name}.html").is_file():
                self._reply(200, page.read_text().replace("$PORT", str(self.server.port)))
            case _:
                self._reply(404, "<title>Not found</title>")

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path == "/api/orders":
            headers = {"Content-Type": "application/json", "Set-Cookie": "sid=s3cret"}
            self._send(422, ORDER_REFUSED, **headers)
            return
        right = form.get("password") == ["correct horse"]
        cookie = {"Set-Cookie": f"user={form['user'][0]}; HttpOnly"} if right else {}
        self._reply(303, "", Location="/account", **cookie)

    def log_message(self, *_: object) -> None:
        pass

    def _reply(self, status: int, html: str, **headers: str) -> None:
        self._send(status, f"<!doctype html>{html}".encode(), **headers)

    def _send(self, status: int, body: bytes, **headers: str) -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)


@contextmanager
def serve_site() -> Iterator[Site]:
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()
