"""`skill` through the CLI, and the Skills screen through a real terminal."""

import pytest

from tests.support import wait_until

NOTES = "---\nname: notes\ndescription: Keep [bold]notes.\n---\nWrite it \x1b[31mdown.\n"


@pytest.fixture
def notes(home):
    (home.path / ".claude").mkdir()
    path = home.project / "notes/SKILL.md"
    path.parent.mkdir()
    path.write_text(NOTES)
    return path


def test_the_installed_package_ships_both_skills_and_needs_no_server(home, installed_vibelink):
    home.executable = installed_vibelink
    skills = home.json("skill", "list")
    assert [skill["id"] for skill in skills] == ["vibelink-browser", "vibelink-terminal"]
    home.json("skill", "apply", "vibelink-terminal", "--agent", "claude")
    copy = home.path / ".claude/skills/vibelink-terminal/SKILL.md"
    assert copy.read_text() == home.json("skill", "show", "vibelink-terminal")["content"]
    assert home.pid is None


def test_a_skill_from_install_to_deletion(home, notes):
    copy = home.path / ".claude/skills/notes"
    assert str(copy) in home.run("skill", "apply", "./notes", check=True).stdout
    assert "\x1b" not in home.run("skill", "show", "notes", check=True).stdout
    assert home.json("skill", "doctor")["ok"]
    notes.write_text(NOTES + "More.\n")
    assert "global (stale)" in home.run("skill", "list").stdout
    for doctor in (["skill", "doctor"], ["doctor"]):
        assert "vibelink skill apply notes --scope global" in home.run(*doctor).stdout
    home.json("skill", "apply", "notes")
    assert home.json("skill", "doctor")["ok"]
    home.json("skill", "delete", "notes")
    assert not copy.exists()


def test_failures_have_their_codes(home, notes):
    assert home.error("skill", "show", "nothing")["exit"] == 4
    assert home.error("skill", "apply", ".")["exit"] == 2
    (home.path / ".claude/skills/notes").mkdir(parents=True)
    assert home.error("skill", "apply", "notes")["exit"] == 6


def test_the_workspace_is_the_named_one_else_the_panes_else_the_checkout(server, notes):
    def applied(*flags, **options):
        args = ("skill", "apply", notes.parent, "--agent", "claude", "--scope", "workspace")
        return server.json(*args, *flags, **options)["changed"][0]

    ids = {}
    for name in ("api", "web"):
        (server.root / name).mkdir()
        ids[name] = server.json("workspace", "create", "--folder", server.root / name)["id"]
    (server.project / ".git").mkdir()
    assert applied("--workspace", "api").startswith(f"{server.root}/api/.claude")
    assert applied(env={"VIBELINK_SESSION_ID": ids["web"]}).startswith(f"{server.root}/web/.claude")
    assert applied(cwd=notes.parent).startswith(f"{server.project}/.claude")


def test_outside_any_checkout_the_workspace_is_the_one_around_else_the_current(server, notes):
    for name, flags in (("api", ["--focus"]), ("web", [])):
        (server.root / name / "src").mkdir(parents=True)
        server.json("workspace", "create", "--folder", server.root / name, *flags)
    for cwd, name in ((server.root / "web/src", "web"), (server.path, "api")):
        result = server.json("skill", "apply", notes.parent, "--scope", "workspace", cwd=cwd)
        assert result["changed"] == [f"{server.root}/{name}/.claude/skills/notes"]


def test_the_screen_validates_installs_and_deletes(home, notes):
    terminal = home.attach(80, 24)
    home.json("view", "skills")
    terminal.wait_for("vibelink-terminal")
    terminal.type("a")
    terminal.wait_for("Folder with a SKILL.md")
    terminal.type(".\r")
    terminal.wait_for("SKILL.md.")
    terminal.type("a")
    terminal.wait_for("Folder with a SKILL.md")
    terminal.type("notes\r")
    terminal.wait_for("Keep [bold]notes.")
    terminal.type("w")
    terminal.wait_for("✓ workspace")
    copy = home.project / ".claude/skills/notes"
    assert (copy / "SKILL.md").read_text() == NOTES
    terminal.type("x")
    terminal.wait_for("Delete the workspace skill?")
    terminal.type("y")
    wait_until(lambda: not copy.exists())
    terminal.wait_for("Deleted.")
