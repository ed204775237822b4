"""What a tab has logged and fetched since an agent first used it."""

from collections import deque
from dataclasses import dataclass, field

from vibelink_tui.browser.frames import Frame

MAX_ENTRIES = 500
MAX_TEXT = 2000
# These stay open for as long as the page does, so they say nothing about whether it is busy.
_ENDLESS_TYPES = frozenset({"EventSource", "Media", "WebSocket"})


@dataclass(frozen=True)
class ConsoleMessage:
    level: str
    text: str
    page_url: str


@dataclass
class NetworkRequest:
    method: str
    url: str
    type: str
    status: int | None = None
    error: str | None = None


@dataclass
class TabJournal:
    messages: deque[ConsoleMessage] = field(default_factory=lambda: deque(maxlen=MAX_ENTRIES))
    requests: deque[NetworkRequest] = field(default_factory=lambda: deque(maxlen=MAX_ENTRIES))
    network_events: int = 0
    _page_url: str = ""
    _in_flight: dict[str, NetworkRequest] = field(default_factory=dict)

    @property
    def busy(self) -> bool:
        return any(request.type not in _ENDLESS_TYPES for request in self._in_flight.values())

    def record(self, method: str, params: Frame) -> None:
        match method:
            case "Runtime.consoleAPICalled":
                self._log(params["type"], " ".join(map(describe_value, params["args"])))
            case "Runtime.exceptionThrown":
                self._log("error", describe_exception(params["exceptionDetails"]))
            case "Log.entryAdded":
                self._log(params["entry"]["level"], params["entry"]["text"])
            case "Network.requestWillBeSent" if not params["request"]["url"].startswith("data:"):
                self._start(params)
            case "Network.responseReceived":
                if request := self._in_flight.get(params["requestId"]):
                    request.status = params["response"]["status"]
            case "Network.loadingFinished" | "Network.loadingFailed":
                self.network_events += 1
                if request := self._in_flight.pop(params["requestId"], None):
                    request.error = params.get("errorText")

    def enter_page(self, url: str) -> None:
        self._page_url = url
        # Chrome never reports the end of a request that the last page left open.
        self._in_flight = {
            key: request for key, request in self._in_flight.items() if request.type == "Document"
        }

    def _log(self, level: str, text: str) -> None:
        self.messages.append(ConsoleMessage(level, text[:MAX_TEXT], self._page_url))

    def _start(self, params: Frame) -> None:
        self.network_events += 1
        redirected = self._in_flight.pop(params["requestId"], None)
        if redirected and "redirectResponse" in params:
            redirected.status = params["redirectResponse"]["status"]
        sent = params["request"]
        request = NetworkRequest(
            sent["method"], sent["url"][:MAX_TEXT], params.get("type", "Other")
        )
        self.requests.append(request)
        self._in_flight[params["requestId"]] = request
        if len(self._in_flight) > MAX_ENTRIES:
            del self._in_flight[next(iter(self._in_flight))]


def describe_value(remote: Frame) -> str:
    """A `Runtime.RemoteObject` as a console would print it."""
    match remote:
        case {"value": str(text)}:
            return text
        case {"value": bool(truth)}:
            return str(truth).lower()
        case {"subtype": "null"}:
            return "null"
        case {"subtype": "array", "preview": {"properties": items}}:
            return "[" + ", ".join(item.get("value", "…") for item in items) + "]"
        case {"preview": {"properties": items}} if "subtype" not in remote:
            pairs = (f"{item['name']}: {item.get('value', '…')}" for item in items)
            return "{" + ", ".join(pairs) + "}"
        case _:
            return str(remote.get("description", remote.get("type")))


def describe_exception(details: Frame) -> str:
    return describe_value(details["exception"]) if "exception" in details else str(details["text"])
