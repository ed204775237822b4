"""What sequences draw. Screens are 10x4 and written with `|` between rows."""

import pytest

from tests.terminal.helpers import cells, fed, screen
from vibelink_tui.terminal import Cursor, Style, Terminal, downgrade_colours

E = "\x1b"
FOUR = "1\r\n2\r\n3\r\n4"

SCREENS = {
    "wrap": ("0123456789ab", "0123456789|ab"),
    "a full row waits to wrap": ("0123456789\r\nx", "0123456789|x"),
    "no autowrap": (f"{E}[?7l0123456789abc", "012345678c"),
    "erase while waiting to wrap": (f"0123456789{E}[Kx", "0123456789|x"),
    "backspace while waiting to wrap": ("0123456789\bx", "01234567x9"),
    "wide in the last column": ("012345678한", "012345678|한"),
    "overwrite the left of wide": ("한글\rx", "x 글"),
    "overwrite the right of wide": (f"한글{E}[2Gx", " x글"),
    "delete half of wide": (f"한글{E}[2G{E}[P", " 글"),
    "insert pushes wide off": (f"01234567한\r{E}[@", " 01234567"),
    "cluster widens at the edge": ("012345678⚠️", "012345678|⚠️"),
    "mark with nothing before it": ("\u0301a", "a"),
    "insert mode": (f"abc\r{E}[4hXY{E}[4lZ", "XYZbc"),
    "insert, delete, erase": (f"abcdef{E}[2G{E}[2@{E}[P{E}[4G{E}[2X", "a b  ef"),
    "repeat": (f"a{E}[3bb{E}[b", "aaaabb"),
    "repeat wraps": (f"한{E}[5b", "한한한한한|한"),
    "repeat of nothing": (f"{E}[3b", ""),
    "tabs": ("a\tb\tc", "a       bc"),
    "tab stops": (f"{E}[3g{E}[3G{E}H{E}[6G{E}H{E}[8G{E}H{E}[g\r\ta\tb\tc{E}[2Zd", "  d  b   c"),
    "line drawing": (f"{E}(0lq+k{E}(Bq{E})0\x0ex\x0fx", "┌─+┐q│x"),
    "scroll up": (f"{FOUR}{E}[2S", "3|4"),
    "scroll down": (f"{FOUR}{E}[T", "|1|2|3"),
    "reverse index": (f"{FOUR}{E}[H{E}Mx", "x|1|2|3"),
    "region": (f"{FOUR}{E}[2;3r{E}[3H\nx", "1|3|x|4"),
    "below the region": (f"{FOUR}{E}[1;2r{E}[4H\n\nx", "1|2|3|x"),
    "insert lines": (f"{FOUR}{E}[1;3r{E}[2H{E}[L", "1||2|4"),
    "delete too many lines": (f"{FOUR}{E}[1;3r{E}[2H{E}[99M", "1|||4"),
    "delete lines outside the region": (f"{FOUR}{E}[1;2r{E}[4H{E}[M", "1|2|3|4"),
    "origin mode clamps": (f"{E}[2;3r{E}[?6ha{E}[9;2Hb{E}[1dc", "|a c| b"),
    "origin mode without a region": (f"{E}[?6h{E}[2da", "|a"),
    "saved cursor": (f"ab{E}7{E}[3;3Hx{E}8c{E}8d", "abd||  x"),
    "saved cursor, CSI": (f"a{E}[s{E}[2Hx{E}[ub", "ab|x"),
    "saved character set": (f"{E}(0{E}7{E}(Bq{E}8{E}[Cq", "q─"),
    "restore without save": (f"{E}[3;3H{E}8x", "x"),
    "alternate screen": (f"A{E}[?1049hB{E}[?1049lC", "AC"),
    "alternate screen starts clean": (f"{E}[?1049hB{E}[?1049lA{E}[?1049hC", " C"),
    "each screen saves its own cursor": (f"a{E}[?1049h{E}[3H{E}7{E}[?1049lb", "ab"),
    "pending wrap outlives it": (f"0123456789{E}[?1049h{E}[H{E}[?1049lx", "0123456789|x"),
    "leaving it twice": (f"{E}[?1049h{E}[?1049la{E}[?1049lb", "ab"),
    "reset leaves it": (f"A{E}[?1049hB{E}cC{E}[?1049l", "C"),
    "alignment test": (f"{E}#8{E}[2H{E}[J{E}[1;3H{E}[1K", "   EEEEEEE"),
    "column mode clears": (f"{FOUR}{E}[?3hx", "x"),
    "soft reset": (f"ab{E}[4h{E}(0{E}[!p\rq", "qb"),
    "newline mode": (f"{E}[20ha\nb", "a|b"),
    "control inside a sequence": (f"abc{E}[\r2Cx", "abx"),
    "cancelled sequence": (f"{E}[3\x18a{E}]0;t\x1ab", "ab"),
}
VANISH = ["[?4m", "[?6n", "[?996n", "[?1000r", "[1;2A", "[3K", "[>4;2m", "[<u", "[=1;1u", "[5 q"]
VANISH += [f"P+q544e{E}\\", f"_Gi=1,a=q;AAAA{E}\\", "[0'z", "[?2;1;0S", "]66;w=1; \x07", "%G"]
VANISH += ["]1337;Capabilities\x07", f"^x\x07y{E}\\", "[" + "1;" * 500 + "m", "[1:2H"]


@pytest.mark.parametrize(("stream", "expected"), SCREENS.values(), ids=SCREENS)
def test_screen(stream, expected):
    assert fed(stream).screen_text() == expected.replace("|", "\n")


@pytest.mark.parametrize("sequence", VANISH, ids=range(len(VANISH)))
def test_sequence_leaves_no_trace_wherever_it_is_cut(sequence):
    data = f"a{E}{sequence}b".encode()
    for at in range(len(data)):
        terminal = Terminal(10, 2)
        terminal.feed(data[:at])
        terminal.feed(data[at:])
        assert screen(terminal)[0].runs() == [("ab        ", Style())]


@pytest.mark.parametrize(
    "cluster", ["⚠️", "👨‍💻", "👍🏽", "🇰🇷", "\u1112\u1161\u11ab", "한", "1️⃣", "🏳️‍🌈", "👩‍❤️‍💋‍👨"]
)
def test_a_cluster_takes_two_cells_even_a_byte_at_a_time(cluster):
    terminal = Terminal(10, 2)
    for byte in f"a{cluster}{cluster}b".encode():
        terminal.feed(bytes([byte]))
    assert screen(terminal)[0].cells == ["a", cluster, "", cluster, "", "b"]


def test_bytes_that_are_not_utf8_are_replaced():
    terminal = Terminal(10, 2)
    terminal.feed(b"a\xffb\xe2\x82c")
    assert terminal.screen_text() == "a\ufffdb\ufffdc"


@pytest.mark.parametrize(
    ("parameters", "style"),
    [
        ("1;2;3;9", Style(bold=True, dim=True, italic=True, strike=True)),
        ("1;2;22", Style()),
        ("5;7;8;53", Style(blink=True, reverse=True, hidden=True, overline=True)),
        ("4:3", Style(underline=3)),
        ("4;4:0", Style()),
        ("21", Style(underline=2)),
        ("31;105", Style(fg=1, bg=13)),
        ("38;5;200;1", Style(fg=200, bold=True)),
        ("38:2::255:0:0;48:2:1:2:3", Style(fg=(255, 0, 0), bg=(1, 2, 3))),
        ("58;2;1;3;4", Style(underline_colour=(1, 3, 4))),
        ("1;;3", Style(italic=True)),
        ("38;5;999;3", Style(italic=True)),
        ("38;2;1", Style()),
    ],
)
def test_sgr(parameters, style):
    assert cells(screen(fed(f"{E}[{parameters}mx"))[0])[0] == ("x", style)


@pytest.mark.parametrize("erase", ["[2J", "[J", "[K", "[2K", "[99X", "[L", "[9M", "[9S", "[99P"])
def test_erasing_keeps_only_the_background(erase):
    line = screen(fed(f"text\r{E}[1;4;31;44m{E}{erase}"))[0]
    assert line.runs() == [(" " * 10, Style(bg=4))]


def test_a_link_outlives_sgr_and_is_painted_closed():
    line = screen(fed(f"{E}]8;id=1;http://a/é;b{E}\\x{E}[0my{E}]8;;\x07z"))[0]
    assert line.runs()[0] == ("xy", Style(link="http://a/%C3%A9;b"))
    assert line.ansi() == f"{E}]8;;http://a/%C3%A9;b{E}\\{E}[0mxy{E}]8;;{E}\\{E}[0mz" + " " * 7


def test_cursor():
    assert fed(f"0123456789{E}[?25l{E}[5 q").cursor == Cursor(9, 0, visible=False, shape=5)


def test_lines_tell_which_rows_look_different():
    terminal = fed("one\r\ntwo")
    before = terminal.screen_lines()
    terminal.feed(f"{E}[H{E}[2Kone\r\n{E}[1mtwo".encode())
    after = terminal.screen_lines()
    alike = [line.looks_like(old) for line, old in zip(after, before, strict=True)]
    assert alike == [True, False, True, True]
    assert terminal.screen_lines()[1] is after[1]
    assert before[1].runs() == [("two       ", Style())]


@pytest.mark.parametrize(
    ("before", "depth", "after"),
    [
        ("0;1;38;2;255;0;0", 256, "0;1;38;5;196"),
        ("48;2;128;128;128;4:3", 256, "48;5;244;4:3"),
        ("38;5;200", 256, "38;5;200"),
        ("38;5;196;44;58:5:9", 16, "91;44"),
    ],
)
def test_downgrade_colours(before, depth, after):
    assert downgrade_colours(f"{E}[2Ha{E}[{before}mb", depth) == f"{E}[2Ha{E}[{after}mb"


@pytest.mark.parametrize(("word", "width"), [("किताब", 5), ("বাংলা", 5), ("தமிழ்", 4), ("नमस्ते", 4)])
def test_indic_words_are_as_wide_as_a_shell_takes_them_to_be(word, width):
    terminal = fed(word)
    assert (terminal.cursor.x, terminal.screen_text()) == (width, word)
