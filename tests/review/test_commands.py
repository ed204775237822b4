import json
import sqlite3
import subprocess
from contextlib import closing

from tests.support.fake_agent import FakeAgent
from tests.ui.review.scene import answer, make_repository, statuses, turn


def summaries(server, *flags, **options):
    return [item["summary"] for item in server.json("review", "list", *flags, **options)]


def test_list_and_show(server):
    pane = server.create("cat")
    other = server.json("workspace", "create", "--name", "web", "--folder", server.root)
    elsewhere = server.create("cat", flags=["--workspace", "web"])
    first = answer(server, pane, "토큰 \x1b[2J fixed", "ann", prompt="Fix it")
    answer(server, elsewhere, "", "bob", vibelinkError="Rate limit")
    shown = server.json("review", "show", first["id"])
    wanted = {"kind": "answer", "status": "unread", "paneId": pane["id"], "prompt": "Fix it"}
    assert shown | wanted == shown
    assert json.loads(shown["payload"])["vibelinkFinalResponse"] == shown["text"]
    assert server.run("review", "show", first["id"]).stdout == "토큰 ␛[2J fixed\n"
    assert "Failed: Rate limit" in server.run("review", "list").stdout

    assert summaries(server, env=server.variables(pane)) == ["Rate limit", first["summary"]]
    for flags in (["--search", "큰 IT"], ["--agent", "ann"], ["--pane", pane["id"]]):
        assert summaries(server, *flags) == [first["summary"]]
    assert summaries(server, "--limit", 1) == ["Rate limit"]
    server.json("workspace", "delete", "--workspace", other["id"])
    assert summaries(server, "--workspace", "web") == ["Rate limit"]
    assert summaries(server, "--pane", elsewhere["id"]) == ["Rate limit"]


def test_bad_input_gets_a_clear_error(server):
    for action in (["show"], ["diff"], ["done"], ["export"], ["reply", "--text", "x"]):
        assert server.error("review", *action, "99")["code"] == "not_found"
    assert server.error("review", "list", "--status", "new")["exit"] == 2
    assert server.error("review", "list", "--limit=-1")["exit"] == 2
    assert server.error("review", "list", "--workspace", "nope")["code"] == "not_found"
    assert server.error("review", "undo")["code"] == "conflict"
    assert server.json("review", "list", "--limit", 10**30, "--search", '" OR *') == []


def test_done_can_be_undone(server):
    item = answer(server, server.create("cat"), "Hello")
    assert server.json("review", "done", item["id"])["status"] == "done"
    assert summaries(server, "--status", "unread") == []
    assert server.json("review", "undo") == [item]
    server.json("review", "done", item["id"])
    assert server.json("review", "unread", item["id"]) == item


def test_a_printed_diff_applies(server):
    make_repository(server, {"dos.txt": "one\r\n"})
    pane = server.create("cat")
    item = turn(server, pane, "Edited", {"dos.txt": "two\r\n"})
    assert server.json("review", "diff", item["id"])["files"][0]["path"] == "dos.txt"
    patch = server.run("review", "diff", item["id"], input=b"").stdout
    undo = ["git", "apply", "--reverse"]
    subprocess.run(undo, input=patch, cwd=server.project, env=server.env, check=True)
    assert (server.project / "dos.txt").read_bytes() == b"one\r\n"


def test_outside_git_the_diff_says_so(server):
    item = turn(server, server.create("cat"), "Edited", {"a.txt": "x"})
    assert server.json("review", "diff", item["id"])["patch"] == ""
    assert "not in a git repository" in server.run("review", "diff", item["id"]).stdout


def test_reply_goes_to_the_same_agent_only(server):
    agent = FakeAgent(server, server.root)
    item = agent.prompt("first", "--wait")
    reply = server.json("review", "reply", item["id"], "--text", "-", "--wait", input="second")
    assert reply["text"] == "echo: second"
    assert statuses(server) == {"echo: second": "unread", "echo: first": "read"}

    pane = server.create("cat")
    item = answer(server, pane, "Hello", "ann")
    server.json("terminal", "restart", "--pane", pane["id"])
    server.report(server.pane(pane), "bind", "bob")
    assert server.error("review", "reply", item["id"], "--text", "x")["code"] == "conflict"
    server.json("terminal", "close", "--pane", pane["id"])
    assert server.error("review", "reply", item["id"], "--text", "x")["code"] == "stale_target"


def test_export_as_markdown_and_json(server):
    assert server.json("review", "export") == []
    make_repository(server, {"a.md": "```\n"})
    pane = server.create("cat")
    first = turn(server, pane, '한글 "one"', {"a.md": "```\nx\n"}, prompt="Line 1\nLine 2")
    answer(server, pane, "two")
    items = server.json("review", "export")
    assert [item["text"] for item in items] == ["two", '한글 "one"']
    assert json.loads(server.run("review", "export", "--format", "json").stdout) == items
    markdown = server.run("review", "export", "--diff").stdout
    assert '> Line 1\n> Line 2\n\n한글 "one"\n\n````diff\n' in markdown
    assert markdown.count("## bot · project · fix-login") == 2
    assert server.json("review", "export", "--diff", "--format", "markdown") == {"text": markdown}
    (one,) = server.json("review", "export", first["id"], "--diff")
    assert "+x\n" in one["patch"]


def test_the_server_sets_a_damaged_database_aside_and_says_so(home):
    home.configure("")
    (home.data / "review.db").write_bytes(b"junk" * 1000)
    assert home.start().json("review", "list") == []
    assert "review.db.damaged-" in home.run("doctor").stdout


def test_the_server_refuses_a_newer_database(home):
    home.configure("")
    with closing(sqlite3.connect(home.data / "review.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "format version 99" in home.error("server", "start")["message"]
