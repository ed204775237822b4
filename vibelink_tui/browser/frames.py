"""The shapes and limits of what crosses the bridge. docs/browser.md has the whole protocol."""

from dataclasses import dataclass
from typing import Any

Frame = dict[str, Any]

MAX_REPLY_BYTES = 4 * 2**20
MAX_BULK_BYTES = 32 * 2**20
"""For screenshots, and the children of a very wide node."""
MAX_FRAME_BYTES = 64 * 2**20
"""Past this the socket is closed. Below it, an oversized reply fails only its own command."""

CLOSE_REFUSED = 4403


@dataclass(frozen=True)
class Hello:
    """What an extension says about itself."""

    browser: str
    version: str
    user_agent: str
    build: str | None
    features: frozenset[str]
    paused: bool
    nonce: str | None
    uses_code: bool
    run: str | None = None  # the same for as long as Chrome runs, and its tab ids hold

    @classmethod
    def parse(cls, frame: object) -> "Hello | None":
        if not isinstance(frame, dict) or frame.get("type") != "hello" or frame.get("v") != 1:
            return None
        features = frame.get("features")
        return cls(
            browser=_text(frame, "browser") or "Chrome",
            version=_text(frame, "extensionVersion") or "unknown",
            user_agent=_text(frame, "userAgent") or "",
            build=_text(frame, "build"),
            features=frozenset(map(str, features) if isinstance(features, list) else ()),
            paused=frame.get("paused") is True,
            nonce=_text(frame, "nonce"),
            uses_code=frame.get("secret") == "code",
            run=_text(frame, "run"),
        )


def _text(frame: Frame, name: str) -> str | None:
    value = frame.get(name)
    return value[:128] if isinstance(value, str) and value.isprintable() else None
