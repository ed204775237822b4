"""The extension's two builds: a folder for Load unpacked, and a zip for the Chrome Web Store."""

import hashlib
import io
import json
from pathlib import Path

from vibelink_tui.browser import wsl
from vibelink_tui.wire.files import private_directory, write_atomically
from vibelink_tui.wire.paths import bundled

DEFAULT_PORT = 9332
ADDRESS_FILE = "bridge.json"
_MANIFEST = "manifest.json"
_BUILD_FILE = "build.js"


def setup_steps(folder: Path) -> list[str]:
    theirs = wsl.windows_name(folder)
    return [
        "Open chrome://extensions in Chrome.",
        "Turn on Developer mode, at the top right.",
        f"Choose Load unpacked and pick {folder}",
        *([f"In Chrome for Windows, that folder is {theirs}"] if theirs else []),
    ]


def is_installed(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def install(folder: Path) -> str:
    """Bring `folder` up to date, and return the id of the build that is now in it."""
    build_id, files = _build(store_port=None)
    private_directory(folder)
    # The manifest goes last, since its presence is what marks the folder as installed.
    for name in sorted(files, key=lambda name: name == _MANIFEST):
        path = folder / name
        if not path.is_file() or path.read_bytes() != files[name]:
            write_atomically(path, files[name])
    return build_id


def write_store_zip(path: Path) -> None:
    import zipfile  # Slow to import, and most servers never need it.

    _, files = _build(store_port=DEFAULT_PORT)
    manifest = json.loads(files[_MANIFEST])
    manifest["permissions"] = sorted([*manifest["permissions"], "alarms"])
    files[_MANIFEST] = json.dumps(manifest, indent=2).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            # A ZipInfo has a fixed date, so the same sources always give the same zip.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_atomically(path, buffer.getvalue(), mode=0o644)


def publish_address(folder: Path, port: int, secret: str) -> None:
    address = {"version": 1, "port": port, "secret": secret}
    write_atomically(folder / ADDRESS_FILE, json.dumps(address).encode())


def withdraw_address(folder: Path) -> None:
    (folder / ADDRESS_FILE).unlink(missing_ok=True)


def _build(store_port: int | None) -> tuple[str, dict[str, bytes]]:
    sources = sorted(Path(bundled("extension")).glob("[!.]*.*"))
    files = {path.name: path.read_bytes() for path in sources}
    build_id = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    build = json.dumps({"id": build_id, "storePort": store_port})
    files[_BUILD_FILE] = f"export const BUILD = {build};\n".encode()
    return build_id, files
