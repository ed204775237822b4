"""The control strings that do something: OSC and DCS."""

import binascii
import re
from collections.abc import Callable
from typing import Final
from urllib.parse import quote, unquote

from vibelink_tui.terminal.colours import format_colour
from vibelink_tui.terminal.device import Device
from vibelink_tui.terminal.look import sgr_parameters
from vibelink_tui.terminal.signals import (
    ClipboardWrite,
    DirectoryChanged,
    Notification,
    ProgramStatus,
    PromptMark,
)

MAX_TITLE_LENGTH = 512
MAX_TEXT_LENGTH: Final = 4096  # of a link, a path, a notification or a status report
MAX_QUERIES = 256  # in one string

ST = "\x1b\\"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FILE_URL = re.compile(r"(?:file|kitty-shell-cwd)://([^/]*)(/.*)")
_CONEMU_COMMAND = re.compile(r"\d+(;|$)")  # OSC 9 also carries progress bars and the like
_PUNCTUATION = "!\"#$%&'()*+,/:;<=>?@[\\]^`{|}"
_CAPABILITIES = {"TN": "xterm-256color", "Co": "256", "colors": "256", "RGB": "8", "Tc": ""}
_CAPABILITIES["Ms"] = "\x1b]52;%p1%s;%p2%s\x07"


def run_osc(device: Device, string: str) -> None:
    """Obey an OSC, given from after `ESC ]` up to and including its terminator."""
    terminator = ST if string.endswith(ST) else "\x07"
    code, _, body = string.removesuffix(terminator).partition(";")
    if code in ("4", "10", "11", "12"):
        _answer_colours(device, int(code), body, terminator)
    elif code == "7501" and body == "?":
        device.reply(f"\x1b]{string}")
    elif handler := _OSC.get(code):
        handler(device, body)


def _clean(text: str, limit: int = MAX_TEXT_LENGTH) -> str:
    return _CONTROLS.sub("", text[:limit])


def _set_title(device: Device, body: str) -> None:
    device.set_title(_clean(body, MAX_TITLE_LENGTH))


def _set_directory(device: Device, body: str) -> None:
    if len(body) <= MAX_TEXT_LENGTH and (match := _FILE_URL.fullmatch(body)):
        path = unquote(match[2]) if body.startswith("file") else match[2]
        if not _CONTROLS.search(path):
            device.signals.append(DirectoryChanged(path, match[1]))


def link_in(string: str) -> str | None:
    """The address in an OSC 8, given from after `8;` up to and including its terminator."""
    address = string.removesuffix(ST).removesuffix("\x07").partition(";")[2]
    if not 0 < len(address) <= MAX_TEXT_LENGTH:
        return None
    # It is written to the outer terminal later, so it may hold only visible ASCII.
    is_safe = address.isascii() and address.isprintable() and " " not in address
    return address if is_safe else quote(address, safe=_PUNCTUATION)


def _notify(device: Device, body: str) -> None:
    if body and not _CONEMU_COMMAND.match(body):
        device.signals.append(Notification("", _clean(body)))


def _notify_with_title(device: Device, body: str) -> None:
    command, _, rest = _clean(body).partition(";")
    if command == "notify":
        title, _, text = rest.partition(";")
        device.signals.append(Notification(title, text))


def _write_clipboard(device: Device, body: str) -> None:
    """A request to read, `?`, is not base64 and so is never answered."""
    encoded = "".join(body.partition(";")[2].split()).rstrip("=")
    try:
        data = binascii.a2b_base64(encoded + "=" * (-len(encoded) % 4), strict_mode=True)
    except ValueError:
        return
    if data:
        device.signals.append(ClipboardWrite(data.decode(errors="replace")))


def _mark_prompt(device: Device, body: str) -> None:
    if (kind := body.partition(";")[0]) in ("A", "B", "C", "D"):
        device.signals.append(PromptMark(kind))


def _report_status(device: Device, body: str) -> None:
    if len(body) <= MAX_TEXT_LENGTH:
        device.signals.append(ProgramStatus(body))


_OSC: dict[str, Callable[[Device, str], None]] = {
    "0": _set_title,
    "2": _set_title,
    "7": _set_directory,
    "9": _notify,
    "52": _write_clipboard,
    "133": _mark_prompt,
    "777": _notify_with_title,
    "7501": _report_status,
}


def _answer_colours(device: Device, code: int, body: str, terminator: str) -> None:
    """Answer the queries. Requests to change a colour are ignored: the user's palette stays."""
    fields = body.split(";", 2 * MAX_QUERIES)
    if code == 4:
        known = {
            f"4;{index}": device.colours.lookup(4, int(index))
            for index, value in zip(fields[::2], fields[1::2], strict=False)
            if value == "?" and index.isascii() and index.isdigit() and len(index) <= 3
        }
    else:
        known = {
            str(each): device.colours.lookup(each)
            for each, value in enumerate(fields, code)
            if value == "?"
        }
    for name, colour in known.items():
        if colour is not None:
            device.reply(f"\x1b]{name};{format_colour(colour)}{terminator}")


def run_dcs(device: Device, body: str) -> None:
    """Answer DECRQSS and XTGETTCAP, given what lies between `ESC P` and ST."""
    kind, request = body[:2], body[2:MAX_TEXT_LENGTH]
    if kind == "$q":
        setting = {
            "m": sgr_parameters(device.pen.look),
            "r": f"{device.top + 1};{device.bottom + 1}",
            " q": str(device.cursor_shape),
        }.get(request)
        device.reply(f"\x1bP1$r{setting}{request}{ST}" if setting else f"\x1bP0$r{ST}")
    elif kind == "+q":
        for name in request.split(";")[:MAX_QUERIES]:
            device.reply(f"\x1bP{_capability(name)}{ST}")


def _capability(hex_name: str) -> str:
    try:
        name = binascii.unhexlify(hex_name).decode()
    except ValueError:
        return "0+r"  # what is not hexadecimal is not echoed into the program's input
    value = _CAPABILITIES.get(name)
    if value is None:
        return f"0+r{hex_name}"
    return f"1+r{hex_name}={value.encode().hex().upper()}" if value else f"1+r{hex_name}"
