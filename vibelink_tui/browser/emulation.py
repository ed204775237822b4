"""A screen, a device, a colour scheme, a language or a lost network, for one tab. No I/O."""

import re
from dataclasses import dataclass
from typing import Literal

from vibelink_tui.browser.frames import Frame
from vibelink_tui.wire.errors import InvalidArguments

DeviceName = Literal["iphone", "iphone-se", "android", "ipad"]
ColourScheme = Literal["light", "dark"]

SIDES = range(100, 7681)
_SAFARI = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
_IPHONE = f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {_SAFARI}"
_IPAD = f"Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {_SAFARI}"
_ANDROID = (
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Mobile Safari/537.36"
)


@dataclass(frozen=True)
class Handheld:
    size: tuple[int, int]
    pixel_ratio: float
    user_agent: str


DEVICES: dict[DeviceName, Handheld] = {
    "iphone": Handheld((393, 852), 3, _IPHONE),
    "iphone-se": Handheld((375, 667), 2, _IPHONE),
    "android": Handheld((412, 915), 2.625, _ANDROID),
    "ipad": Handheld((820, 1180), 2, _IPAD),
}


@dataclass(frozen=True)
class Emulation:
    size: tuple[int, int] | None = None
    device: DeviceName | None = None
    scheme: ColourScheme | None = None
    locale: str | None = None
    offline: bool = False

    def describe(self) -> Frame:
        """Only what differs from the browser's own."""
        size = self.size and "{}x{}".format(*self.size)
        return {name: value for name, value in {**vars(self), "size": size}.items() if value}

    def commands(self, own_user_agent: str, *, in_frame: bool) -> list[tuple[str, Frame]]:
        """The DevTools commands that put it in force, whatever was in force before."""
        device = DEVICES[self.device] if self.device else None
        user_agent = device.user_agent if device else own_user_agent if self.locale else ""
        language = {"acceptLanguage": self.locale} if self.locale else {}
        scheme = {"name": "prefers-color-scheme", "value": self.scheme or ""}
        network = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        everywhere: list[tuple[str, Frame]] = [
            ("Emulation.setUserAgentOverride", {"userAgent": user_agent, **language}),
            ("Emulation.setEmulatedMedia", {"features": [scheme]}),
            ("Emulation.setLocaleOverride", {"locale": self.locale or ""}),
            ("Network.emulateNetworkConditions", {"offline": self.offline, **network}),
            ("Emulation.setTouchEmulationEnabled", {"enabled": device is not None}),
        ]
        return everywhere if in_frame else [*everywhere, self._screen(device)]

    def _screen(self, device: Handheld | None) -> tuple[str, Frame]:
        if self.size is None:
            return "Emulation.clearDeviceMetricsOverride", {}
        return "Emulation.setDeviceMetricsOverride", {
            "width": self.size[0],
            "height": self.size[1],
            "deviceScaleFactor": device.pixel_ratio if device else 0,
            "mobile": device is not None,
        }


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip(), re.IGNORECASE)
    if not found or not all(int(side) in SIDES for side in found.groups()):
        raise InvalidArguments(
            f"{text!r} is not a size. Write it like 375x700, each from {SIDES[0]} to {SIDES[-1]}."
        )
    return int(found[1]), int(found[2])


def parse_locale(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}", text):
        raise InvalidArguments(f"{text!r} is not a locale. Write it like de or pt-BR.")
    return text.replace("_", "-")
