"""Telling apart the reasons for which installed hooks would not run."""

import hashlib
import json
import re
import time

import pytest

from tests.hooks.machine import CONFIGS


def approve_as_codex_would(machine):
    path = machine.home / CONFIGS["codex"]
    records = []
    for name, groups in json.loads(path.read_text())["hooks"].items():
        event = "_".join(re.findall("[A-Z][a-z]+", name)).lower()
        for index, group in enumerate(groups):
            identity = {"event_name": event, "hooks": [{**group["hooks"][0], "async": False}]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
            digest = hashlib.sha256(text.encode()).hexdigest()
            key = f"{path}:{event}:{index}:0"
            records.append(f'[hooks.state."{key}"]\ntrusted_hash = "sha256:{digest}"\n')
    machine.write(".codex/config.toml", "".join(records))


def test_codex_is_untrusted_until_its_user_approves(machine):
    machine.install("codex")
    assert machine.status("codex").state == "untrusted"
    assert "/hooks" in machine.status("codex").fix
    assert not (machine.home / ".codex/config.toml").exists()
    approve_as_codex_would(machine)
    assert machine.status("codex").state == "installed"


def test_a_hook_put_before_ours_costs_codexs_trust(machine):
    machine.install("codex")
    approve_as_codex_would(machine)
    data = json.loads((machine.home / CONFIGS["codex"]).read_text())
    data["hooks"]["Stop"].insert(0, {"hooks": [{"type": "command", "command": "true"}]})
    machine.write(CONFIGS["codex"], json.dumps(data))
    assert machine.status("codex").state == "untrusted"
    assert "by its position" in machine.uninstall("codex").note


def test_only_an_event_after_the_install_proves_trust(machine):
    machine.install("codex")
    assert machine.status("codex", time.time() - 3600).state == "untrusted"
    assert machine.status("codex", time.time() + 1).state == "installed"


@pytest.mark.parametrize(
    ("agent", "text", "reason"),
    [
        ("claude", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude", "// mine\n{}", "comments"),
        ("gemini", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("kimi", '[[hooks]]\nname = "a"\nevent = "Stop"\ncommand = "true"\n', '"name"'),
        ("hermes", "plugins:\n  disabled: [vibelink]\n", "plugins.disabled"),
    ],
)
def test_a_setting_that_turns_hooks_off_is_named(machine, agent, text, reason):
    machine.write(CONFIGS[agent], text)
    assert reason in machine.install(agent).note
    assert machine.status(agent).state == "disabled"
    assert reason in machine.status(agent).fix


def test_codex_with_its_hooks_feature_off_is_not_called_untrusted(machine):
    machine.write(".codex/config.toml", "[features]\nhooks = false\n")
    machine.install("codex")
    status = machine.status("codex")
    assert (status.state, "`hooks = false` under [features]" in status.fix) == ("disabled", True)


def test_hooks_that_codex_already_has_in_its_config_are_mentioned(machine):
    own = '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "true"\n'
    machine.write(".codex/config.toml", own)
    assert "config.toml has hooks too" in machine.install("codex").note
