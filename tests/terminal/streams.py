"""Seeded generators of terminal output."""

WORDS = ["a", "word", "x y", "  ", "0123456789", "é", "한글", "日本語", "─│"]
CLUSTERS = ["e\u0301", "⚠️", "👩‍💻", "👍🏽", "🇰🇷", "😀", "\u1112\u1161\u11ab"]
FRAGMENTS = ["\u200d", "\ufe0f", "\u0301", "🇰", "⚠", "💻", "\x1b", "\x1b[", "\x1b]", "\x1bP"]
FRAGMENTS += ["\x1b\\", "\x07", "\x18", "\x9b", "\x7f", "\0", ";", "?", "1", "m", "\x1b(", " "]
SGR = ["", "0", "1", "2", "3", "4", "5", "7", "8", "9", "21", "22", "23", "24", "25", "27", "28"]
SGR += ["29", "31", "39", "42", "49", "53", "55", "59", "95", "105", "4:3", "4:0", "1;33;44"]
SGR += ["38;5;200", "48;5;17", "38;2;1;2;3", "48:2::4:5:6", "38:5:9", "58;5;3", "58:2::7:8:9"]
QUERIES = ["\x1b[6n", "\x1b[c", "\x1b[?u", "\x1b[?2004$p", "\x1bP$qm\x1b\\", "\x1b]7501;?\x1b\\"]
STRINGS = ["\x1b]2;title\x07", "\x1b]8;;http://a\x1b\\", "\x1b]8;;\x07", "\x1b_Gx\x1b\\"]


def sgr(random):
    return f"\x1b[{random.choice(SGR)}m"


def count(random):
    return random.choice(["", "0", "1", "2", "3", "5", "40"])


def position(random):
    return f"\x1b[{count(random)};{random.randrange(14)}H"


def margins(random):
    return f"\x1b[{count(random)};{count(random)}r"


def mode(random, modes):
    return f"\x1b[{random.choice(modes)}{random.choice('hl')}"


def anything(random):
    """One piece of output: well formed, unusual or broken."""
    return random.choice(
        [
            *random.choices(WORDS, k=4),
            *random.choices(CLUSTERS, k=2),
            *random.choices(FRAGMENTS, k=2),
            *random.choices(["\r\n", "\r", "\n", "\t", "\b", "\x0e", "\x0f"], k=2),
            f"\x1b[{count(random)}{random.choice('@ABCDEFGIJKLMPSTXZ`abdeg')}",
            f"\x1b[{count(random)}{random.choice('@CDGKPXb')}",
            "\x1b" + random.choice(["7", "8", "D", "E", "H", "M", "(0", "(B", ")0", "#8", "c"]),
            mode(random, ["4", "20", "?1", "?6", "?7", "?25", "?47", "?1049", "?2004"]),
            random.choice([position(random), margins(random), *QUERIES, *STRINGS]),
            sgr(random),
        ]
    )


def mixed(random, pieces=80):
    return "".join(anything(random) for _ in range(pieces)).encode()


def scrolling(random, lines):
    """Output of the kind that the flood path takes."""
    colours = [f"\x1b[{each}m" for each in ("", "0", "1", "31", "38;2;41;1;104", "38;5;44")]
    vocabulary = random.choice(
        [
            WORDS,
            WORDS + CLUSTERS,
            ["a", "word", "\t"],
            WORDS + [sgr(random) for _ in range(6)],
            WORDS + colours,
            WORDS + colours + ["\x1b[K"] * 4,
        ]
    )
    newline = random.choice(["\r\n", "\r\n", "\r\r\n"])
    return "".join(
        "".join(random.choices(vocabulary, k=random.randrange(9))) + newline for _ in range(lines)
    ).encode()


def progressing(random, count):
    """Lines that are drawn over, as by progress bars, among links and lines that stay."""
    pieces = [*WORDS, *CLUSTERS, *STRINGS, *["\r", "\r\n", "\x1b[K", "\x1b[2K", "\x1b[A"] * 2]
    pieces += ["\t", "\x1b[3C", "\x1b[5G", *(sgr(random) for _ in range(4))]
    return "".join(random.choices(pieces, k=count)).encode()


def repainting(random, count):
    """Rows drawn from their first column, with now and then something else between them."""
    pieces = [*WORDS, *CLUSTERS, *["\x1b[2K", "\x1b[K", "\x1b[0m"] * 5, "\x1b[?25l", "\x1b[?25h"]
    return "".join(
        f"\x1b[{random.choice(['', '1;1', '2;1', '3', '9;1'])}H"
        + "".join(random.choices([*pieces, sgr(random), sgr(random)], k=random.randrange(5)))
        + (anything(random) if random.random() < 0.15 else "")
        for _ in range(count)
    ).encode()


def near_misses(random, count):
    """The sequences that the compiled build reads in place, and what only looks like them."""
    numbers = ["", "0", "1", "2", "5", "7", "31", "38", "38", "48", "58", "107", "255", "256"]
    numbers += ["38;5", "48;5", "38;2;0;0", "48;2;9;9", "00002", "99999", "4:3", "0" * 260, "?25"]
    addresses = ["", ";", ";a", "id=1;a;b", ";a b", ";é", "é;a", ";" + "x" * 4095, ";" + "x" * 4097]

    def csi():
        parameters = ";".join(random.choices(numbers, k=random.choice([1, 1, 2, 3, 6])))
        return "\x1b[" + parameters + random.choice([*"mmmmmHHKCGAlé\n", " q", ""])

    def link():
        ending = random.choice(["\x07", "\x1b\\", "\x1b", "\n"])
        return "\x1b]8;" + random.choice(addresses) + ending

    texts = [*WORDS, *CLUSTERS, "✓", "👩\u200d", "💻", "\U00020000", "\xad", "\x1b(0", "\x1b(B"]
    return "".join(
        random.choice([csi, csi, csi, link])() + random.choice(texts) for _ in range(count)
    ).encode()


def cut(random, data, longest):
    start = 0
    while start < len(data):
        end = start + random.randint(1, longest)
        yield data[start:end]
        start = end
