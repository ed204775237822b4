"""The record of what a turn did in the browser."""

from pathlib import Path

import pytest

from tests.browser.driver import Agent
from tests.support import wait_until


@pytest.fixture
def item(rig, site, tmp_path):
    """That of a turn which left an error, made a mistake and took a screenshot."""
    pane = rig.home.create("cat")
    agent = Agent(rig.home, pane)
    rig.home.report(pane, "working", "acme")
    agent("new-tab", site.url("console?bug"))
    agent("navigate", site.url("form"))
    agent("fill", "--selector", "#name", "--text", "private words")
    agent.error("click", "--ref", "e999999")
    agent.js("console.error('Left [b]behind', { token: 's3cret' })")
    agent("screenshot", tmp_path / "shot.png")
    (tmp_path / "shot.png").unlink()
    agent("close-tab")
    complete = ("terminal", "complete", "--agent-id", "acme", "--hook-stdin")
    rig.home.run(*complete, input="Tried the form.", env=agent.env)
    return wait_until(lambda: rig.home.json("review", "list", "--pane", pane["id"]))[0]["id"]


def test_it_has_the_steps_the_errors_that_were_left_and_the_screenshots(rig, item):
    record = rig.home.json("browser", "record", item)
    assert [(step["action"], step["outcome"]) for step in record["steps"]][2:4] == [
        ("fill", "ok"),
        ("click", "stale_ref"),
    ]
    assert record["errors"] == ['Left [b]behind {token: "(hidden)"}']
    (picture,) = map(Path, record["screenshots"])
    assert picture.read_bytes().startswith(b"\x89PNG")
    stored = picture.with_name("record.json")
    wait_until(stored.exists)
    assert "private words" not in stored.read_text()
    assert rig.home.json("browser", "record", item) == record

    refusal = rig.home.error("browser", "record", item, "--open", env={"PATH": "/nowhere"})
    assert (refusal["exit"], refusal["message"]) == (3, f"xdg-open could not show {picture}")

    stored.write_text('{"version": 2}')
    assert rig.home.run("browser", "record", item).returncode == 6


def test_review_shows_it_and_one_key_opens_the_screenshot(rig, item, tmp_path, monkeypatch):
    viewer = tmp_path / "xdg-open"
    viewer.write_text('#!/bin/sh\ncp "$1" "$0.png"\n')
    viewer.chmod(0o755)
    monkeypatch.setitem(rig.home.env, "PATH", f"{tmp_path}:{rig.home.env['PATH']}")
    outer = rig.home.attach(140, 40)
    outer.prefix("r")
    outer.wait_for("UNREAD")
    outer.type("/Tried the form\r")
    for row in ("B opens screenshots", "✗ Console error: Left [b]behind", "✗ click (stale_ref)"):
        outer.wait_for(row)
    outer.type("B")
    wait_until(viewer.with_suffix(".png").exists)
    outer.prefix("d")

    viewer.with_suffix(".png").unlink()
    assert rig.home.run("browser", "record", item, "--open").stdout.startswith("Opened /")
    wait_until(viewer.with_suffix(".png").exists)
