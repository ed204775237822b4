"""The one line that `--json` prints, and the plain form of an error."""

from vibelink_tui.wire.errors import VibeLinkError

VERSION = 1
# JSON allows these, but a terminal obeys C1 controls and some readers split lines at the rest.
_ESCAPED = "[\x7f-\x9f\u2028\u2029\ud800-\udfff]"


def json_line(value: object) -> str:
    # Imported here, because a hook without `--json` must not pay for them.
    import json
    import re

    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return re.sub(_ESCAPED, lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def success(result: object) -> str:
    return json_line({"version": VERSION, "ok": True, "result": result})


def failure(error: VibeLinkError) -> str:
    problem = {"code": error.code, "message": str(error)}
    return json_line({"version": VERSION, "ok": False, "error": problem})
