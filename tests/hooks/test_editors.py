"""The three editors, on text alone: what they add, and that removing it gives the text back."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from vibelink_tui.hooks.command import hook_command
from vibelink_tui.hooks.editing import Uneditable
from vibelink_tui.hooks.json_hooks import JsonHooks
from vibelink_tui.hooks.jsonc import JsonDocument
from vibelink_tui.hooks.toml_hooks import TomlHooks
from vibelink_tui.hooks.yaml_plugins import YamlPlugins

COMMAND = hook_command("a", "complete", None)
OURS = {"hooks": [{"type": "command", "command": COMMAND}]}
MINE = {"hooks": [{"type": "command", "command": "say done"}]}
JSON = JsonHooks("a", [("Stop", OURS), ("Start", OURS)])
TOML = TomlHooks("a", [{"event": name, "command": COMMAND} for name in ("Stop", "Start")])
PLUGINS = YamlPlugins("vibelink")

seeded = settings(max_examples=150, deadline=None, derandomize=True, database=None)
line_ends = st.sampled_from(["\n", "\r\n"])


def only_inserts(before, after):
    remaining = iter(after)
    return all(character in remaining for character in before)


def saved(lines, newline, final_newline):
    return "\n".join(lines).replace("\n", newline) + newline * final_newline


words = st.sampled_from(["a", "https://x.test/*y*/", "한글", '"}],', "// no", "\\", "hooks "])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
events = st.dictionaries(
    st.sampled_from(["Stop", "Start", "Other"]), st.lists(st.just(MINE), max_size=2)
)


@st.composite
def json_data(draw):
    members = list(draw(st.dictionaries(words, values, max_size=2)).items())
    if draw(st.booleans()):
        members.insert(draw(st.integers(0, len(members))), ("hooks", draw(events)))
    return dict(members)


@st.composite
def tidy_json(draw):
    """As an editor or an agent saves it, with comments at the ends of some lines."""
    indent = draw(st.sampled_from([None, 0, 2, 4, "\t"]))
    separators = draw(st.sampled_from([None, (",", ":")]))
    text = json.dumps(draw(json_data()), indent=indent, separators=separators, ensure_ascii=False)
    endings = st.sampled_from(["", "", "", "  ", " // a, ]", " /* } */"])
    lines = [line + draw(endings) for line in text.split("\n")]
    return saved(lines, draw(line_ends), draw(st.booleans()))


@st.composite
def untidy_json(draw):
    """With any space or comment between any two tokens."""
    gaps = st.sampled_from(["", "", " ", "\n", "\r\n\t", "/*c*/", "//c\n", "\n\n  "])
    tokens = json.JSONEncoder().iterencode(draw(json_data()))
    return "".join(draw(gaps) + token for token in tokens) + draw(gaps)


def with_ours(data):
    hooks = dict(data.get("hooks", {}))
    for event in ("Stop", "Start"):
        hooks[event] = [*hooks.get(event, []), OURS]
    return {**data, "hooks": hooks}


@seeded
@given(tidy_json())
def test_json_comes_back_byte_for_byte(text):
    added = JSON.add(text)
    assert JsonDocument(added).data == with_ours(JsonDocument(text).data)
    assert only_inserts(text, added)
    assert JSON.add(added) == added
    assert JSON.remove(added, text) == text
    if "\r\n" in text:
        assert added.count("\n") == added.count("\r\n")


@seeded
@given(untidy_json())
def test_untidy_json_keeps_its_meaning_and_every_comment(text):
    added = JSON.add(text)
    assert JsonDocument(added).data == with_ours(JsonDocument(text).data)
    assert only_inserts(text, added)
    assert "".join(JSON.remove(added, text).split()) == "".join(text.split())


@seeded
@given(json_data())
def test_the_json_parser_agrees_with_the_standard_one(data):
    assert JsonDocument(json.dumps(data)).data == data


def test_json_entries_follow_the_indentation_of_the_file():
    text = json.dumps({"z": 1, "hooks": {"Stop": [MINE]}, "a": 2}, indent="\t")
    assert JSON.add(text) == json.dumps(with_ours(json.loads(text)), indent="\t")


def test_an_outdated_entry_is_replaced_where_it_stands():
    old = {"hooks": [{"type": "command", "command": COMMAND, "timeout": 1}]}
    text = json.dumps({"hooks": {"Stop": [old, MINE], "Gone": [OURS], "Start": [OURS, OURS]}})
    assert json.loads(JSON.add(text)) == {"hooks": {"Stop": [OURS, MINE], "Start": [OURS]}}


def test_a_handler_that_the_user_put_in_our_group_stays():
    shared = {"hooks": [*OURS["hooks"], *MINE["hooks"]]}
    text = json.dumps({"hooks": {"Stop": [shared], "Start": [OURS]}}, indent=2)
    assert JSON.add(text) == text
    assert JSON.remove(text, "") == json.dumps({"hooks": {"Stop": [MINE]}}, indent=2)


@pytest.mark.parametrize(
    "command",
    [
        '"$VIBELINK_CLI_EXE" terminal complete --agent-id a --hook-stdin',
        hook_command("another", "complete", None),
    ],
)
def test_other_calls_to_vibelink_are_not_ours(command):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}})
    assert not JSON.contains(text)
    assert JSON.remove(JSON.add(text), text) == text


def test_a_comment_above_our_entry_does_not_swallow_the_bracket():
    text = '{"hooks": {"Stop": [{}, // mine\n' + json.dumps(OURS) + "]}}"
    assert JsonDocument(JSON.remove(text, "")).data == {"hooks": {"Stop": [{}]}}


toml_settings = st.lists(
    st.sampled_from(
        [
            "",
            "# [[hooks]] 한글",
            'model = "a # b [" # c',
            'prompt = """\n[[hooks]]\nevent = "Stop" \\"""\n"""',
            "raw = '''\nhooks = [\n'''",
            "list = [\n  [1], # ]\n]",
        ]
    ),
    unique=True,
)
toml_inline_hooks = st.sampled_from(
    [
        "hooks = []",
        '"hooks"=[] # none',
        'hooks = [{event = "Stop", command = "}"}]',
        'hooks = [ # mine\n  { event = "Stop", command = "say" },\n]',
    ]
)
toml_hook = st.just('[[hooks]]\nevent = "Stop"\ncommand = "say" # mine')
toml_tables = st.lists(st.sampled_from(["[a]\nhooks = []", "\n[b.c]\n", "# end"]), unique=True)


@st.composite
def toml_files(draw):
    lines, tables = draw(toml_settings), draw(toml_tables)
    if draw(st.booleans()):
        lines.insert(draw(st.integers(0, len(lines))), draw(toml_inline_hooks))
    else:
        tables = draw(st.permutations([*tables, *draw(st.lists(toml_hook, max_size=2))]))
    return saved([*lines, *tables], draw(line_ends), draw(st.booleans()))


@seeded
@given(toml_files())
def test_toml_comes_back_byte_for_byte(text):
    added = TOML.add(text)
    before, after = tomllib.loads(text), tomllib.loads(added)
    hooks = after.pop("hooks")
    assert [hook for hook in hooks if hook["command"] == COMMAND] == TOML.wanted
    assert [hook for hook in hooks if hook["command"] != COMMAND] == before.pop("hooks", [])
    assert after == before
    assert only_inserts(text, added)
    assert TOML.add(added) == added
    assert TOML.remove(added, text) == text


def test_toml_added_below_our_tables_stays():
    text = TOML.add('model = "m"\n') + '# mine\ntheme = "dark"\n\n[x]\ny = 1\n'
    assert TOML.remove(text, "") == 'model = "m"\n# mine\ntheme = "dark"\n\n[x]\ny = 1\n'


yaml_settings = st.lists(
    st.sampled_from(
        [
            "",
            "# plugins: 한글 😀",
            "model: {provider: custom, url: 'http://x#y'}  # c",
            "display:\n    enabled:\n    - a",
            "soul: |\n  plugins:\n    enabled: []",
            "kept: |+\n  text\n",
            "base: &base {a: 1}\nother: *base",
        ]
    ),
    unique=True,
)
yaml_plugins = st.sampled_from(
    [
        "# none",
        "plugins:",
        "plugins: {}",
        "plugins: {enabled: [log]}",
        "plugins: {disabled: [x]}",
        "plugins:\n  disabled:\n  - x",
        "plugins:\n  enabled:  # later\n  disabled: []",
        "plugins:\n  enabled: []",
        'plugins:\n  enabled: ["a", b,]  # c',
        "plugins:\n  enabled: [\n    a,  # c\n    b\n  ]",
        "plugins:  # c\n  enabled:\n  - a  # c\n  # - b",
        '"plugins":\n    enabled:\n        -   a\n        -   b\n    other: 1',
    ]
)


@st.composite
def yaml_files(draw):
    lines = draw(yaml_settings)
    lines.insert(draw(st.integers(0, len(lines))), draw(yaml_plugins))
    start = draw(st.sampled_from([[], ["---"]]))
    return saved([*start, *lines], draw(line_ends), draw(st.booleans()))


@seeded
@given(yaml_files())
def test_yaml_comes_back_byte_for_byte(text):
    added = PLUGINS.add(text)
    before, after = (YAML(typ="safe").load(source) or {} for source in (text, added))
    enabled = (before.pop("plugins", None) or {}).get("enabled") or []
    assert after.pop("plugins")["enabled"] == [*enabled, "vibelink"]
    assert after == before
    assert only_inserts(text, added)
    assert PLUGINS.add(added) == added
    assert PLUGINS.remove(added, text) == text


@pytest.mark.parametrize(
    "text", ["plugins: null\n", "plugins:\n  enabled: ~\n", "a: 1\n...\n", '{\n  "a": 1\n}', "{}"]
)
def test_yaml_in_rarer_forms(text):
    added = PLUGINS.add(text)
    assert YAML(typ="safe").load(added)["plugins"] == {"enabled": ["vibelink"]}
    assert "vibelink" not in PLUGINS.remove(added, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plugins:\n  enabled: [vibelink, a]\n", "plugins:\n  enabled: [a]\n"),
        ("plugins:\n  enabled:\n  - vibelink\n  - a\n", "plugins:\n  enabled:\n  - a\n"),
        ("a: 1\nplugins:\n  # mine\n  enabled:\n  - vibelink\n", "a: 1\n  # mine\n"),
    ],
)
def test_yaml_edited_since_the_install(text, expected):
    assert PLUGINS.remove(text, "") == expected


@pytest.mark.parametrize(
    ("editor", "text", "cause"),
    [
        (JSON, '{"a": 1,\n"b": ', "line 2: the file ends too early"),
        (JSON, '{\n"a": 1,\n}', "line 2: a comma after the last item"),
        (JSON, "{'a': 1}", "double quotes"),
        (JSON, "{} {}", "expected the end"),
        (JSON, "{} /* open", "expected the end"),
        (JSON, '{"a":' * 5000, "nested too deeply"),
        (JSON, "[]", "not hold a JSON object"),
        (JSON, '{"hooks": []}', "not an object"),
        (JSON, '{"hooks": {"Stop": {}}}', "not a list"),
        (TOML, 'a = "b', "not valid TOML"),
        (TOML, "[hooks]\na = 1", "not a list of tables"),
        (PLUGINS, "a: [1\nb: 2", "not valid YAML .line 2"),
        (PLUGINS, "- a", "not hold a YAML mapping"),
        (PLUGINS, "plugins: [a]", "not a mapping"),
        (PLUGINS, "plugins:\n  enabled: all", "not a list"),
        (PLUGINS, "mine: &list [a]\nplugins:\n  enabled: *list", "cannot be edited safely"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_edited_says_why(editor, text, cause):
    with pytest.raises(Uneditable, match=cause):
        editor.add(text)
