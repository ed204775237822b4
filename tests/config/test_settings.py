from pathlib import Path

import pytest

from vibelink_tui.commands.engine.parsing import parse_binding
from vibelink_tui.config.settings import Profile, Settings
from vibelink_tui.config.settings_parser import parse_settings
from vibelink_tui.wire.errors import InvalidArguments, NewerFormat

SAMPLE = (Path(__file__).parents[1] / "formats" / "v1" / "config.toml").read_text()


def parse(text, encoding="utf-8"):
    return parse_settings(text.encode(encoding), "config.toml", parse_binding)


def test_no_file_gives_the_defaults():
    assert parse("") == Settings()


def test_the_first_format_opens():
    settings = parse(SAMPLE)
    assert (settings.prefix, settings.shell, settings.scrollback) == ("ctrl+a", ("zsh", "-l"), 5000)
    assert (settings.keys["|"], "x" in settings.keys) == ("terminal split --direction right", False)
    assert settings.keys["r"] == "view review"
    assert settings.notifications.command == ("notify-send", "VibeLink")
    assert settings.browser.deny_sites == ("bank.example",)
    planner = Profile("claude", (), ("--permission-mode", "plan"), {"ANTHROPIC_MODEL": "opus"})
    assert settings.profiles == {"planner": planner}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files_mean_the_same(encoding):
    assert parse(SAMPLE.replace("\n", "\r\n"), encoding) == parse(SAMPLE)


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("# mine\nscrolback = 5", 2, "Did you mean `scrollback`?"),
        ('scrollback = "5"', 1, "a whole number"),
        ("scrollback = true", 1, "a whole number"),
        ("\n\nscrollback = -1", 3, "from 0 to 1000000"),
        ("scrollback = 1.5", 1, "a whole number"),
        ("[notifications]\nmerge_seconds = nan", 2, "from 0 to 600"),
        ('shell = ["zsh", 1]', 1, "`shell[2]` must be text"),
        ('theme = "drak"', 1, "Did you mean `dark`?"),
        ("theme = dark", 1, '"quotes"'),
        ('prefix = "ctrl+banana"', 1, "is not a key"),
        ('prefix = "esc"', 1, "swallow every escape"),
        ('[keys]\nprefix = "C-a"', 2, "Move it above"),
        ('prefix = "a"', 1, 'Try "ctrl+a"'),
        ('[keys]\nr = "view review"\n"=" = "view reveiw"', 3, "Did you mean `review`?"),
        (
            "[notifications]\nbell = true\n[browser]\nbell = true",
            4,
            "`browser.bell` is not a",
        ),
        ("[notifcations]\nbell = true", 1, "Did you mean `notifications`?"),
        ('[browser]\ndeny_sites = "x"', 2, "a list"),
        ('[profiles.a]\nagent = "x"\n[profiles.b]\nenv = { A = 1 }', 4, "profiles.b.env.A"),
        ('shell = "zsh \'"', 1, "list of words"),
        ("[keys", 1, "Expected"),
        ("mouse = true\r\nscrollback =\u00a05\r\n", 2, "a no-break space"),
        ("theme = \u201cdark\u201d", 1, "curly quotes"),
        ("mouse = true\rscrollback = 5\r", 1, "carriage return"),
    ],
)
def test_a_mistake_has_its_line_and_advice(text, line, advice):
    with pytest.raises(InvalidArguments) as caught:
        parse(text)
    assert str(caught.value).startswith(f"config.toml:{line}: ")
    assert advice in str(caught.value)


def test_a_newer_format_is_refused():
    with pytest.raises(NewerFormat):
        parse("version = 2\nfuture = true")


@pytest.mark.parametrize("value", ["[" * 5000, "9" * 5000], ids=["deep", "long"])
def test_a_value_that_breaks_the_reader_is_a_mistake_like_any_other(value):
    with pytest.raises(InvalidArguments, match="too long or too deeply nested"):
        parse(f"scrollback = {value}")
