"""Coverage-guided fuzzing of the output and the input parser. It needs `atheris`.

    python -m tests.terminal.fuzz output -max_total_time=300
    python -m tests.terminal.fuzz input -max_total_time=300

Keep each input that it finds in `test_fuzz_findings.py`.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

from tests.terminal import streams

KEY_SEEDS = [
    b"a\x1b[A\x1bOP\x1b[3;5~\x1b[97:65:98;2:1;65u\x1b[27;2;13~\x1b\x7f\xed\x95\x9c",
    b"\x1b[200~paste\x1b[201~\x1b[<0;1;2M\x1b[M !!\x1b[I\x1b]11;rgb:00/11/22\x1b\\\x1bP>|x\x1b\\",
]


def check_output(data):
    """The first two bytes choose the size. Nothing raises, and cutting changes nothing."""
    from tests.terminal.helpers import history, replies, screen, state
    from vibelink_tui.terminal import Terminal

    cols, rows, stream = 2 + sum(data[:1]) % 20, 1 + sum(data[1:2]) % 6, data[2:]
    whole, by_byte = Terminal(cols, rows, 20), Terminal(cols, rows, 20)
    answers = replies(whole.feed(stream))
    assert answers == "".join(replies(by_byte.feed(bytes([byte]))) for byte in stream)
    if whole.screen_top < 1000:  # beyond this, one feed may keep less history than many
        assert state(whole) == state(by_byte)
    whole.resize(rows, cols)
    whole.feed(stream)
    for line in history(whole)[-30:] + screen(whole):
        assert len(line.cells) == len(line.pens) <= whole.cols
        assert line.cells[:1] != [""]
        assert not set(line.ansi()) & set("\r\n\x07\x08\x9b")
    Terminal(cols, rows).feed(whole.history_text(ansi=True).encode())


def check_input(data):
    """Nothing raises, cutting changes nothing, and every event can be encoded in every mode."""
    from vibelink_tui.terminal import InputModes, InputParser, Key, encode, latin_equivalent

    whole, by_byte = InputParser(), InputParser()
    events = whole.feed(data) + whole.flush()
    assert events == [e for byte in data for e in by_byte.feed(bytes([byte]))] + by_byte.flush()
    all_modes = [
        InputModes(),
        InputModes(kitty_flags=1, mouse_tracking=1003, bracketed_paste=True),
        InputModes(kitty_flags=31, mouse_tracking=9, mouse_encoding=1005),
        InputModes(modify_other_keys=2, application_cursor=True, alternate_scroll=True),
    ]
    for event in events:
        if isinstance(event, Key):
            latin_equivalent(event)
        for modes in all_modes:
            assert isinstance(encode(event, modes, InputModes(kitty_flags=3)), bytes)


def main():
    import atheris

    with atheris.instrument_imports(include=["vibelink_tui"]):
        import vibelink_tui.terminal  # noqa: F401

    target, *options = sys.argv[1:]
    output_seeds = [streams.mixed(Random(seed), 20) for seed in range(40)]
    check, seeds = (check_output, output_seeds) if target == "output" else (check_input, KEY_SEEDS)
    corpus = Path(tempfile.mkdtemp(prefix="vibelink-fuzz-"))
    for index, seed in enumerate(seeds):
        (corpus / str(index)).write_bytes(seed)
    arguments = [sys.argv[0], str(corpus), "-max_len=400", f"-artifact_prefix={corpus}/", *options]
    atheris.Setup(arguments, check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
