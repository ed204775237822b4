import pytest

from vibelink_tui.ui.review.text_field import TextField


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("backspace", "one two\n세 네‸"),
        ("ctrl+w", "one two\n세 ‸"),
        ("ctrl+u backspace", "one two‸"),
        ("up", "one two‸\n세 네모"),
        ("up up delete", "‸ne two\n세 네모"),
        ("up home alt+f ctrl+k", "one‸\n세 네모"),
        ("right right f5 ctrl+v pageup left", "one two\n세 네‸모"),
        ("shift+left shift+left", "one two\n세 ‸"),
        ("ctrl+u ctrl+z", "one two\n세 네모‸"),
        ("ctrl+u ctrl+z ctrl+y", "one two\n‸"),
    ],
)
def test_editing_keys(keys, expected):
    field = TextField("one two\n세 네모")
    for key in keys.split():
        field.press(key)
    field.insert("‸")
    assert field.text == expected


def test_undo_takes_back_what_an_outside_editor_did():
    field = TextField("mine")
    field.replace_all("theirs")
    field.press("ctrl+z")
    assert field.text == "mine"


def test_layout_wraps_at_words_and_follows_the_cursor_in_cells():
    def layout(width, height):
        rows, x, y = field.layout(width, height)
        return [row.plain for row in rows], x, y

    field = TextField()
    field.insert("first\x1b\r\nsome words 한글한글한글\n")
    assert layout(12, 9) == (["first␛", "some words ", "한글한글한", "글", ""], 0, 4)
    field.press("left")
    assert layout(12, 2) == (["한글한글한", "글"], 2, 1)
