import pytest

from tests.support.byte_logger import ByteLogger


def focused_logger(home, terminal, setup=""):
    logger = ByteLogger(home, setup)
    terminal.wait_for("logging")
    return logger


def test_every_key_arrives_as_it_was_typed(home, terminal):
    logger = focused_logger(home, terminal)
    keys = [
        *(
            "\x1b",
            "\x1b\x1b",
            "\x1b\x7f",
            "\x1b\r",
            "\x1bb",
            "\x1b.",
            "\x1b[Z",
            "\x1b[1;2R",
            "\x1b[A",
        ),
        *("\x03", "\x10", "\x11", "\x00", "\t", "\n", "\r", "\x1a", "\x1c", "안녕하세요", "👨‍💻"),
    ]
    for key in keys:
        terminal.type(key)
        logger.expect(key.encode())
    terminal.type("\x02\x02")
    logger.expect(b"\x02")


@pytest.mark.parametrize(
    ("setup", "typed", "read"),
    [
        ("\x1b[>1u", "\x1b[13;2u", "\x1b[13;2u"),
        ("\x1b[>1u", "\x1b[27;2;13~", "\x1b[13;2u"),
        ("\x1b[>4;2m", "\x1b[13;2u", "\x1b[27;2;13~"),
        ("\x1b[?1h", "\x1b[A", "\x1bOA"),
        ("", "\x1b[99;5u", "\x03"),
        ("", "\x1b[0;;50504:45397:54616:49464:50836u", "안녕하세요"),
        ("\x1b[>1u", "\x1b[98;5u\x1b[98;5u", "\x1b[98;5u"),
        ("\x1b[?2004h", "\x1b[200~a\x02d\nb\x1b[201~", "\x1b[200~a\x02d\nb\x1b[201~"),
        ("", "\x1b[200~a\x02d\x1b[201~", "a\x02d"),
        ("\x1b[?1000h\x1b[?1006h", "\x1b[<0;5;3M\x1b[<0;5;3m", "\x1b[<0;5;2M\x1b[<0;5;2m"),
        ("\x1b[?1000h\x1b[?1006h", "\x1b[<64;5;3M", "\x1b[<64;5;2M"),
    ],
)
def test_input_follows_the_modes_of_the_pane(home, terminal, setup, typed, read):
    logger = focused_logger(home, terminal, setup)
    terminal.type(typed)
    logger.expect(read.encode())


def test_the_terminal_mirrors_the_keyboard_mode_of_the_focused_pane(home, terminal):
    logger = focused_logger(home, terminal, "\x1b[>3u\x1b[?1004h")
    terminal.wait_until(lambda: terminal.modes.kitty_flags == 3)
    terminal.type("\x1b[98;5u\x1b[98;5:3u1\x1b[49;1:3u")
    terminal.wait_until(lambda: terminal.modes.kitty_flags == 0)
    logger.expect(b"\x1b[O")
    terminal.prefix("2")
    logger.expect(b"\x1b[I")
    terminal.type("\x1b[O")
    logger.expect(b"\x1b[O")


def test_keys_typed_in_one_burst_each_reach_the_right_place(home, terminal):
    terminal.type(
        "\x02ㅊecho second-$((1+1))\r"
        "\x02?\x1b[27uecho after-$((1+2))\r\x02,named\r\x021echo first-$((0+1))\r"
    )
    terminal.wait_for("first-1")
    first, second = home.panes()
    home.wait(second, "--text", "after-3")
    assert "second-2" in home.read(second)
    assert (second["title"], "after" in home.read(first)) == ("named", False)


def test_keys_that_follow_two_closing_screens_all_reach_the_pane(home, terminal):
    logger = focused_logger(home, terminal)
    terminal.type("".join(f"\x02tn\x1b[27u\x1b[27u{digit}" for digit in range(10)))
    logger.expect(b"0123456789")


def test_a_release_beyond_the_window_leaves_the_keys_with_the_dialog(terminal):
    terminal.prefix(",")
    terminal.mouse(0, 90, 30, release=True)
    terminal.type("named")
    terminal.wait_for("Name this tab named")


def test_a_huge_paste_is_one_paste_and_other_panes_stay_live(home, terminal):
    logger = focused_logger(home, terminal, "\x1b[?2004h")
    text = "한글 line\x02d\n" * 350_000
    terminal.paste(text)
    logger.expect(f"\x1b[200~{text}\x1b[201~".encode())
    home.create("sh", "-c", "stty raw -echo; echo deaf; sleep 1000", flags=["--focus"])
    terminal.wait_for("deaf")
    terminal.paste(text)
    terminal.prefix("1echo live-$((2+3))\r")
    terminal.wait_for("live-5")


def test_the_config_is_reloaded_and_a_mistake_keeps_the_last_good_one(home, terminal):
    home.configure('prefix = "ctrl+a"\n[keys]\nt = "terminal create --title mine"\nc = ""\n')
    terminal.wait_for("^A  a agent  r review  o next  t tab")
    home.configure('prefix = "ctrl+g"\nscrolback = 3\n')
    terminal.wait_for("config.toml:2: `scrolback` is not a known key. Did you mean `scrollback`?")
    assert home.error("config", "check")["code"] == "invalid_arguments"
    terminal.type("\x01t")
    terminal.wait_for("mine")
    terminal.type("\x01?")
    terminal.wait_for("t Open a new tab: mine")


def test_the_palette_runs_commands_and_shows_their_output(home, terminal):
    terminal.prefix(":terminal rename --title '[/] x'\r")
    terminal.wait_until(lambda: "[/] x" in terminal.lines[0])
    terminal.prefix(":status\r")
    terminal.wait_for(f"{home.pid}")
    terminal.escape()
    terminal.prefix(":split\r")
    terminal.wait_for("┌")


def test_a_mistake_in_the_palette_is_told_and_is_no_failure(home, terminal):
    terminal.prefix(":terminal rename --title 'open\r")
    terminal.wait_for("No closing quotation")
    assert "Failed" not in home.log


@pytest.mark.parametrize("opener", ["?", "r", "[", ""])
def test_escape_and_keys_in_one_piece_leave_our_screens_and_lose_nothing(home, terminal, opener):
    logger = focused_logger(home, terminal)
    terminal.prefix(f"{opener}\x1bhello")
    logger.expect(b"hello")
    terminal.prefix(f"{opener}\x1b\x02\x02")
    logger.expect(b"\x02")


def test_an_alt_chord_by_itself_types_nothing_behind_a_screen(home, terminal):
    logger = focused_logger(home, terminal)
    terminal.prefix("?")
    terminal.wait_for("Twice sends it")
    terminal.type("\x1b1")
    home.json("status")  # by whose answer the chord has been read alone
    terminal.type("qz\x1bxy")
    logger.expect(b"z\x1bxy")


def test_the_prefix_works_on_a_cyrillic_layout_in_the_kitty_protocol(home, terminal):
    focused_logger(home, terminal, "\x1b[>1u")
    terminal.type(f"\x1b[{ord('и')};5u?")
    terminal.wait_for("Twice sends it")


def test_help_scrolls_to_the_last_key_and_a_large_screen_shows_all(terminal):
    terminal.prefix("?")
    terminal.wait_for("a Start an agent")
    terminal.type("j" * 20)
    terminal.wait_for("? Show the keys")
    terminal.resize(160, 45)
    for words in ("a Start an agent", "d Detach", "? Show the keys", "esc back"):
        terminal.wait_for(words)
