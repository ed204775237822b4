"""One file of a diff as the viewer holds it, and the tree that lists them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from posixpath import basename

from rich.text import Text

from vibelink_tui.base.text import one_line
from vibelink_tui.diffs.changes import LINK, SUBMODULE, ChangeKind, FileDiff
from vibelink_tui.diffs.comparison import TurnDiff
from vibelink_tui.diffs.stand_ins import MAX_TEXT_BYTES
from vibelink_tui.ui.document.diff.layout import FileLayout
from vibelink_tui.ui.document.diff.lines import LinePainter
from vibelink_tui.ui.document.pieces import wrap
from vibelink_tui.ui.document.wording import counted, joined, shortened, spread

HUGE_LINES = 3000  # changed ones

_LOCK_NAMES = {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum"}
_LOCK_ENDINGS = (".lock", ".lockfile", ".lock.hcl", ".lock.json", "Package.resolved")
_KINDS = {LINK: "link", SUBMODULE: "submodule"}
_LETTERS = {
    ChangeKind.ADDED: ("A", "green"),
    ChangeKind.MODIFIED: ("M", "cyan"),
    ChangeKind.DELETED: ("D", "red"),
    ChangeKind.RENAMED: ("R", "magenta"),
}


@dataclass(eq=False, slots=True)
class ShownFile:
    diff: FileDiff
    bulk: str = ""  # why it starts folded
    folded: bool = False
    viewed: bool = False
    revealed: list[range] = field(default_factory=list)
    problem: str = ""  # why it could not be read
    # These are held only while the file is near the screen.
    layout: FileLayout | None = None
    painter: LinePainter | None = None

    @classmethod
    def of(cls, diff: FileDiff, *, viewed: bool, alone: bool) -> "ShownFile":
        name = basename(diff.path)
        huge = diff.size > MAX_TEXT_BYTES or (diff.added + diff.removed > HUGE_LINES and not alone)
        bulk = {
            "lock file": name in _LOCK_NAMES or name.endswith(_LOCK_ENDINGS),
            "generated": diff.generated,
            "huge": huge,
        }
        reason = "" if diff.omitted else next((why for why, holds in bulk.items() if holds), "")
        return cls(diff, reason, folded=bool(reason) or viewed, viewed=viewed)

    @property
    def has_text(self) -> bool:
        return not (self.diff.omitted or self.problem)

    @property
    def needs_loading(self) -> bool:
        return self.has_text and not self.folded and self.layout is None

    @property
    def height(self) -> int:
        """In rows, the first of which is the title."""
        return 1 + (0 if self.folded or self.layout is None else len(self.layout))


def tree_order(file: FileDiff) -> list[tuple[bool, str]]:
    """Folders before files, at every level."""
    *folders, name = file.path.split("/")
    return [*((False, folder) for folder in folders), (True, name)]


def totals(diff: TurnDiff) -> Text:
    """ "3 files +41 −7", or nothing where there is no diff."""
    if not diff.files:
        return Text("" if diff.unavailable else "no changes")
    return Text.assemble(counted(len(diff.files), "file"), _counts(diff.added, diff.removed))


def title_rows(file: ShownFile, width: int) -> list[Text]:
    diff, side = file.diff, file.diff.new or file.diff.old
    facts = Text.assemble((f" {diff.change}", _LETTERS[diff.change][1]))
    facts += _counts(diff.added, diff.removed)
    state = Text("✓ viewed", "green") if file.viewed else Text()
    if file.folded and file.has_text and not file.viewed:
        state = Text(f"{file.bulk}, folded" if file.bulk else "folded", "dim")
    state = Text.assemble(" ", state) if state else state
    name = shortened(one_line(diff.path), width - facts.cell_len - state.cell_len - 2)
    title = Text.assemble((name, "bold"), facts, " ")
    title.append(("─" if file.folded else "━") * (width - title.cell_len - state.cell_len), "dim")
    unchanged = file.layout is not None and not file.layout and (diff.added or diff.removed)
    remarks = joined(
        diff.old_path and f"From {one_line(diff.old_path)}",
        diff.mode_change and f"Mode {diff.mode_change}",
        (side and side.mode in _KINDS and f"A {_KINDS[side.mode]}") or None,
        (not file.has_text and f"Not shown: {diff.omitted or file.problem}") or None,
        "Only whitespace changed" if unchanged else None,
    )
    remarks.stylize("dim")
    return [spread(title, state, width), *(wrap(remarks, width) if remarks else [])]


class FileTree:
    def __init__(self, files: Sequence[ShownFile]) -> None:
        self._files = files
        paths = [(file.diff.path.split("/"), index) for index, file in enumerate(files)]
        self._rows = list(_tree_rows(paths, 0))
        self._row_of = {index: row for row, (_, _, index) in enumerate(self._rows)}
        self._top = 0

    @property
    def natural_width(self) -> int:
        return max((depth + len(name) for depth, name, _ in self._rows), default=0) + 14

    def draw(self, current: int, width: int, height: int, *, active: bool) -> list[Text]:
        row, margin = self._row_of[current], min(2, height // 3)
        self._top = min(max(self._top, row + margin + 1 - height), row - margin)
        self._top = max(0, min(self._top, len(self._rows) - height))
        drawn = []
        for depth, name, index in self._rows[self._top : self._top + height]:
            indent = " " * min(depth, width // 4)
            if index is None:
                drawn.append(Text(f" {indent}{shortened(name, width - 3 - len(indent))}/", "dim"))
            else:
                bar = Text("▌" if index == current else " ", "blue" if active else "dim")
                style = "bold" if index == current else ""
                entry = _entry(self._files[index], name, style, width - 1 - len(indent))
                drawn.append(Text.assemble(bar, indent, entry))
        return drawn

    def file_at(self, y: int) -> int | None:
        return self._rows[self._top + y][2] if self._top + y < len(self._rows) else None


def _tree_rows(
    paths: list[tuple[list[str], int]], depth: int
) -> Iterator[tuple[int, str, int | None]]:
    """A depth, a name, and a file's index. A folder that holds only a folder shares its row."""
    for folder, group in groupby(paths, lambda path: path[0][:-1][:1]):
        below = list(group)
        if not folder:
            yield from ((depth, one_line(parts[0]), index) for parts, index in below)
            continue
        first, last = below[0][0][:-1], below[-1][0][:-1]
        shared = next((n for n, part in enumerate(first) if last[n : n + 1] != [part]), len(first))
        yield depth, one_line("/".join(first[:shared])), None
        yield from _tree_rows([(parts[shared:], index) for parts, index in below], depth + 1)


def _entry(file: ShownFile, name: str, style: str, width: int) -> Text:
    letter, colour = ("✓", "green") if file.viewed else _LETTERS[file.diff.change]
    counts = _counts(file.diff.added, file.diff.removed) + " "
    label = Text(shortened(name, width - 2 - counts.cell_len), style)
    if file.viewed or file.bulk:
        label.stylize("dim")
    return spread(Text.assemble((letter, colour), " ", label), counts, width)


def _counts(added: int, removed: int) -> Text:
    return Text.assemble(
        (f" +{added:,}" if added else "", "green"), (f" −{removed:,}" if removed else "", "red")
    )
