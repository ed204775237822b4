"""The board, through a real terminal."""

import pytest

from tests.support import wait_until
from tests.support.fake_agent import install_stand_in, logged


@pytest.fixture
def server(home, project, git_identity):
    for name in ("claude", "codex"):
        install_stand_in(home, name)
    home.configure("[notifications]\ntoast = false\n[tasks]\nmax_at_work = 2\n")
    return home.start()


def finish(server, branch, prompt):
    before = len(server.json("review", "list"))
    server.json("task", "add", "--branch", branch, "--prompt", prompt)
    wait_until(lambda: len(server.json("review", "list")) > before)


def open_board(server, cols=120, rows=30):
    terminal = server.attach(cols, rows)
    terminal.prefix("t")
    terminal.wait_for("n new task")
    return terminal


def row_of(terminal, title):
    return next((line for line in terminal.lines[1:] if title in line), "")


def status(server, branch):
    return server.json("task", "show", branch)["status"]


def changed_files(server, branch):
    return [file["path"] for file in server.json("task", "diff", branch)["files"]]


def test_the_most_urgent_comes_first(server):
    finish(server, "login", "Fix the login race\n!write a.txt two")
    server.json("task", "add", "--prompt", "Cache the prices\n!hold")
    server.json("task", "add", "--prompt", "Upgrade [b]pydantic\n!ask rm -r dist")
    server.json("task", "add", "--prompt", "Document it", "--after", "login")
    terminal = open_board(server)
    terminal.wait_for("1 waiting · 1 ready · 1 working · 1 queued")
    expected = [
        ("● Upgrade [b]pydantic", "rm -r dist"),
        ("✓ Fix the login race", "1 file +1 −1"),
        ("◐ Cache the prices", "working"),
        ("… Document it", "after Fix the login race"),
    ]
    terminal.wait_until(lambda: all(fact in row_of(terminal, title) for title, fact in expected))
    for line, (title, _) in zip(terminal.lines[1:5], expected, strict=True):
        assert title in line
    terminal.type("jjj")
    terminal.wait_until(lambda: terminal.text.count("Document it") == 2)  # its prompt, below


def test_a_ready_task_lands_in_three_keys(server, project):
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    terminal = server.attach()
    terminal.prefix("tL")
    terminal.wait_for("Landed Add the notes on main.")
    assert (project.path / "notes.txt").read_text() == "hello"


def test_its_keys_can_be_rebound(server, project):
    server.configure('[board.keys]\nL = ""\nl = "board land"\nT = "task rename --title Mine"\n')
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    assert "not open" in server.error("board", "land")["message"]
    terminal = open_board(server)
    terminal.wait_for("l land")
    terminal.type("LT")
    terminal.wait_for("✓ Mine")
    assert status(server, "notes") == "open"
    server.json("board", "rename")
    terminal.wait_for("Title")
    terminal.type(", all mine\r")
    terminal.wait_for("✓ Mine, all mine")
    terminal.type("l")
    terminal.wait_for("Landed Mine, all mine on main.")


def test_the_message_can_be_edited(server, project):
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    terminal = open_board(server)
    terminal.type("M, at last\r")
    terminal.wait_for("Landed")
    assert project.git("log", "-1", "--format=%s").strip() == "Add the notes, at last"


def test_a_check_is_approved_then_fails_and_its_agent_is_told(server, project):
    project.write({".vibelink.toml": '[worktree]\ncheck = "echo no ok.txt; test -e ok.txt"\n'})
    project.commit()
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    terminal = open_board(server)
    terminal.type("L")
    terminal.wait_for("echo no ok.txt; test -e ok.txt")
    terminal.type("y")
    terminal.wait_for("F have it fixed")
    assert status(server, "notes") == "open"
    terminal.type("F")
    wait_until(lambda: any("no ok.txt" in prompt for prompt in logged(server.root, "prompt")))


def test_discard_and_restore_by_mouse(server):
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    terminal = open_board(server, 80, 24)
    terminal.click(*terminal.find("X discard"))
    terminal.click(*terminal.find("y discard"))
    terminal.click(*terminal.find("U restore"))
    terminal.wait_until(lambda: "ready" in row_of(terminal, "Add the notes"))
    assert changed_files(server, "notes") == ["notes.txt"]


def test_prompts_are_typed_one_after_another(server):
    terminal = open_board(server)
    terminal.wait_for("Nothing is in flight.")
    terminal.type("n")
    terminal.wait_for("claude")
    terminal.type("First thing\rSecond thing\rThird thing\r")
    wait_until(lambda: len(logged(server.root, "prompt")) == 3)
    assert sorted(logged(server.root, "prompt")) == ["First thing", "Second thing", "Third thing"]
    terminal.escape()
    terminal.wait_for("3 idle")


@pytest.mark.parametrize("read", [True, False])
def test_a_refused_prompt_outlives_its_dialog(home, project, git_identity, read):
    home.env["PATH"] = f"{home.root / 'bin'}:{home.env['PATH']}"
    terminal = open_board(home)
    terminal.type("nA long thought\r")
    if read:
        terminal.wait_for("Install one")
    terminal.escape()
    terminal.wait_for("the prompt is kept. No agent was found")
    install_stand_in(home, "claude")
    terminal.type("n\r")
    wait_until(lambda: logged(home.root, "prompt") == ["A long thought"])


def test_a_message_that_was_replaced_does_not_float_again(home, project, git_identity):
    home.env["PATH"] = f"{home.root / 'bin'}:{home.env['PATH']}"
    terminal = open_board(home)
    terminal.type("nA long thought\r")
    terminal.escape()
    terminal.wait_for("the prompt is kept. No agent was found")
    terminal.escape()
    install_stand_in(home, "claude")
    terminal.prefix("a\t\t\x1b[Bmain\r")
    terminal.wait_for("already checked out")
    terminal.escape()
    terminal.wait_until(lambda: "The branch main" in terminal.lines[-1])
    terminal.prefix("a")
    for text in ("A long thought", "Another", " one"):  # a message is drawn after its screen
        terminal.type(text)
        terminal.wait_for(text)
    assert "No agent was found" not in terminal.text


def test_a_task_is_renamed_found_and_gone_to(server):
    finish(server, "notes", "Add the notes")
    finish(server, "login", "Fix the login")
    terminal = open_board(server)
    terminal.type("/login\rR")
    terminal.wait_for("Title")
    terminal.type(" race\r")
    terminal.wait_for("Fix the login race")
    assert not row_of(terminal, "Add the notes")
    terminal.type("\r")
    terminal.wait_gone("n new task")
    terminal.wait_for("echo: Fix the login")
    terminal.wait_until(lambda: "Fix the login race" in terminal.lines[0])


def test_a_reply_and_a_shell(server):
    finish(server, "notes", "Add the notes")
    terminal = open_board(server)
    terminal.type("rLess, please\r")  # typed ahead, its L must not land the task
    terminal.wait_for("echo: Less, please")
    terminal.type("!")
    terminal.wait_gone("n new task")
    terminal.type("echo port $VIBELINK_TASK_PORT\r")
    terminal.wait_for(f"port {server.json('task', 'show', 'notes')['port']}")


def test_the_winner_of_a_race_lands_and_the_rest_are_discarded(server, project):
    prompt = "Speed it up\n!run basename $PWD > winner.txt\n!say **Much** `faster`"
    server.json("agent", "start", "claude", "codex", "--worktree", "fast", "--prompt", prompt)
    wait_until(lambda: len(server.json("review", "list")) == 2)
    terminal = open_board(server)
    terminal.wait_for("2 ready")
    assert "clashes" not in terminal.text
    terminal.type("v")
    terminal.wait_for("L land this one")
    terminal.wait_until(lambda: terminal.text.count("1 file +1 −0") == 2)
    terminal.wait_until(lambda: terminal.text.count("Much faster") == 2)
    assert "claude" in terminal.lines[2]
    assert "codex" in terminal.lines[2]
    terminal.click(*terminal.find("codex"))
    terminal.type("L")
    terminal.wait_for("Pick the winner")
    terminal.type("y")
    terminal.wait_until(lambda: status(server, "fast-claude") == "discarded")
    assert status(server, "fast-codex") == "landed"
    assert "codex" in (project.path / "winner.txt").read_text()


def test_a_phone_shows_each_task_and_its_state(server):
    finish(server, "notes", "Add the notes\n!write notes.txt hello")
    terminal = server.attach(40, 15, ready=False)
    terminal.wait_for("notes")
    terminal.prefix("t")
    terminal.wait_until(lambda: "ready" in row_of(terminal, "Add the notes"))
    assert "L land" in terminal.text


def test_review_tells_rivals_apart_where_their_title_is_cut(server):
    prompt = "Speed up the parser, the lexer and the printer\n!write a.txt fast"
    server.json("agent", "start", "claude", "codex", "--worktree", "fast", "--prompt", prompt)
    wait_until(lambda: len(server.json("review", "list")) == 2)
    terminal = server.attach(80, 24)
    terminal.prefix("r")
    terminal.wait_for("claude Speed up")
    terminal.wait_for("codex Speed up")
