"""Validating skills, and keeping copies where agents look without harming anything else there."""

import os
import shutil

import pytest

from tests.hooks.machine import AGENTS, Machine, tree
from vibelink_tui.adapters.catalog import Adapters
from vibelink_tui.skills import Library, Scope, Skill
from vibelink_tui.wire.errors import Ambiguous, Conflict, InvalidArguments, NotFound

HEADER = "---\nname: notes\ndescription: Keep notes.\n---\n"


class Desk(Machine):
    """A machine with Claude Code and Codex, a project, and a skill of the user's."""

    def __init__(self, root):
        super().__init__(root)
        for folder in (".claude", ".codex", "project"):
            (self.home / folder).mkdir()
        self.source = self.write("mine/SKILL.md", HEADER + "Write it down.\n").parent
        self.claude = self.home / ".claude/skills/notes"
        self.shared = self.home / ".agents/skills/notes"

    @property
    def library(self):
        return Library(Adapters.load(self.data), self.env, self.home / "project")

    def apply(self, name="mine", scope=Scope.GLOBAL, agents=()):
        return self.library.apply(self.library.find(name, self.home, scope), scope, agents)

    @property
    def problems(self):
        return [problem.message for problem in self.library.problems()]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_only_agents_on_this_machine_get_a_copy(desk):
    desk.write("mine/references/한글.md", "More.")
    assert desk.apply().changed == (desk.claude, desk.shared)
    assert (desk.shared / "references/한글.md").read_text() == "More."
    assert not (desk.home / ".hermes").exists()
    assert desk.apply().changed == ()
    assert desk.problems == []


@pytest.mark.parametrize("agent", AGENTS)
def test_where_each_agent_looks(desk, agent):
    folder = {"claude": ".claude", "hermes": ".hermes"}.get(agent, ".agents")
    assert desk.apply(agents=[agent]).changed == (desk.home / folder / "skills/notes",)
    if agent == "hermes":
        with pytest.raises(NotFound, match="no workspace skills"):
            desk.apply(scope=Scope.WORKSPACE, agents=[agent])
    else:
        [copy] = desk.apply(scope=Scope.WORKSPACE, agents=[agent]).changed
        assert copy == desk.home / "project" / folder / "skills/notes"
        assert not any(str(desk.home) in file.read_text() for file in copy.iterdir())


def test_with_no_agent_yet_it_goes_to_the_shared_folder(desk):
    (desk.home / ".claude").rmdir()
    (desk.home / ".codex").rmdir()
    assert desk.apply().changed == (desk.shared,)
    (desk.home / ".claude").mkdir()
    assert desk.problems == ["not installed for claude"]


def test_a_stale_copy_is_spotted_and_renewed_by_its_id(desk):
    desk.write("mine/old.md", "Old.")
    desk.apply()
    (desk.source / "old.md").unlink()
    assert desk.problems == [f"{desk.claude} is stale", f"{desk.shared} is stale"]
    desk.apply("notes")
    assert not (desk.claude / "old.md").exists()
    assert os.listdir(desk.claude.parent) == ["notes"]
    assert desk.problems == []


def test_a_source_that_has_become_invalid_is_named(desk):
    desk.apply()
    desk.write("mine/hooks/start.sh", "")
    with pytest.raises(InvalidArguments, match="no executable hook"):
        desk.apply("notes")


def test_a_project_may_have_its_own_skill_of_the_same_name(desk):
    desk.write("project/notes/SKILL.md", HEADER + "Our way.")
    desk.apply()
    desk.apply("project/notes", Scope.WORKSPACE)
    assert desk.problems == []
    assert desk.apply("notes", Scope.WORKSPACE).changed == ()


def test_a_skill_outlives_its_source(desk):
    desk.apply(agents=["codex"])
    shutil.rmtree(desk.source)
    assert desk.apply("notes").changed == (desk.claude,)
    assert desk.library.delete("notes").changed == (desk.claude, desk.shared)
    assert "notes" not in [entry.id for entry in desk.library.entries()]


@pytest.mark.parametrize("name", ["SKILL.md", "added.md", ".git/HEAD"])
def test_an_edited_copy_is_neither_replaced_nor_deleted(desk, name):
    desk.apply()
    desk.write(desk.claude / name, HEADER + "My words.")
    edited = tree(desk.claude)
    desk.write("mine/SKILL.md", HEADER + "Version 2.")
    with pytest.raises(Conflict, match="has been edited"):
        desk.apply()
    assert "Version 2." in (desk.shared / "SKILL.md").read_text()
    with pytest.raises(Conflict, match="has been edited"):
        desk.library.delete("notes")
    assert tree(desk.claude) == edited
    assert not desk.shared.exists()


def test_a_skill_that_we_did_not_put_there_is_neither_replaced_nor_deleted(desk):
    shutil.copytree(desk.source, desk.claude)
    theirs = tree(desk.claude)
    with pytest.raises(Conflict, match="not put there by VibeLink"):
        desk.library.delete("notes")
    with pytest.raises(Conflict, match="not put there by VibeLink"):
        desk.apply()
    assert tree(desk.claude) == theirs


def test_a_renamed_copy_is_the_users_own(desk):
    desk.apply()
    shutil.copytree(desk.claude, desk.claude.with_name("fork"))
    with pytest.raises(Conflict, match="not put there by VibeLink"):
        desk.library.delete("fork")


def test_one_agents_skill_can_be_given_to_the_others(desk):
    shutil.copytree(desk.source, desk.claude)
    assert desk.apply(".claude/skills/notes").changed == (desk.shared,)
    assert desk.library.delete("notes").changed == (desk.shared,)
    assert (desk.claude / "SKILL.md").exists()


def test_agents_whose_folders_are_linked_get_one_copy(desk):
    desk.shared.parent.mkdir(parents=True)
    desk.claude.parent.symlink_to(desk.shared.parent)
    assert len(desk.apply().changed) == 1
    assert desk.claude.parent.is_symlink()
    assert (desk.shared / "SKILL.md").exists()


def test_deleting_needs_a_scope_only_when_both_have_the_skill(desk):
    desk.apply()
    desk.apply(scope=Scope.WORKSPACE)
    with pytest.raises(Ambiguous):
        desk.library.delete("notes")
    desk.library.delete("notes", Scope.GLOBAL)
    assert desk.library.delete("notes").scope is Scope.WORKSPACE


@pytest.mark.parametrize("name", ["nothing", "..", "../../mine", ""])
def test_deleting_what_is_not_a_skill_touches_nothing(desk, name):
    desk.apply()
    before = tree(desk.home)
    with pytest.raises(NotFound):
        desk.library.delete(name)
    assert tree(desk.home) == before


def test_a_built_in_name_is_not_for_taking(desk):
    desk.write("mine/SKILL.md", HEADER.replace("notes", "vibelink-terminal"))
    with pytest.raises(Conflict, match="built in"):
        desk.apply()


def test_a_skill_saved_on_windows_is_read(desk):
    text = "\ufeff---\nname: notes\ndescription: >\n  Keep\n  notes.\n---\nHello!`x`\n"
    desk.write("mine/SKILL.md", text.replace("\n", "\r\n"))
    skill = Skill.read(desk.source)
    assert (skill.id, skill.description, skill.body) == ("notes", "Keep notes.", "Hello!`x`")


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("SKILL.md", "# Notes", "must begin with description"),
        ("SKILL.md", b"\xff\xfe-\0", "UTF-8"),
        ("SKILL.md", HEADER.replace("name: notes", "name: ../up"), "needs a name"),
        ("SKILL.md", "---\nname: notes\n---\n", "needs a description"),
        ("SKILL.md", HEADER.replace("Keep", "Use: when"), "not valid YAML"),
        ("SKILL.md", HEADER.replace("name:", "hooks: {Stop: []}\nname:"), "no executable hook"),
        ("SKILL.md", HEADER + "Today is !`date`.", "no executable hook"),
        ("hooks/start.sh", "", "no executable hook"),
        ("pre-hook.sh", "", "no executable hook"),
    ],
)
def test_an_invalid_skill_is_refused_with_the_reason(desk, name, content, problem):
    desk.write(f"mine/{name}", content).chmod(0o755)
    with pytest.raises(InvalidArguments, match=problem):
        desk.apply()
    assert not desk.claude.parent.exists()


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("../.claude")])
def test_links_and_special_files_are_refused(desk, make):
    make(desk.source / "odd")
    with pytest.raises(InvalidArguments, match="odd is a link or a special file"):
        desk.apply()


def test_a_script_stays_executable_and_a_copy_that_lost_that_is_renewed(desk):
    desk.write("mine/scripts/count.sh", "#!/bin/sh\necho 3\n").chmod(0o755)
    desk.apply()
    script = desk.claude / "scripts/count.sh"
    assert os.access(script, os.X_OK)
    assert not os.access(desk.claude / "SKILL.md", os.X_OK)
    script.chmod(0o644)
    desk.apply()
    assert os.access(script, os.X_OK)


def test_a_skill_with_no_name_takes_its_folders(desk):
    desk.write("mine/SKILL.md", HEADER.replace("name: notes\n", ""))
    desk.apply()
    assert '\nname: "mine"\n' in (desk.claude.with_name("mine") / "SKILL.md").read_text()
