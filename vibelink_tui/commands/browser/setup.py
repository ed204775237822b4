"""`vibelink browser`: setting it up, pausing it, and seeing what agents did with it."""

import asyncio
from typing import Annotated, Any

from vibelink_tui.base.text import iso_time
from vibelink_tui.browser import package
from vibelink_tui.browser.pairing import extension_id_of
from vibelink_tui.browser.service import BrowserService
from vibelink_tui.commands.engine.call import Call
from vibelink_tui.commands.engine.output import fields, table
from vibelink_tui.commands.engine.table import Flag, Json, command
from vibelink_tui.commands.engine.targets import Targets
from vibelink_tui.panes.view import View
from vibelink_tui.wire.errors import Denied, VibeLinkError

_STATUS_FIELDS = ("connected", "version", "browser", "paused", "port", "extensionId", "trust")


def _render_status(status: Any) -> str:
    parts = []
    if "steps" in status:
        steps = (f"  {number}. {step}" for number, step in enumerate(status["steps"], 1))
        parts.append("\n".join(["The extension is ready. To load it:", *steps]))
    if "zip" in status:
        parts.append(f"Wrote the store package to {status['zip']}")
    if "pairingCode" in status:
        parts.append(f"Paste this code into the store build's popup: {status['pairingCode']}")
    if not parts:
        parts.append(fields({name: status[name] for name in _STATUS_FIELDS}))
        parts += ["\n  ".join(filter(None, note.values())) for note in status["notes"]]
    return "\n\n".join(parts)


@command(
    "browser chrome",
    examples=["browser chrome", "browser chrome --install"],
    render=_render_status,
)
async def chrome(
    call: Call,
    view: View | None,
    browser: BrowserService,
    install: Annotated[bool, Flag("Write the extension's folder, and say how to load it")] = False,
    unpair: Annotated[bool, Flag("Forget the paired extension and the pairing code")] = False,
    zip: Annotated[str | None, Flag("Write the Chrome Web Store package to this file")] = None,
    code: Annotated[bool, Flag("Show the pairing code for the store build's popup")] = False,
) -> Json:
    """Show the connection to Chrome, or set it up."""
    bridge = browser.bridge
    done: dict[str, object] = {}
    if unpair:
        await bridge.unpair()
    if install:
        await bridge.install()
        done["steps"] = package.setup_steps(bridge.folder)
        if call.from_keys and view:
            view.open("browser")
    if zip is not None:
        path = call.path(zip)
        try:
            await asyncio.to_thread(package.write_store_zip, path)
        except OSError as error:
            raise VibeLinkError(f"Could not write {path}: {error.strerror}.") from error
        done["zip"] = str(path)
    if code or zip is not None:
        done["pairingCode"] = await bridge.pairing_code(require_proof=code)
    return _status(browser) | done


@command("browser pause", examples=["browser pause"], render=lambda _: "Browser Control is paused.")
async def pause(browser: BrowserService) -> Json:
    """Pause Browser Control.

    No agent can use the browser until you resume.
    """
    await browser.set_paused(True)
    return {"paused": True}


@command("browser resume", examples=["browser resume"], render=lambda _: "Browser Control is on.")
async def resume(call: Call, targets: Targets, browser: BrowserService) -> Json:
    """Let agents use the browser again."""
    pane = targets.calling_pane
    if not call.from_keys and pane is not None and pane.status is not None:
        raise Denied("An agent cannot resume Browser Control. Ask the user to.")
    await browser.set_paused(False)
    return {"paused": False}


def _render_activity(actions: Any) -> str:
    columns = ("at", "who", "action", "site", "outcome", "element")
    rows = [[action[column] for column in columns] for action in actions]
    return table(columns, rows, empty="No agent has used the browser yet.")


@command("browser activity", examples=["browser activity"], render=_render_activity)
async def activity(browser: BrowserService) -> Json:
    """List who did what on which site, newest first."""
    return [
        {
            "at": iso_time(action.at),
            "paneId": action.caller.pane_id,
            "who": action.caller.name,
            "action": action.verb,
            "tabId": action.tab_id,
            "site": action.site,
            "element": action.element,
            "outcome": action.outcome,
        }
        for action in reversed(browser.control.actions)
    ]


def _status(browser: BrowserService) -> dict[str, object]:
    bridge = browser.bridge
    hello = bridge.link.hello if bridge.link else None
    refused_ids = filter(None, (extension_id_of(refusal.origin) for refusal in bridge.refusals))
    return {
        "listening": bridge.port is not None,
        "port": bridge.port,
        "connected": browser.connected,
        "version": hello and hello.version,
        "browser": hello and hello.browser,
        "paused": browser.paused,
        "extensionId": bridge.pairing.extension_id,
        "trust": "secret" if bridge.pairing.proof_required else "origin",
        "rejectedExtensionId": next(refused_ids, None),
        "rejected": [
            {"origin": refusal.origin or None, "reason": refusal.reason, "at": iso_time(refusal.at)}
            for refusal in bridge.refusals
        ],
        "extensionPath": str(bridge.folder),
        "installed": bridge.installed,
        "notes": [{"text": each.text, "fix": each.fix or None} for each in browser.findings()],
    }
