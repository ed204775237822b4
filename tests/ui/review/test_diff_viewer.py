"""The diff viewer, with real keys at a real terminal."""

from tests.ui.review.scene import (
    QUIET,
    answer,
    make_repository,
    open_review,
    selected,
    turn,
    write,
)

ESCAPE = "\x1b[27u"
BEFORE = "".join(f"value_{number} = {number}\n" for number in range(1, 101))
AFTER = BEFORE.replace("= 10\n", "= ten\n").replace("= 90\n", "= ninety\n")


def reviewing(server, before, after, *size):
    make_repository(server, before)
    pane = server.create("cat")
    server.create("cat")
    turn(server, pane, "Changed it", after)
    outer = open_review(server, *size)
    outer.type("d")
    outer.wait_for("c comment")
    return outer, pane


def cursor(outer):
    return " ".join(line for line in outer.lines if "┃" in line)


def goes_to(outer, keys, words):
    outer.type(keys)
    outer.wait_until(lambda: words in cursor(outer))


def test_hunks_files_unfolding_and_search(server):
    files = {
        "a.py": AFTER,
        "b.py": "needle = 1\n",
        "made.c": "hidden needle\n",
        "uv.lock": "pins\n",
    }
    start = {"a.py": BEFORE, ".gitattributes": "*.c linguist-generated\n"}
    outer, _ = reviewing(server, start, files, 120, 50)
    for words in ("lock file, folded", "generated, folded", "73 lines", "M a.py"):
        outer.wait_for(words)
    assert "pins" not in outer.text
    goes_to(outer, "}}", "value_90 = 90")
    goes_to(outer, "{", "value_10 = 10")
    goes_to(outer, "jjjjj\r", "43 lines")
    goes_to(outer, "]", "b.py added")
    goes_to(outer, "/needle\r", "needle = 1")
    goes_to(outer, "n", "hidden needle")
    goes_to(outer, "n", "needle = 1")
    goes_to(outer, f"{ESCAPE}fjj\r", "uv.lock")
    outer.wait_for("pins")
    goes_to(outer, "gg}", "value_10 = 10")
    goes_to(outer, "|", "value_10 = ten")
    assert "value_10 = 10" in cursor(outer)
    goes_to(outer, "|Z", "value_10 = 10")
    outer.wait_for("value_30")


def test_whitespace_can_be_hidden(server):
    outer, _ = reviewing(server, {"a": "if x:\ny\n"}, {"a": "if x:\n    y\n"})
    outer.wait_for("+     y")
    outer.type("W")
    outer.wait_for("Only whitespace changed")


def test_a_viewed_file_stays_so_until_it_changes_again(server):
    outer, pane = reviewing(server, {"a": "1\n", "b": "1\n"}, {"a": "2\n", "b": "2\n"})
    goes_to(outer, "m", "b modified")
    outer.type("m")
    outer.wait_for("2 viewed")
    turn(server, pane, "Again", {"b": "3\n"})
    outer.prefix("r")
    outer.wait_until(lambda: "Again" in selected(outer))
    outer.type("D")
    outer.wait_for("+ 3")
    assert [line.split()[1] for line in outer.lines if "✓ viewed" in line] == ["a"]


def test_comments_go_out_as_one_reply_and_come_back_beside_the_changes(server):
    outer, pane = reviewing(server, {"a.py": BEFORE}, {"a.py": AFTER, "b": "1\n"}, 100, 50)
    outer.type("}jvjjcUse numbers\r}jcAnd here\r]cNot needed\rr\r")
    server.json("terminal", "wait", "--pane", pane["id"], "--text", "Not needed")
    sent = server.json("terminal", "read", "--pane", pane["id"], "--source", "history")["text"]
    for words in ("1. On a.py:10-12:", "> +value_10 = ten", "2. On a.py:90:", "3. On b:"):
        assert words in sent
    prompt = "Please address these review comments. Use numbers"
    turn(server, pane, "Fixed", {"a.py": AFTER.replace("ten", "0xA")}, prompt=prompt)
    outer.prefix("r")
    outer.wait_until(lambda: "Fixed" in selected(outer))
    outer.type("d")
    for words in ("asked: Use numbers", "is unchanged: And here", "b is unchanged: Not needed"):
        outer.wait_for(words)


def test_keys_take_back_a_hunk_tell_the_agent_and_put_it_back(server):
    outer, pane = reviewing(server, {"a.py": BEFORE}, {"a.py": AFTER, "b": "1\n"})
    outer.type("}Uh")
    outer.wait_for("Took back 1 file")
    assert (server.project / "a.py").read_text() == AFTER.replace("ten", "10")
    outer.type("y")
    server.json("terminal", "wait", "--pane", pane["id"], "--text", "line 10 of a.py")
    outer.type("\x12")
    outer.wait_for("Put back 1 file")
    write(server, {"b": "mine\n"})
    outer.type(f"{ESCAPE}Ut")
    outer.wait_for("clash in b")
    assert (server.project / "a.py").read_text() == AFTER
    outer.type("y")
    outer.wait_for("Took back 1 file")
    assert (server.project / "a.py").read_text() == BEFORE


def test_it_follows_an_agent_at_work(server):
    make_repository(server, {"a.py": BEFORE})
    pane = server.create("cat")
    server.report(pane, "working", "bot", {"prompt": "Spell them out"})
    outer = open_review(server)
    outer.type("jd")
    outer.wait_for("No files changed")
    write(server, {"a.py": AFTER})
    outer.wait_for("ninety")
    goes_to(outer, "}}", "value_90 = 90")
    write(server, {"a.py": "first = 0\n" + AFTER})
    outer.wait_for("+3 −2")
    goes_to(outer, "", "value_90 = 90")
    answer(server, pane, "Finished")
    goes_to(outer, "j", "ninety")
    outer.type(ESCAPE)
    outer.wait_until(lambda: "Finished" in selected(outer))


def test_the_editor_and_a_custom_key_get_the_file_and_line(home, install):
    install("ed", f'echo "$@" > {home.root}/edited')
    home.env["EDITOR"] = "ed --flag"
    script = f"echo $VIBELINK_ITEM_ID $VIBELINK_FILE $VIBELINK_LINE > {home.root}/custom"
    home.configure(f"{QUIET}[review.keys]\nQ = \"inbox shell '{script}'\"\n")
    name = "$(touch x) 'a'.py"
    outer, _ = reviewing(home.start(), {name: BEFORE}, {name: AFTER})
    path = home.project / name
    outer.type("}j")
    for key, file, text in (("o", "edited", f"--flag +10 {path}"), ("Q", "custom", f"1 {path} 10")):
        outer.type(key)
        result = home.root / file
        outer.wait_until(lambda r=result, t=text: r.exists() and r.read_text().strip() == t)
        outer.prefix("r")
        goes_to(outer, "", "value_10 = ten")


def test_hostile_and_odd_files_are_shown_and_never_obeyed(server):
    make_repository(server, {"dos": "a\r\nb\r\n", "long": "x" * 5_000_000 + " old\n", "run": "1\n"})
    pane = server.create("cat")
    server.report(pane, "working", "bot")
    server.json("review", "list")
    (server.project / "latin").write_bytes(b"caf\xe9\n")
    (server.project / "link").symlink_to("/nowhere")
    (server.project / "run").chmod(0o755)
    files = {
        "dos": "a\r\nb\n",
        "long": "x" * 5_000_000 + " new\n",
        "\x1b[2J\u202e": "\x1b[2J\u202e\n",
    }
    write(server, files)
    answer(server, pane, "Odd")
    outer = open_review(server, 90, 60)
    outer.type("d")
    for words in ("␛[2J� added", "+ ␛[2J�", "- b␍", "caf\\xe9", "A link", "100644 → 100755"):
        outer.wait_for(words)
    outer.type("]]]]\r")
    outer.wait_for("x new")
    for size in ((40, 15), (8, 3), (200, 50)):
        outer.resize(*size)
        outer.type("fjfG")
    outer.wait_for("A link")
    assert "Traceback" not in (server.data / "server.log").read_text()


def test_five_thousand_files(server):
    make_repository(server, {"a": "1\n"})
    pane = server.create("cat")
    files = {f"folder{n // 100:02}/file{n:04}.py": f"number = {n}\n" for n in range(5000)}
    turn(server, pane, "Many", files)
    outer = open_review(server, 120, 30)
    goes_to(outer, "dG", "number = 4999")
    goes_to(outer, "/= 2500\r", "number = 2500")
    outer.wait_for("2,501/5,000")


def test_the_cursor_stays_in_sight_when_the_terminal_shrinks(server):
    lines = "".join(f"number = {n}\n" for n in range(100))
    outer, _ = reviewing(server, {"a": "1\n"}, {"new.py": lines}, 120, 40)
    goes_to(outer, "G", "number = 99")
    outer.resize(120, 20)
    outer.wait_until(lambda: "number = 75" not in outer.text and "number = 99" in cursor(outer))


def test_no_key_of_a_habit_reaches_the_pane(server):
    outer, pane = reviewing(server, {"a": "1\n"}, {"a": "2\n"})
    outer.type("ggrsent\r")
    outer.wait_gone("Reply to")
    outer.type(f"{ESCAPE}jk")
    outer.wait_for("Changed it")
    outer.type(ESCAPE * 3 + "typed")
    outer.wait_for("typed")
    assert outer.text.count("^[") == 0
    assert "jk" not in outer.text
    assert "g" not in server.json("terminal", "read", "--pane", pane["id"])["text"]
