"""Review with 500 and with 50,000 stored answers, and with answers of a megabyte.

Times run from a key at the user's terminal to the words that it must bring on screen. The two
servers take turns, so that both meet the same load.
"""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from pydoc_data.topics import topics
from random import Random
from sqlite3 import Connection
from statistics import median
from uuid import UUID

from benchmarks.rig import programs
from benchmarks.rig.measures import ECHO
from benchmarks.rig.multiplexers import VibeLink
from benchmarks.rig.outer import Outer
from vibelink_tui.review import pruning, queries
from vibelink_tui.review.database import Database
from vibelink_tui.review.items import NewItem, Status
from vibelink_tui.wire.client import exchange
from vibelink_tui.wire.request import Request

SIZES = (500, 50_000)
ROUNDS = 15
UNREAD = 20
MEGABYTE = 2**20
WATCH_SECONDS = 4

ESCAPE = "\x1b[27u"
PROSE = " ".join(topics.values()).split()

SEARCHES = {
    "a common word": "function",
    "two common words": "object value",
    "one identifier": "retry_budget_ms",
    "two Hangul syllables": "토큰",
    "one letter": "q",
}
HUGE = {
    "prose": ("", "Some *prose* with `code`, and then a few more words of it.\n\n"),
    "one code block": ("```python\n", "total = compute(items, limit=10)  # note\n"),
    "one table": ("name | count | note\n-|-|-\n", "alpha | 12 | a **short** note\n"),
    "one line": ("", "word "),
}


def _answers(count: int) -> Iterator[NewItem]:
    random = Random(0)
    korean = ["토큰을", "갱신", "로그인", "고쳤습니다", "시험", "통과", "서버가", "오류"]
    for number in range(count):
        start = random.randrange(len(PROSE) - 100)
        words = " ".join(PROSE[start : start + 80] + random.choices(korean, k=3))
        old = random.choice([Status.READ, Status.DONE])
        text = f"Answer\n\nNo{count - number}.\n\n{words}" + " retry_budget_ms" * (number == 7)
        session = str(UUID(int=random.getrandbits(128)))
        payload = {"session_id": session, "hook_event_name": "Stop", "last_assistant_message": text}
        yield NewItem(
            key=f"{random.getrandbits(128):032x}/{random.getrandbits(128):032x}",
            text=text,
            payload=json.dumps(payload, ensure_ascii=False).encode(),
            prompt=" ".join(random.choices(PROSE, k=8)),
            status=Status.UNREAD if count - number <= UNREAD else old,
            workspace_id=f"w{number % 5}",
            workspace_name=f"project-{number % 5}",
            pane_id=f"p{number // 25}",
            agent=("claude", "codex", "gemini")[number % 3],
            created_at=time.time() - 600 * (count - number),
        )


def _fill(server: VibeLink, count: int) -> None:
    def add_all(db: Connection) -> None:
        for answer in _answers(count):
            queries.add(db, answer)

    folder = Path(server.env["VIBELINK_HOME"])
    folder.mkdir(mode=0o700)
    with closing(Database(folder / "review.db", print)) as database:
        database.run(add_all)
        written = sum(len(answer.text.encode()) for answer in _answers(count))
        kept = database.run(pruning.bytes_used)
    sizes = f"{written / 1e6:.1f} MB take {kept / 1e6:.1f} MB"
    print(f"{count:,} answers of {sizes}: {kept / written:.1f} times (target: 3).\n")


def milliseconds_to(outer: Outer, keys: str, words: str) -> float:
    outer.drain(0.15)
    start = time.perf_counter()
    outer.type(keys)
    outer.wait_for(words)
    return (time.perf_counter() - start) * 1000


def _round(outer: Outer) -> Iterator[tuple[str, float]]:
    yield "Open Review", milliseconds_to(outer, "\x02r", "No1.")
    yield "Move to the next answer", milliseconds_to(outer, "j", "No2.")
    for name, words in SEARCHES.items():
        outer.type("/")
        # Pasted, so that it is one search and not one for each letter.
        yield f"Search for {name}", milliseconds_to(outer, f"\x1b[200~{words}\x1b[201~", " found")
        outer.type(ESCAPE)
    yield "Mark done", milliseconds_to(outer, "e", "undoes")
    outer.type("u")
    milliseconds_to(outer, ESCAPE, programs.READY)


def _compare_sizes() -> None:
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        outers = {}
        for size in SIZES:
            server = stack.enter_context(VibeLink())
            _fill(server, size)
            outers[size] = server.start([[ECHO]])
            outers[size].wait_for(programs.READY)
        for _ in range(ROUNDS):
            for size, outer in outers.items():
                for name, milliseconds in _round(outer):
                    times[name][size].append(milliseconds)
    print(f"| Median of {ROUNDS} | {SIZES[0]} answers | {SIZES[1]:,} answers | Ratio |")
    print("|---|--:|--:|--:|")
    for name, by_size in times.items():
        few, many = (median(by_size[size]) for size in SIZES)
        print(f"| {name} | {few:.0f} ms | {many:.0f} ms | {many / few:.2f} |")


def _longest_wait(server: VibeLink, outer: Outer) -> float:
    """The slowest reply to a stream of requests, which is as long as any pane could be held up."""
    socket = f"{server.env['VIBELINK_HOME']}/server.sock"
    end, longest = time.monotonic() + WATCH_SECONDS, 0.0
    while (start := time.monotonic()) < end:
        exchange(socket, Request(["status"], {}, "/").encode(), start + 60)
        longest = max(longest, time.monotonic() - start)
        outer.drain(0.002)
    return longest * 1000


def _open_huge_answers() -> None:
    print(
        "\n| A 1 MB answer | First screen | Longest stall while going to its end |\n|---|--:|--:|"
    )
    with VibeLink() as server:
        outer = server.start([[ECHO]])
        outer.wait_for(programs.READY)
        milliseconds_to(outer, "\x02r", "All clear")
        report = [*server.state_command()[:-1], "--hook-stdin"]
        report[report.index("state")] = "complete"
        for name, (opening, unit) in HUGE.items():
            text = f"Huge\n\nBEGIN\n\n{opening}{unit * (MEGABYTE // len(unit))}"
            payload = json.dumps({"vibelinkFinalResponse": text}).encode()
            outer.type("h" + ESCAPE)
            subprocess.run(report, input=payload, env=server.env, check=True)
            first = milliseconds_to(outer, "\x02r", "BEGIN")
            outer.type("\rG")
            print(f"| {name} | {first:.0f} ms | {_longest_wait(server, outer):.0f} ms |")


def main() -> None:
    _compare_sizes()
    _open_huge_answers()


if __name__ == "__main__":
    main()
