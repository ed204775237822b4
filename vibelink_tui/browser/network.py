"""What a tab has fetched since an agent first used it, with its secrets left out. No I/O."""

import itertools
import re
from collections import deque
from dataclasses import dataclass, field

from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.policy import Policy

MAX_REQUESTS = 500
MAX_SOCKET_MESSAGES = 100
MAX_TEXT = 2000
MAX_SENT_BYTES = 16 * 1024
HIDDEN = "(hidden)"
# These stay open for as long as the page does, so they say nothing about whether it is busy.
_ENDLESS_TYPES = frozenset({"EventSource", "Media", "WebSocket"})
_TEXT_OPCODE = 1

_SECRET_HEADER = re.compile(
    r"(?!access-control-|www-authenticate).*(cookie|auth|token|secret|session|[cx]srf|api-?key)",
    re.IGNORECASE,
)
_TOKENS = r"token|secret|api[_-]?key|authori[sz]ation|cookie|jwt|session[_-]?(?:id|key)"
# In a reply, a field named `password` is more often the complaint about one.
_TOKENS_AND_PASSWORDS = rf"{_TOKENS}|passw(?:or)?d|pwd|passphrase"


@dataclass
class NetworkRequest:
    id: str
    method: str
    url: str
    type: str
    chrome_id: str
    session: str | None
    asked_by: tuple[str, ...]
    """The addresses of the page and the frame that made it."""
    status: int | None = None
    error: str | None = None
    redirected: bool = False
    sent_headers: dict[str, str] = field(default_factory=dict)
    sent_body: str | None = None
    received_headers: dict[str, str] = field(default_factory=dict)
    messages: deque[Frame] = field(default_factory=lambda: deque(maxlen=MAX_SOCKET_MESSAGES))

    def is_open_to(self, policy: Policy) -> bool:
        urls = (re.sub("^ws", "http", self.url), *self.asked_by)
        return not any(map(policy.objection, urls))

    def summary(self) -> Frame:
        names = ("id", "method", "url", "type", "status", "error")
        return {name: getattr(self, name) for name in names}


class NetworkLog:
    def __init__(self) -> None:
        self.requests: deque[NetworkRequest] = deque(maxlen=MAX_REQUESTS)
        self.events = 0
        self._page_url = ""
        self._numbers = itertools.count(1)
        self._in_flight: dict[str, NetworkRequest] = {}

    @property
    def busy(self) -> bool:
        return any(request.type not in _ENDLESS_TYPES for request in self._in_flight.values())

    def enter_page(self, url: str) -> None:
        self._page_url = url
        # Chrome never reports the end of a request that the last page left open.
        self._in_flight = {
            key: request for key, request in self._in_flight.items() if request.type == "Document"
        }

    def record(self, method: str, params: Frame, session: str | None) -> None:
        request = self._in_flight.get(params.get("requestId", ""))
        match method.removeprefix("Network."):
            case "requestWillBeSent" if not params["request"]["url"].startswith("data:"):
                self.events += 1
                if request and params.get("redirectResponse"):
                    _note_response(request, params["redirectResponse"])
                    request.redirected = True
                self._start(params, params["request"], params.get("type", "Other"), session)
            case "webSocketCreated":
                self._start(params, {"method": "GET", "url": params["url"]}, "WebSocket", session)
            case "responseReceived" | "webSocketHandshakeResponseReceived" if request:
                _note_response(request, params["response"])
                request.session = session  # A cross-site frame's document moves to its session.
            case "webSocketFrameSent" | "webSocketFrameReceived" if request:
                request.messages.append(_message(params["response"], method.endswith("Sent")))
            case "webSocketFrameError" if request:
                request.error = params["errorMessage"]
            case "webSocketClosed":
                self._in_flight.pop(params["requestId"], None)
            case "loadingFinished" | "loadingFailed":
                self.events += 1
                if request:
                    request.error = params.get("errorText")
                    del self._in_flight[request.chrome_id]

    def _start(self, params: Frame, sent: Frame, kind: str, session: str | None) -> None:
        request = self._in_flight[params["requestId"]] = NetworkRequest(
            id=f"r{next(self._numbers)}",
            method=sent["method"],
            url=sent["url"][:MAX_TEXT],
            type=kind,
            chrome_id=params["requestId"],
            session=session,
            asked_by=() if kind == "Document" else (self._page_url, params.get("documentURL", "")),
            sent_headers=_without_secret_headers(sent.get("headers", {})),
        )
        if "postData" in sent:
            request.sent_body = sent["postData"][:MAX_SENT_BYTES]
        elif sent.get("hasPostData"):
            request.sent_body = f"(a file, or more than {MAX_SENT_BYTES // 1024} KiB)"
        self.requests.append(request)
        if len(self._in_flight) > MAX_REQUESTS:
            del self._in_flight[next(iter(self._in_flight))]


def without_secrets(body: str, *, sent: bool) -> str:
    """Hides the fields of JSON and of forms whose names say that they hold a secret."""
    secret = re.compile(_TOKENS_AND_PASSWORDS if sent else _TOKENS, re.IGNORECASE)

    def hide(found: re.Match[str]) -> str:
        return found["lead"] + HIDDEN if secret.search(found["name"]) else found[0]

    for shape in _FIELD_SHAPES:
        body = shape.sub(hide, body)
    return body


# JSON or a logged object, JSON inside a string of JSON, a form, and a multipart form.
_FIELD_SHAPES = (
    re.compile(r'(?P<lead>(?<![\w.-])(?P<name>[\w.-]{1,80})"?\s*:\s*")(?:[^"\\]|\\.)*'),
    re.compile(r'(?P<lead>\\"(?P<name>[\w.-]{1,80})\\"\s*:\s*\\")(?:[^"\\]|\\{3}"|\\[^"])*'),
    re.compile(r"(?P<lead>(?:^|&)(?P<name>[\w.%\[\]-]{1,80})=)[^&]*"),
    re.compile(r'(?P<lead>; name="(?P<name>[^"]{1,80})"\r\n\r\n)[^\r]*'),
)


def _note_response(request: NetworkRequest, response: Frame) -> None:
    request.status = response["status"]
    request.received_headers = _without_secret_headers(response.get("headers", {}))


def _without_secret_headers(headers: Frame) -> dict[str, str]:
    return {
        name: HIDDEN if _SECRET_HEADER.match(name) else str(value)[:MAX_TEXT]
        for name, value in headers.items()
    }


def _message(frame: Frame, sent: bool) -> Frame:
    text = frame["payloadData"][:MAX_TEXT] if frame["opcode"] == _TEXT_OPCODE else "(binary)"
    return {"direction": "sent" if sent else "received", "text": text}
