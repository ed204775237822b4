"""The rows of a diff, without a terminal."""

from difflib import SequenceMatcher

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vibelink_tui.diffs.file_text import Edit, FileText
from vibelink_tui.review.items import as_written
from vibelink_tui.ui.document.diff.layout import FileLayout, RowKind
from vibelink_tui.ui.document.diff.words import changed_across_lines, changed_words, pair_lines
from vibelink_tui.ui.document.wording import shortened

LINES = st.lists(st.sampled_from([b"a b\n", b"a c\n", b"d\n", b"\n"]), max_size=8)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(LINES, LINES, st.integers(0, 12))), st.booleans(), st.integers(0, 40))
def test_every_line_has_one_row_or_lies_in_one_gap(parts, side_by_side, revealed):
    old, new = [], []
    for removed, added, unchanged in parts:
        same = [b"%d\n" % (len(old) + number) for number in range(unchanged)]
        old, new = old + removed + same, new + added + same
    codes = SequenceMatcher(None, old, new, False).get_opcodes()
    text = FileText(old, new, [Edit(*code[1:]) for code in codes if code[0] != "equal"])
    layout = FileLayout(text, [range(revealed, revealed + 4)], side_by_side=side_by_side)
    for side, find in (("old", layout.row_of_old), ("new", layout.row_of_new)):
        seen = []
        for index in range(len(layout)):
            row = layout[index]
            lines = getattr(row.run, side) if row.run.kind is RowKind.GAP else [getattr(row, side)]
            seen += [(line, index) for line in lines if line is not None]
        count = len(getattr(text, side)) if text.edits else 0
        assert seen == [(line, find(line)) for line in range(count)]


def test_changed_words_are_found_among_unequal_numbers_of_lines():
    assert pair_lines([b"timeout = 30"], [b"# a note", b"timeout = limit"]) == [(0, 1)]
    assert changed_words("timeout = 30", "timeout = a.b") == ([(10, 12)], [(10, 13)])
    assert changed_words("nothing alike", "quite other") == ([], [])
    assert changed_across_lines(["f(a, b)"], ["f(", "  a, c", ")"]) == (
        [[(5, 6)]],
        [[], [(5, 6)], []],
    )


@pytest.mark.parametrize(
    ("width", "expected"), [(30, "one/two/three/name.py"), (14, "one/t…/name.py"), (6, "na….py")]
)
def test_a_path_is_shortened_in_its_middle(width, expected):
    assert shortened("one/two/three/name.py", width) == expected


def test_the_wrappers_of_pasted_text_are_no_part_of_a_prompt():
    wrapped = '\n<pasted_content id="a1">\nFix\nit\n</pasted_content id="a1">\n'
    assert as_written(wrapped) == "Fix\nit"
