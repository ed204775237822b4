import pytest

from vibelink_tui.ui.review.editor import Editor


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("backspace", "one two\n세 네‸"),
        ("ctrl+w", "one two\n세 ‸"),
        ("ctrl+u backspace", "one two‸"),
        ("up", "one ‸two\n세 네모"),
        ("up up delete", "‸ne two\n세 네모"),
        ("up end down", "one two\n세 네모‸"),
        ("up home alt+f ctrl+k", "one‸\n세 네모"),
        ("right right f5 left", "one two\n세 네‸모"),
    ],
)
def test_editing_keys(keys, expected):
    editor = Editor("one two\n세 네모")
    for key in keys.split():
        editor.press(key)
    editor.insert("‸")
    assert editor.text == expected


def test_layout_wraps_at_words_and_follows_the_cursor_in_cells():
    editor = Editor()
    editor.insert("first\r\nsome words 한글한글한글\n")
    assert editor.layout(12, 9) == (["first", "some words ", "한글한글한", "글", ""], 0, 4)
    editor.press("left")
    assert editor.layout(12, 2) == (["한글한글한", "글"], 2, 1)
