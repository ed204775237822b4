from pathlib import Path

import pytest

from vibelink_tui.adapters.catalog import Adapters

IDS = {
    "cline",
    "copilot",
    "kilo",
    "qwen",
    "claude",
    "codex",
    "cursor",
    "gemini",
    "hermes",
    "kimi",
    "omp",
    "opencode",
    "pi",
}
SCREENS = Path(__file__).parents[1] / "terminal/recordings/agents"
BUNDLED = Adapters.load(Path("/nonexistent"))


def with_own(tmp_path, text, name="acme"):
    folder = tmp_path / "adapters" / name
    folder.mkdir(parents=True)
    (folder / "adapter.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Adapters.load(tmp_path)


def test_the_bundled_adapters_load():
    assert ({adapter.id for adapter in BUNDLED}, BUNDLED.problems) == (IDS, ())


def test_a_version_is_all_that_an_adapter_needs(tmp_path):
    acme = with_own(tmp_path, "version = 1").get("acme")
    assert acme.launch_command(["-x"], "hi") == (["acme", "-x"], False)
    assert acme.home({"HOME": "/h"}) == Path("/h/.acme")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_adapter_saved_on_windows_loads(tmp_path, encoding):
    text = 'version = 1\r\nname = "Äcme"\r\n'.encode(encoding)
    assert with_own(tmp_path, text).get("acme").name == "Äcme"


def test_a_users_adapter_replaces_the_bundled_one(tmp_path):
    assert with_own(tmp_path, 'version = 1\nname = "Mine"', "claude").get("claude").name == "Mine"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "`version` is missing"),
        ("version = 2", "upgrade VibeLink"),
        ("version = ", ":1: Invalid value"),
        (b"\xff", "Save it as UTF-8"),
        ("version = 1\nname = 3", ":2: `name` must be text"),
        (
            "version = 1\n[launch]\nresum = []",
            ":3: `launch.resum` is not a known key. Did you mean `resume`?",
        ),
        ("version = 1\n[launch]\nprompt = ['-p']", ":3: `launch.prompt` must contain {prompt}"),
        ("version = 1\n[events]\nStop = 'done'", "`events.Stop` cannot be 'done'. Use one of"),
        ("version = 1\n[[title]]\npattern = '('", "`title[1].pattern` is not a regular"),
        ("version = 1\n[[screen]]\nstate = 'idle'", ":2: `screen[1].rows` needs at least one"),
        ("version = 1\n[payload]\ntranscripts = ['/x']", "must be relative"),
        ("version = 1\n[events]\nStop = { mean = 'idle' }", "Did you mean `means`?"),
        ("version = 1\n[events]\nStop = 'ignore'", ":3: `events.Stop` cannot mean ignore"),
        ("version = 1\n[title]\npattern = 'x'", "`title` must be written as [[tables]]"),
        (
            "version = 1\n[[refine]]\nmeans = 'idle'\n[[refine]]\nmeans = 'idle'\nenv.A.b = '('",
            ":6: `refine[2].env.A.b` is not a regular expression",
        ),
    ],
)
def test_a_broken_adapter_is_named_and_harms_no_other(tmp_path, text, complaint):
    adapters = with_own(tmp_path, text)
    (problem,) = adapters.problems
    assert "acme/adapter.toml" in problem
    assert complaint in problem
    assert {adapter.id for adapter in adapters} == IDS


@pytest.mark.parametrize(
    ("agent", "env", "home"),
    [
        ("claude", {}, "/h/.claude"),
        ("claude", {"CLAUDE_CONFIG_DIR": ""}, "/h/.claude"),
        ("claude", {"CLAUDE_CONFIG_DIR": "/c"}, "/c"),
        ("gemini", {"GEMINI_CLI_HOME": "/g"}, "/g/.gemini"),
    ],
)
def test_home_follows_the_agents_variables(agent, env, home):
    assert BUNDLED.get(agent).home({"HOME": "/h", **env}) == Path(home)


@pytest.mark.parametrize(
    ("named", "folder"),
    [(b"work\n", "profiles/work"), (b"default", ""), (b"..", ""), (b"", ""), (b"\xff", "")],
)
def test_home_follows_the_active_profile(tmp_path, named, folder):
    (tmp_path / "profiles/work").mkdir(parents=True)
    (tmp_path / "active_profile").write_bytes(named)
    assert BUNDLED.get("hermes").home({"HERMES_HOME": str(tmp_path)}) == tmp_path / folder


@pytest.mark.parametrize(
    ("argv", "agent"),
    [
        (["claude", "--model", "x"], "claude"),
        (["/h/.local/share/claude/versions/2.1.358"], "claude"),
        (["node", "--max-old-space-size=9", "/usr/bin/gemini"], "gemini"),
        (["node", "/lib/node_modules/@openai/codex/bin/codex.js"], "codex"),
        (["/usr/bin/python3.11", "/h/bin/hermes"], "hermes"),
        (["vim", "claude"], None),
        (["sh", "-c", "claude"], None),
        (["bash", "-ic", "claude"], None),
        (["node"], None),
        ([], None),
    ],
)
def test_recognising_a_process(argv, agent):
    found = BUNDLED.recognise(argv)
    assert (found and found[0].id) == agent


@pytest.mark.parametrize(
    ("agent", "prompt", "argv", "passed"),
    [
        ("claude", "-v is broken", ["claude", "--", "-v is broken"], True),
        ("claude", "x" * 200_000, ["claude"], False),
        ("codex", None, ["codex", "--no-daemon"], False),
        ("gemini", "{prompt}", ["gemini", "--prompt-interactive", "{prompt}"], True),
        ("gemini", "-v is broken", ["gemini"], False),
        ("kimi", "hi", ["kimi"], False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_first_prompt_is_an_argument_only_where_that_is_safe(agent, prompt, argv, passed):
    assert BUNDLED.get(agent).launch_command([], prompt) == (argv, passed)


@pytest.mark.parametrize(
    ("agent", "args", "resumed"),
    [
        ("claude", "--model x go", "--model x --resume ID"),
        ("claude", "go --model=x", "--model=x --resume ID"),
        (
            "claude",
            "--dangerously-skip-permissions other",
            "--dangerously-skip-permissions --resume ID",
        ),
        ("claude", "--a-flag-of-next-year go", "--a-flag-of-next-year --resume ID"),
        ("claude", "--add-dir a b -- other", "--add-dir a b --resume ID"),
        ("claude", "--resume OLD --continue --verbose", "--verbose --resume ID"),
        ("codex", "-m x go", "resume ID --no-daemon -m x"),
        ("codex", "resume OLD --no-daemon", "resume ID --no-daemon"),
        ("gemini", "-i other -y", "-y --resume ID"),
        ("kimi", "-r OLD --yolo", "--yolo -r ID"),
    ],
)
def test_resuming_keeps_the_flags_and_drops_the_prompt(agent, args, resumed):
    assert BUNDLED.get(agent).launch.again(args.split(), "ID", "go") == resumed.split()


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "kimi"])
def test_a_finished_answer_shows_the_input_box_and_no_dialog(agent):
    adapter, rows = BUNDLED.get(agent), (SCREENS / f"{agent}.120x40.txt").read_text().splitlines()
    assert not any(rule.matches(rows) for rule in adapter.screens)
    assert adapter.input_box is None or adapter.input_box.matches(rows)


@pytest.mark.parametrize(
    ("rows", "is_input_box"),
    [
        (["─" * 60, "❯ "], True),
        (["─── History 1/3 " + "─" * 44, "❯ Name a tea"], True),
        (["─" * 60, " Select model", " ❯ 1. Default"], False),
    ],
)
def test_claudes_input_box_is_told_from_a_menu(rows, is_input_box):
    (menu,) = (rule for rule in BUNDLED.get("claude").modes if rule.name == "menu")
    assert menu.is_on(rows) == is_input_box
