"""The installer on real files, for every bundled agent."""

import codecs
import errno
import json
import os
import py_compile
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.hooks.machine import AGENTS, CONFIGS, Machine, tree
from vibelink_tui.hooks.receipts import BACKUPS_PER_AGENT
from vibelink_tui.wire.errors import Conflict, InvalidArguments

SAMPLES = {path.stem: path.read_bytes() for path in Path(__file__).with_name("samples").iterdir()}
WAYS_TO_SAVE = {
    "as it is": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "no final newline": bytes.rstrip,
    "empty": lambda data: b"",
    "blank": lambda data: b"\n\n",
}


@pytest.mark.parametrize("agent", AGENTS)
def test_an_empty_home_is_empty_again_afterwards(machine, agent):
    assert machine.status(agent).state == "not_installed"
    assert machine.install(agent).changes
    assert machine.status(agent).state in ("installed", "untrusted")
    assert not machine.install(agent).changes
    machine.uninstall(agent)
    assert tree(machine.home) == {}
    assert not machine.uninstall(agent).changes


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
@pytest.mark.parametrize("agent", CONFIGS)
def test_a_config_comes_back_byte_for_byte(machine, agent, save):
    original = save(SAMPLES[agent])
    path = machine.write(CONFIGS[agent], original)
    path.chmod(0o640)
    before = tree(machine.home)
    machine.install(agent)
    installed = path.read_bytes()
    remaining = iter(installed)
    assert all(byte in remaining for byte in original)
    assert installed.startswith(codecs.BOM_UTF8) == original.startswith(codecs.BOM_UTF8)
    assert installed.count(b"\r\n") == (installed.count(b"\n") if b"\r" in original else 0)
    assert path.stat().st_mode & 0o777 == 0o640
    assert not machine.install(agent).changes
    machine.uninstall(agent)
    assert tree(machine.home) == before


@pytest.mark.parametrize("text", ["{}", "{\n}\n", '{"hooks": {}}', '{"hooks": { "Stop": [ ] }}'])
def test_empty_containers_of_the_users_come_back(machine, text):
    path = machine.write(CONFIGS["claude"], text)
    machine.install("claude")
    machine.uninstall("claude")
    assert path.read_text() == text


@pytest.mark.parametrize("agent", CONFIGS)
def test_edits_made_since_the_install_survive_the_uninstall(machine, agent):
    def edit(data):
        return data.replace(b"say done", b"say bye").replace(b"mine", b"my own") + b"\n"

    path = machine.write(CONFIGS[agent], SAMPLES[agent])
    machine.install(agent)
    path.write_bytes(edit(path.read_bytes()))
    machine.uninstall(agent)
    assert path.read_bytes() == edit(SAMPLES[agent])


def test_a_file_that_we_created_stays_once_the_user_has_added_to_it(machine):
    path = machine.home / CONFIGS["claude"]
    machine.install("claude")
    path.write_text(json.dumps({**json.loads(path.read_text()), "model": "opus"}, indent=2))
    machine.uninstall("claude")
    assert path.read_text() == '{\n  "model": "opus"\n}'


@pytest.mark.parametrize("agent", AGENTS)
def test_dotfiles_from_another_machine_are_recognised(machine, tmp_path, agent):
    (tmp_path / "other").mkdir()
    other = Machine(tmp_path / "other")
    other.install(agent)
    shutil.copytree(other.home, machine.home, dirs_exist_ok=True)
    assert not machine.install(agent).changes
    machine.uninstall(agent)
    left = [path for path in machine.home.rglob("*") if path.is_file()]
    assert not any(b"vibelink" in path.read_bytes() for path in left)


def test_an_update_keeps_the_way_back_to_the_original(machine):
    path = machine.write(CONFIGS["claude"], SAMPLES["claude"])
    machine.install("claude")
    current = path.read_bytes()
    path.write_bytes(current.replace(b'"timeout": 10', b'"timeout": 5'))
    assert machine.status("claude").state == "outdated"
    machine.install("claude")
    assert path.read_bytes() == current
    machine.uninstall("claude")
    assert path.read_bytes() == SAMPLES["claude"]


@pytest.mark.parametrize(("agent", "left"), [("claude", b"{}\n"), ("kimi", b""), ("hermes", b"")])
def test_a_config_that_moved_to_dotfiles_after_the_install_is_not_deleted(machine, agent, left):
    machine.install(agent)
    link, target = machine.home / CONFIGS[agent], machine.home / "dotfile"
    link.rename(target)
    link.symlink_to(target)
    machine.uninstall(agent)
    assert (link.is_symlink(), target.read_bytes()) == (True, left)


def test_uninstalling_a_linked_plugin_leaves_the_file_that_it_links_to(machine):
    link, target = machine.install("pi").changes[0].path, machine.home / "dotfile"
    link.rename(target)
    link.symlink_to(target)
    machine.uninstall("pi")
    assert (link.is_symlink(), target.exists()) == (False, True)


def test_a_link_into_dotfiles_stays_a_link_and_the_backup_goes_elsewhere(machine):
    target = machine.write("dotfiles/settings.json", SAMPLES["claude"])
    target.chmod(0o600)
    link = machine.home / CONFIGS["claude"]
    link.parent.mkdir()
    link.symlink_to("../dotfiles/settings.json")
    before = tree(machine.home)
    [backup] = machine.installer.apply(machine.installer.plan_install(machine.adapter("claude")))
    assert link.is_symlink()
    assert b"vibelink-hook" in target.read_bytes()
    assert tree(machine.home).keys() == before.keys()
    assert backup.is_relative_to(machine.data)
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (SAMPLES["claude"], 0o600)
    machine.uninstall("claude")
    assert tree(machine.home) == before


def test_backups_are_bounded(machine):
    machine.write(CONFIGS["cursor"], SAMPLES["cursor"])
    for _ in range(BACKUPS_PER_AGENT):
        machine.install("cursor")
        machine.uninstall("cursor")
    assert len(list((machine.data / "backups/cursor").iterdir())) == BACKUPS_PER_AGENT


def make_fifo(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.chmod(0o444), "is read-only"),
        (lambda path: path.parent.chmod(0o555), "read-only folder"),
        (lambda path: path.write_bytes(SAMPLES["claude"][:70]), "not valid JSON"),
        (lambda path: path.write_text("{}", encoding="utf-16"), "not UTF-8"),
        (make_fifo, "not a regular file"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone_with_a_snippet(machine, spoil, cause):
    path = machine.write(CONFIGS["claude"], SAMPLES["claude"])
    spoil(path)
    before = tree(machine.home)
    with pytest.raises(Conflict, match=cause) as refusal:
        machine.install("claude")
    assert tree(machine.home) == before
    reason, snippet = str(refusal.value).split("\n\n")
    assert str(path) in reason
    assert "Stop" in json.loads(snippet)["hooks"]


def test_hermes_gets_no_plugin_when_its_config_is_broken(machine):
    machine.write(CONFIGS["hermes"], "model: [")
    before = tree(machine.home)
    with pytest.raises(Conflict, match="plugins:\n  enabled:\n    - vibelink"):
        machine.install("hermes")
    assert tree(machine.home) == before
    assert machine.status("hermes").state == "blocked"


def test_the_hermes_plugin_goes_with_its_bytecode(machine):
    machine.install("hermes")
    plugin = machine.home / ".hermes/plugins/vibelink/__init__.py"
    py_compile.compile(plugin, plugin.parent / "__pycache__/__init__.cpython-311.pyc")
    machine.uninstall("hermes")
    assert tree(machine.home) == {}


def test_someone_elses_plugin_of_the_same_name_is_neither_replaced_nor_removed(machine):
    machine.write(".config/opencode/plugins/vibelink-complete.js", "// for VibeLink Desktop\n")
    before = tree(machine.home)
    with pytest.raises(Conflict, match="did not write it"):
        machine.install("opencode")
    machine.uninstall("opencode")
    assert tree(machine.home) == before


def test_a_plugin_of_another_release_is_outdated_and_replaced(machine):
    path = machine.write(".pi/agent/extensions/vibelink.ts", "// by `vibelink hooks install`\n")
    assert machine.status("pi").state == "outdated"
    machine.install("pi")
    assert path.read_bytes() == (machine.adapter("pi").folder / "vibelink.ts").read_bytes()


def test_a_plan_is_not_applied_to_a_file_that_changed_after_it_was_shown(machine):
    path = machine.write(CONFIGS["claude"], "{}")
    plan = machine.installer.plan_install(machine.adapter("claude"))
    path.write_text('{"model": "opus"}')
    with pytest.raises(Conflict, match="has changed"):
        machine.installer.apply(plan)
    assert path.read_text() == '{"model": "opus"}'


def test_a_full_disk_leaves_the_config_whole(machine, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    machine.write(CONFIGS["claude"], SAMPLES["claude"])
    before = tree(machine.home)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Conflict, match="No space left"):
        machine.install("claude")
    assert tree(machine.home) == before


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/vibelink-complete.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/vibelink.ts"),
        ("hermes", "HERMES_HOME", "config.yaml"),
        ("kimi", "KIMI_CODE_HOME", "config.toml"),
    ],
)
def test_an_agents_own_variable_moves_its_files(machine, tmp_path, agent, variable, file):
    machine.env[variable] = str(tmp_path / "elsewhere")
    machine.install(agent)
    assert (tmp_path / "elsewhere" / file).is_file()
    assert tree(machine.home) == {}


def test_each_agent_gets_only_what_its_schema_allows(machine):
    def installed(agent):
        machine.install(agent)
        return (machine.home / CONFIGS[agent]).read_text()

    for hook in tomllib.loads(installed("kimi"))["hooks"]:
        assert hook.keys() <= {"event", "command", "matcher", "timeout"}
    assert json.loads(installed("codex")).keys() == {"hooks"}
    cursor = json.loads(installed("cursor"))
    assert cursor["version"] == 1
    assert cursor["hooks"]["stop"][0].keys() == {"command", "timeout"}
    assert json.loads(installed("gemini"))["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] >= 1000


def add_adapter(machine, install):
    folder = machine.data / "adapters/tenth"
    folder.mkdir(parents=True)
    (folder / "plugin.js").write_text("export default () => {}\n")
    events = '[events]\nDone = "complete"\nTool = { means = "working", matcher = "Bash" }'
    (folder / "adapter.toml").write_text(f"version = 1\n{events}\n[install]\n{install}\n")
    return folder


def test_a_tenth_agent_with_json_hooks(machine):
    add_adapter(machine, 'method = "json-hooks"\nfile = "hooks.json"')
    machine.install("tenth")
    hooks = json.loads((machine.home / ".tenth/hooks.json").read_text())["hooks"]
    assert "terminal complete --agent-id tenth" in hooks["Done"][0]["hooks"][0]["command"]
    assert hooks["Tool"][0]["matcher"] == "Bash"


def test_a_tenth_agents_plugin_is_updated_and_removed_without_a_mark(machine):
    folder = add_adapter(machine, 'method = "drop-in"\nfiles = { "plugin.js" = "x/plugin.js" }')
    machine.install("tenth")
    (folder / "plugin.js").write_text("// version 2\n")
    assert machine.status("tenth").state == "outdated"
    machine.install("tenth")
    assert (machine.home / ".tenth/x/plugin.js").read_text() == "// version 2\n"
    machine.uninstall("tenth")
    assert tree(machine.home) == {}


@pytest.mark.parametrize(
    ("install", "mistake"),
    [
        ('method = "magic"', "Use one of: json-hooks"),
        ('method = "json-hooks"', "`install.file` is missing"),
        ('method = "toml-hooks"\nfile = "a"\ntimout = 1', "Did you mean `timeout`"),
        ('method = "drop-in"\nfiles = { "gone.js" = "a" }', "gone.js` cannot be read"),
    ],
)
def test_a_mistake_in_an_adapter_is_named(machine, install, mistake):
    add_adapter(machine, install)
    with pytest.raises(InvalidArguments, match=mistake):
        machine.install("tenth")
