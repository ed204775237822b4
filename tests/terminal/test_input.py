"""From the outer terminal's bytes to events, and on to a pane's bytes."""

from random import Random

import pytest

from tests.terminal import streams
from tests.terminal.fuzz import KEY_SEEDS, check_input
from vibelink_tui.terminal import (
    ColourReport,
    Focus,
    InputModes,
    InputParser,
    Mouse,
    OtherReply,
    Paste,
    encode,
    encode_key_name,
    encode_paste,
    latin_equivalent,
    parse_key_name,
)

E = "\x1b"
LEGACY = InputModes()
APPLICATION = InputModes(application_cursor=True, application_keypad=True)
KITTY = InputModes(kitty_flags=1)
KITTY_ALL = InputModes(kitty_flags=31)
XTERM = InputModes(modify_other_keys=2)
HELLO = f"{E}[0;;50504:45397:54616:49464:50836u"

LEGACY_KEYS = {
    "a": "a", "A": "A", "%": "%", " ": "space", "한": "한", "😀": "😀", "\r": "enter",
    "\n": "ctrl+j", "\t": "tab", "\x7f": "backspace", "\0": "ctrl+space", "\x02": "ctrl+b",
    "\x03": "ctrl+c", "\x1c": "ctrl+\\", E: "escape", f"{E}x": "alt+x", f"{E}X": "alt+shift+x",
    f"{E}\r": "alt+enter", f"{E}\x7f": "alt+backspace", f"{E}\x01": "alt+ctrl+a", f"{E}.": "alt+.",
    f"{E}[": "alt+[", f"{E}]": "alt+]", f"{E}O": "alt+shift+o", f"{E}P": "alt+shift+p",
    f"{E}é": "alt+é", f"{E}[Z": "shift+tab", f"{E}[A": "up", f"{E}[1;5D": "ctrl+left",
    f"{E}OP": "f1", f"{E}[1;2R": "shift+f3", f"{E}[3~": "delete", f"{E}[6;2~": "shift+pagedown",
    f"{E}[24~": "f12",
}  # fmt: skip


def parse(text):
    parser = InputParser()
    return parser.feed(text.encode()) + parser.flush()


@pytest.mark.parametrize(("raw", "name"), LEGACY_KEYS.items(), ids=LEGACY_KEYS.values())
def test_a_legacy_key_has_its_name_and_passes_unchanged(raw, name):
    [key] = parse(raw)
    assert key.name == name == parse_key_name(name)
    assert encode(key, LEGACY, LEGACY) == raw.encode() == encode_key_name(name, LEGACY)
    assert encode(key, KITTY, KITTY) == encode(key, XTERM, XTERM) == raw.encode()


@pytest.mark.parametrize("modes", [KITTY, KITTY_ALL, XTERM])
@pytest.mark.parametrize(("raw", "name"), LEGACY_KEYS.items(), ids=LEGACY_KEYS.values())
def test_an_enhanced_key_keeps_its_name_and_its_legacy_form(raw, name, modes):
    [key] = parse(encode_key_name(name, modes).decode())
    assert key.name == name
    assert encode(key, LEGACY, modes) == encode(key, LEGACY, LEGACY) == raw.encode()


@pytest.mark.parametrize(
    ("raw", "outer", "pane", "expected"),
    [
        (f"{E}[13;2u", LEGACY, KITTY, f"{E}[13;2u"),
        (f"{E}[13;2u", XTERM, XTERM, f"{E}[27;2;13~"),
        (f"{E}[13;2u", LEGACY, InputModes(modify_other_keys=1), f"{E}[27;2;13~"),
        (f"{E}[27;2;13~", KITTY, KITTY, f"{E}[13;2u"),
        (f"{E}[13;2u", LEGACY, LEGACY, f"{E}[13;2u"),
        (f"{E}[13;2u", KITTY, LEGACY, "\r"),
        (f"{E}[97;6u", KITTY, LEGACY, "\x01"),
        (f"{E}[97;6u", KITTY, XTERM, f"{E}[27;6;65~"),
        (f"{E}[27;6;65~", XTERM, KITTY, f"{E}[97;6u"),
        (f"{E}[99;69u", KITTY, LEGACY, "\x03"),
        (f"{E}[1089::99;5u", KITTY_ALL, LEGACY, "\x03"),
        (f"{E}[97:65;2u", KITTY_ALL, KITTY, "A"),
        (f"{E}[97;1:3u", KITTY_ALL, KITTY, ""),
        (f"{E}[1;1:3A", KITTY_ALL, LEGACY, ""),
        (f"{E}[1;1:2A", KITTY_ALL, APPLICATION, f"{E}OA"),
        (f"{E}[57441;2u", KITTY_ALL, KITTY, ""),
        (f"{E}[57414u", KITTY, LEGACY, "\r"),
        (HELLO, KITTY_ALL, LEGACY, "안녕하세요"),
        (HELLO, LEGACY, KITTY, "안녕하세요"),
        (HELLO, LEGACY, KITTY_ALL, HELLO),
        (E, LEGACY, KITTY, f"{E}[27u"),
        (f"{E}[A", LEGACY, APPLICATION, f"{E}OA"),
        (f"{E}OH", APPLICATION, LEGACY, f"{E}[H"),
        (f"{E}[1;2A", LEGACY, APPLICATION, f"{E}[1;2A"),
        (f"{E}Oq", APPLICATION, LEGACY, "1"),
        (f"{E}Oq", APPLICATION, APPLICATION, f"{E}Oq"),
        (f"{E}[99~", LEGACY, KITTY, f"{E}[99~"),
    ],
)
def test_a_pane_gets_its_own_encoding(raw, outer, pane, expected):
    [key] = parse(raw)
    assert encode(key, pane, outer) == expected.encode()


def test_escape_waits_only_when_it_is_last():
    parser = InputParser()
    assert [key.name for key in parser.feed(b"\x1b\x1b")] == ["escape"]
    assert parser.pending
    assert [key.name for key in parser.flush()] == ["escape"]
    assert not parser.pending


def test_a_sequence_cut_by_a_slow_link_is_not_flushed():
    parser = InputParser()
    assert parser.feed(b"\x1b]11;rgb:ff") + parser.flush() == []
    assert parser.feed(b"ff/0/80\x07") == [ColourReport(11, (255, 0, 128))]


@pytest.mark.parametrize("reply", ["[?62;22c", "[?1u", "[?2026;2$y", "[5;9R", f"P>|xterm{E}\\"])
def test_replies_are_not_keys(reply):
    [event] = parse(E + reply)
    assert event == OtherReply(f"{E}{reply}".encode())
    assert encode(event, LEGACY, LEGACY) == b""


@pytest.mark.parametrize("longest", [1, 7, 65_536])
def test_a_paste_is_one_event_whatever_it_holds(longest):
    body = b"a\x02\x1b[31m\0\xff\x1b[200~\x1b[201\r" * (5 if longest < 100 else 250_000)
    parser, events = InputParser(), []
    for chunk in streams.cut(Random(1), b"\x1b[200~" + body + b"\x1b[201~x", longest):
        events += parser.feed(chunk)
    assert events == [Paste(body), *parse("x")]


def test_escape_inside_a_paste_is_not_pending():
    parser = InputParser()
    assert parser.feed(b"\x1b[200~a\x1b") == []
    assert not parser.pending


def test_a_paste_cannot_end_itself_early():
    data = encode_paste(b"a\x1b\x1b[201~b\x1b[20\x1b[201~1~", InputModes(bracketed_paste=True))
    assert InputParser().feed(data) == [Paste(b"a[201~b\x1b[20[201~1~")]
    assert encode_paste(b"a\rb", LEGACY) == b"a\rb"


@pytest.mark.parametrize(
    ("raw", "event"),
    [
        (f"{E}[<0;1;2M", Mouse(0, 1, 1, "press")),
        (f"{E}[<18;300;2m", Mouse(299, 1, 3, "release", ctrl=True)),
        (f"{E}[<32;3;3M", Mouse(2, 2, 1, "move")),
        (f"{E}[<35;3;3M", Mouse(2, 2, 0, "move")),
        (f"{E}[<69;3;3M", Mouse(2, 2, 0, "wheel_down", shift=True)),
        (f"{E}[<128;3;3M", Mouse(2, 2, 8, "press")),
        (f"{E}[I", Focus(gained=True)),
    ],
)
def test_reports_round_trip_and_reach_only_who_asked(raw, event):
    assert parse(raw) == [event]
    asked = InputModes(focus_events=True, mouse_tracking=1003, mouse_encoding=1006)
    assert encode(event, asked, asked) == raw.encode()
    assert encode(event, LEGACY, asked) == b""


@pytest.mark.parametrize(
    ("event", "modes", "expected"),
    [
        (Mouse(0, 1, 1, "release"), InputModes(mouse_tracking=1000), f'{E}[M#!"'),
        (Mouse(0, 1, 1, "release"), InputModes(mouse_tracking=9), ""),
        (Mouse(0, 0, 1, "move"), InputModes(mouse_tracking=1000), ""),
        (Mouse(0, 0, 0, "move"), InputModes(mouse_tracking=1002), ""),
        (
            Mouse(0, 0, 2, "press"),
            InputModes(mouse_tracking=9, mouse_encoding=1015),
            f"{E}[33;1;1M",
        ),
        (Mouse(200, 0, 1, "press"), InputModes(mouse_tracking=9, mouse_encoding=1005), f"{E}[M é!"),
        (Mouse(0, 0, 0, "wheel_up"), InputModes(alternate_scroll=True), f"{E}[A" * 3),
    ],
)
def test_mouse_encodings(event, modes, expected):
    assert encode(event, modes, LEGACY) == expected.encode()


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        *[(spelling, "ctrl+a") for spelling in ("C-a", "Ctrl+A", "ctrl-a", "^A")],
        ("Enter", "enter"),
        ("Shift+Ctrl+PgUp", "ctrl+shift+pageup"),
        ("M-+", "alt++"),
        ("-", "-"),
        ("shift+h", "H"),
        ("BTab", "shift+tab"),
    ],
)
def test_spellings(spelling, name):
    assert parse_key_name(spelling) == name


@pytest.mark.parametrize("spelling", ["", "ctrl+", "banana", "foo+a", "f99", "\x01"])
def test_what_is_no_key_is_refused(spelling):
    with pytest.raises(ValueError, match="is not a key"):
        encode_key_name(spelling, LEGACY)


@pytest.mark.parametrize(
    ("raw", "name"),
    [("ㅊ", "c"), ("т", "n"), ("Р", "H"), (f"{E}[12640;5u", "ctrl+b"), ("é", "é"), ("c", "c")],
)
def test_latin_equivalent(raw, name):
    assert latin_equivalent(parse(raw)[0]).name == name


def test_any_bytes_parse_the_same_however_they_are_cut():
    for seed in range(300):
        random = Random(seed)
        data = bytearray(b"".join(KEY_SEEDS))
        for _ in range(8):
            data[random.randrange(len(data))] = random.choice(
                [*b"\x1b[;:09u~", random.randrange(256)]
            )
        check_input(bytes(data))


def test_rxvts_shifted_keys_do_not_wait_for_the_next_key():
    parser = InputParser()
    assert [key.raw for key in parser.feed(b"\x1b[3$")] == [b"\x1b[3$"]
    assert parser.feed(b"\x1b[?2026;2$") == []
    assert parser.feed(b"y") == [OtherReply(b"\x1b[?2026;2$y")]


def test_after_a_silence_an_unfinished_sequence_swallows_no_key():
    parser = InputParser()
    assert parser.feed(b"\x1b]1") == []
    assert [key.name for key in parser.feed_after_silence(b"x")] == ["alt+]", "1", "x"]


def test_a_stalled_paste_goes_on_unless_ctrl_c_ends_it():
    parser = InputParser()
    assert parser.feed(b"\x1b[200~ab") + parser.feed_after_silence(b"c\r") == []
    paste, key = parser.feed(b"\x03")
    assert (paste, key.name) == (Paste(b"abc\r"), "ctrl+c")
    assert parser.feed(b"\x1b[200~") + parser.feed(b"\x03") == []
