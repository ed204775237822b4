"""A model server on 127.0.0.1 that says what the test tells it to.

    turn = model.script("Tidy up", Hold(), agent.shell("rm -rf ./build"), Say("Done."))

A request belongs to the script whose prompt comes last in its conversation, and takes that script's
next step. The last step repeats, so `Fail(400)` alone fails every retry as well.
"""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.real_agents.model_apis import APIS_BY_PATH_ENDING, PAUSE, Call, Say

__all__ = ["ERROR_MESSAGE", "Call", "Fail", "Hold", "Limit", "MockModel", "Say"]

ERROR_MESSAGE = "the mock model refused"
# Titles and the like are asked for without tools. Codex wants this shape; the others take any text.
SIDE_ANSWER = Say('{"title":"Mock"}')
MAX_HOLDS = 100  # in one script
UNSCRIPTED_ANSWER = Say("Nothing was scripted for this.")


@dataclass(frozen=True)
class Fail:
    """An HTTP error."""

    status: int = 400


@dataclass(frozen=True)
class Limit(Fail):
    """The plan is used up until this Unix time, as Anthropic and OpenAI each say it."""

    status: int = 429
    resets_at: int = 0

    @property
    def headers(self):
        return {
            "x-should-retry": "false",
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-reset": self.resets_at,
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "x-codex-primary-used-percent": 100,
            "x-codex-primary-window-minutes": 300,
            "x-codex-primary-reset-at": self.resets_at,
        }


@dataclass(frozen=True)
class Hold:
    """The next step stalls after its text, until the test calls `release()`."""


class Script:
    """The steps that answer one prompt."""

    def __init__(self, steps):
        self._steps = list(steps)
        self._lock = threading.Lock()
        self._gate = threading.Semaphore(0)
        self.requests = []
        self.holding = False

    def take(self, request):
        """The next step, and whether it is held."""
        with self._lock:
            self.requests.append(request)
            if held := isinstance(self._steps[0], Hold):
                del self._steps[0]
            return self._steps.pop(0) if len(self._steps) > 1 else self._steps[0], held

    def hold(self):
        self.holding = True
        self._gate.acquire()
        self.holding = False

    def release(self):
        self._gate.release(MAX_HOLDS)

    def release_one(self):
        """Let the held step go on, but not a later one."""
        self.holding = False
        self._gate.release()


class MockModel(ThreadingHTTPServer):
    """Use it as a context manager. `url` has no `/v1`; `requests` holds every body received."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self._scripts = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for script in self._scripts.values():
            script.release()
        self.shutdown()
        self.server_close()

    def script(self, prompt, *steps):
        """Answer the next turn whose prompt contains `prompt` with these steps."""
        self._scripts[prompt] = Script(steps)
        return self._scripts[prompt]

    def script_for(self, said):
        known = [prompt for prompt in list(self._scripts) if prompt in said]
        return self._scripts[max(known, key=said.rfind)] if known else None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keep the test's output free of access logs."""

    def handle(self):
        # An interrupted agent hangs up in the middle of a reply.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        if self.path.partition("?")[0].endswith("/v1/models"):
            self.send_json(200, {"object": "list", "data": [{"id": "mock", "object": "model"}]})
        else:
            self.send_failure(404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for end, api in APIS_BY_PATH_ENDING.items() if path.endswith(end)), None)
        if api is None:
            self.send_failure(404)
            return
        request = json.loads(body)
        self.server.requests.append(request)
        step, held, script = SIDE_ANSWER, False, None
        if request.get("tools"):
            script = self.server.script_for(api.prompts(request))
            step, held = script.take(request) if script else (UNSCRIPTED_ANSWER, False)
        if isinstance(step, Limit):
            kind = "usage_limit_reached" if path.endswith("/responses") else "rate_limit_error"
            error = {"type": kind, "message": ERROR_MESSAGE, "resets_at": step.resets_at}
            self.send_json(step.status, {"type": "error", "error": error}, step.headers)
        elif isinstance(step, Fail):
            if held:
                script.hold()
            self.send_failure(step.status)
        elif request.get("stream") or path.endswith(":streamGenerateContent"):
            self.send_stream(api.stream(step), script if held else None)
        else:
            self.send_json(200, api.whole(step.text))

    def send_stream(self, events, held_script):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            if event is PAUSE:
                if held_script:
                    held_script.hold()
            elif isinstance(event, str):
                self.wfile.write(f"data: {event}\n\n".encode())
            else:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def send_failure(self, status):
        kind = "api_error" if status >= 500 else "invalid_request_error"
        error = {"type": kind, "code": status, "message": ERROR_MESSAGE}
        self.send_json(status, {"type": "error", "error": error})

    def send_json(self, status, value, headers=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        for name, header in (headers or {}).items():
            self.send_header(name, str(header))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
