"""Output for a 120x40 pane, as it leaves a pty: recordings of real programs, and seeded floods."""

import gzip
import re
import string
from collections.abc import Callable
from itertools import count
from pathlib import Path
from random import Random

RECORDINGS = Path(__file__).resolve().parents[2] / "tests" / "terminal" / "recordings"
_SEQUENCE = re.compile(rb"(\x1b(?:\[[ -?]*[@-~]|\]8;|[\]P_][^\x07\x1b]*|[ -/]*[0-~]))")

WORDS = [
    "request", "worker", "cache", "build", "module", "compile", "linking", "finished", "warning",
    "error", "token", "stream", "buffer", "socket", "retry", "commit", "branch", "update", "index",
    "query", "result", "passed", "failed", "skipped", "the", "of",
]  # fmt: skip
WIDE_WORDS = [
    "안녕하세요",
    "터미널",
    "에이전트",
    "终端",
    "复用器",
    "代理",
    "日本語",
    "テスト",
    "🚀",
    "✅",
]
STYLES = [f"{bold}{colour}" for bold in ("", "1;") for colour in (*range(31, 38), *range(91, 98))]
STYLES += [f"38;5;{index}" for index in range(100, 130)]
FRAME_ROWS = 36  # fits inside every multiplexer's bars and borders


def plain(random: Random) -> str:
    words = " ".join(random.choices(WORDS, k=random.randint(5, 11)))
    return f"12:{random.randrange(60):02}:{random.uniform(0, 60):06.3f} INFO {words}\r\n"


def _coloured_words(random: Random, count: int) -> str:
    styled = zip(random.choices(STYLES, k=count), random.choices(WORDS, k=count), strict=True)
    return " ".join(f"\x1b[{style}m{word}" for style, word in styled) + "\x1b[0m"


def coloured(random: Random) -> str:
    return _coloured_words(random, random.randint(8, 12)) + "\r\n"


def cjk(random: Random) -> str:
    return " ".join(random.choices(WIDE_WORDS, k=random.randint(6, 12))) + "\r\n"


def truecolor(random: Random) -> str:
    colours = ("{};{};{}".format(*random.randbytes(3)) for _ in range(10))
    return " ".join(f"\x1b[38;2;{rgb}m{random.choice(WORDS)}" for rgb in colours) + "\x1b[0m\r\n"


def redraw(random: Random) -> str:
    """A whole frame in which every row is new, so that no cache of rows can help."""
    rows = (
        f"\x1b[{y};1H\x1b[2K{_coloured_words(random, 3)} {' '.join(random.choices(WORDS, k=9))}"
        for y in range(1, FRAME_ROWS + 1)
    )
    return f"\x1b[?2026h{''.join(rows)}\x1b[?2026l"


def recordings(folder: str) -> dict[str, Path]:
    return {path.name.partition(".")[0]: path for path in sorted(RECORDINGS.glob(f"{folder}/*.gz"))}


def repeated(recording: Path, size: int) -> bytes:
    """A recording, over and over. Each round has other letters and digits, or caches would win."""
    parts = _SEQUENCE.split(gzip.decompress(recording.read_bytes()))
    data = bytearray()
    for turn in count():
        if len(data) >= size:
            break
        table = _rotation(turn)
        data += b"".join(part if n % 2 else part.translate(table) for n, part in enumerate(parts))
    return bytes(data)


def _rotation(turn: int) -> bytes:
    alphabets = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    turned = (each[turn % len(each) :] + each[: turn % len(each)] for each in alphabets)
    return bytes.maketrans("".join(alphabets).encode(), "".join(turned).encode())


def generate(piece: Callable[[Random], str], size: int) -> bytes:
    random = Random(0)
    data = bytearray()
    while len(data) < size:
        data += piece(random).encode()
    return bytes(data)
