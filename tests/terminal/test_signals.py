"""Replies, modes and the other things that output asks for."""

import pytest

from tests.terminal.helpers import fed, replies
from vibelink_tui import __version__
from vibelink_tui.terminal import (
    Bell,
    ClipboardWrite,
    ColourReport,
    Colours,
    DirectoryChanged,
    InputModes,
    Notification,
    ProgramStatus,
    PromptMark,
    Terminal,
    TitleChanged,
)

E = "\x1b"
ST = "\x1b\\"
LIGHT = Colours(foreground=(0, 0, 0), background=(255, 254, 253), palette={1: (170, 0, 0)})


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        (f"{E}[c", f"{E}[?62;22;52c"),
        (f"{E}[>c", f"{E}[>1;10;0c"),
        (f"{E}[>q", f"{E}P>|VibeLink {__version__}{ST}"),
        (f"{E}[5n", f"{E}[0n"),
        (f"0123456789{E}[6n", f"{E}[1;10R"),
        (f"{E}[2;4r{E}[?6h\n{E}[?6n", f"{E}[?2;1R"),
        (f"{E}[?2026$p{E}[?2026h{E}[?2026$p", f"{E}[?2026;2$y{E}[?2026;1$y"),
        (f"{E}[?2027$p{E}[?1016$p{E}[8$p{E}[4$p", f"{E}[?2027;3$y{E}[?1016;0$y{E}[8;0$y{E}[4;2$y"),
        (f"{E}[>5u{E}[?u", f"{E}[?5u"),
        (f"{E}[>4;2m{E}[?4m", f"{E}[>4;2m"),
        (f"{E}[18t", f"{E}[8;4;10t"),
        (f"{E}]2;secret\x07{E}[21t{E}]52;c;?\x07", ""),
        (f"{E}]11;?\x07", f"{E}]11;rgb:ffff/fefe/fdfd\x07"),
        (f"{E}]10;?{ST}", f"{E}]10;rgb:0000/0000/0000{ST}"),
        (
            f"{E}]4;1;?;2;?;16;?\x07",
            f"{E}]4;1;rgb:aaaa/0000/0000\x07{E}]4;16;rgb:0000/0000/0000\x07",
        ),
        (f"{E}[?996n", f"{E}[?997;2n"),
        (f"{E}]7501;?{ST}{E}[5n", f"{E}]7501;?{ST}{E}[0n"),
        (f"{E}[4:3m{E}P$qm{ST}", f"{E}P1$r0;4:3m{ST}"),
        (f"{E}P+q436f;00;rm -rf\r{ST}", f"{E}P1+r436f=323536{ST}{E}P0+r00{ST}{E}P0+r{ST}"),
    ],
)
def test_reply(query, answer):
    terminal = Terminal(10, 4)
    terminal.set_colours(LIGHT)
    assert replies(terminal.feed(query.encode())) == answer


def test_unknown_colours_are_not_made_up():
    assert Terminal(10, 4).feed(f"{E}]11;?\x07{E}]4;1;?\x07{E}[?996n".encode()) == []


def test_a_program_can_follow_the_theme():
    terminal = fed(f"{E}[?2031h")
    assert replies(terminal.set_colours(LIGHT)) == f"{E}[?997;2n"
    assert terminal.set_colours(LIGHT) == []
    dark = LIGHT.with_report(ColourReport(11, (9, 9, 9)))
    assert replies(terminal.set_colours(dark)) == f"{E}[?997;1n"


@pytest.mark.parametrize(
    ("output", "signals"),
    [
        ("\x07\x07", [Bell()]),
        (f"{E}]0;a;\n[b]\x9b\x07{E}]2;a;[b]{ST}", [TitleChanged("a;[b]")]),
        (f"{E}[22t{E}]2;vim\x07{E}[23t", [TitleChanged("vim"), TitleChanged("")]),
        (f"{E}]7;file://host/a%20b{ST}", [DirectoryChanged("/a b", "host")]),
        (f"{E}]7;file://host/a%00{ST}", []),
        (f"{E}]52;c;7ZWc\x07{E}]52;;YQ\x07", [ClipboardWrite("한"), ClipboardWrite("a")]),
        (f"{E}]52;c;!é\x07", []),
        (f"{E}]133;D;0\x07", [PromptMark("D")]),
        (f"{E}]9;done\x07{E}]9;4;1;50\x07", [Notification("", "done")]),
        (f"{E}]777;notify;a;b;c\x07", [Notification("a", "b;c")]),
        (f"{E}]7501;state=idle{ST}", [ProgramStatus("state=idle")]),
        (f"{E}c", [ProgramStatus("state=clear")]),
    ],
)
def test_signal(output, signals):
    assert Terminal(10, 4).feed(output.encode()) == signals


@pytest.mark.parametrize(
    ("output", "modes"),
    [
        (f"{E}[?2004;1004h", InputModes(bracketed_paste=True, focus_events=True)),
        (f"{E}[?1000;1002;1006h{E}[?1015l", InputModes(mouse_tracking=1002, mouse_encoding=1006)),
        (f"{E}[?1h{E}=", InputModes(application_cursor=True, application_keypad=True)),
        (f"{E}[?1049h", InputModes(alternate_scroll=True)),
        (f"{E}[?1049h{E}[?1007l", InputModes()),
        (f"{E}[>1u{E}[>7u{E}[<u", InputModes(kitty_flags=1)),
        (f"{E}[>1u{E}[<99u", InputModes()),
        (f"{E}[=1u{E}[=6;2u{E}[=2;3u", InputModes(kitty_flags=5)),
        (f"{E}[?1049h{E}[>7u{E}[?1049l", InputModes()),
        (f"{E}[>4;2m", InputModes(modify_other_keys=2)),
        (f"{E}[>4;2m{E}[>4m", InputModes()),
        (f"{E}[?2004h{E}[?2004s{E}[?2004l{E}[?2004r", InputModes(bracketed_paste=True)),
    ],
)
def test_modes(output, modes):
    terminal = Terminal(10, 4)
    for byte in output.encode():
        assert terminal.modes is terminal.modes
        terminal.feed(bytes([byte]))
    assert terminal.modes == modes


def test_reset_modes_keeps_the_text_and_nothing_else():
    terminal = fed(f"kept{E}[?1049;2004;2026h{E}[?25l{E}[>1u{E}[31m{E}(0{E}]0;unfinished")
    assert terminal.synchronized
    terminal.reset_modes()
    terminal.feed(b"q")
    assert terminal.screen_text(ansi=True) == "keptq"
    assert (terminal.modes, terminal.synchronized) == (InputModes(), False)
    assert terminal.cursor.visible
