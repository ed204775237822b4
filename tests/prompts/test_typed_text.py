import pytest

from vibelink_tui.prompts.input_box import read_input_box
from vibelink_tui.prompts.typed_text import TypedText
from vibelink_tui.terminal import Terminal

DIM, GREY = "\x1b[2m", "\x1b[38;2;120;120;128m"


class Box:
    """A draft, and the real emulator on which an agent draws its input box."""

    def __init__(self, *, echoes=True, cols=40):
        self.terminal = Terminal(cols, 10)
        self.draft = TypedText(lambda: read_input_box(self.terminal))
        self.echoes = echoes
        self.draw("")

    def draw(self, text, suggestion=""):
        self.terminal.feed(f"\x1b[3H\x1b[J❯ {text}\x1b7{suggestion}\x1b[0m\x1b8".encode())
        self.draft.output()

    def keys(self, *keys):
        """A key's name is in angle brackets, and anything else is typed."""
        for key in keys:
            if key.startswith("<"):
                self.draft.press(key[1:-1])
            else:
                self.draft.type(key)
            if self.echoes:
                self.draw(self.draft.text.replace("\n", "\r\n"))


@pytest.mark.parametrize("echoes", [True, False])
@pytest.mark.parametrize(
    ("keys", "holds"),
    [
        (["draft"], True),
        (["한글", "<backspace>"], True),
        (["한글", "<backspace>", "<backspace>"], False),
        (["draft", "<enter>"], False),
        (["draft", "<enter>", "more"], True),
        (["draft", "<ctrl+u>"], False),
        (["draft", "<ctrl+c>"], False),
        (["draft", "<left>", "<ctrl+u>"], True),
        (["draft", "<home>", "<ctrl+k>"], False),
        (["two words", "<ctrl+w>"], True),
        (["two words", "<ctrl+w>", "<alt+backspace>"], False),
        (["one", "<shift+enter>"], True),
        (["one", "<shift+enter>", "two", "<ctrl+u>"], True),
        (["goes on\\", "<enter>"], True),
        (["draft", "<escape>"], True),
        (["<escape>", "<left>", "<pageup>", "<shift+tab>", "<up>"], False),
    ],
)
def test_keys_are_followed(keys, holds, echoes):
    box = Box(echoes=echoes)
    box.keys(*keys)
    assert box.draft.exists() is holds


@pytest.mark.parametrize("style", [DIM, GREY])
def test_a_box_that_the_agent_cleared_holds_no_draft_whatever_it_suggests(style):
    box = Box()
    box.keys("run the tests")
    box.draft.press("escape")
    assert box.draft.exists()
    box.draw("", f"{style}run the tests")
    assert not box.draft.exists()


def test_an_empty_screen_proves_nothing_of_a_program_that_never_echoed():
    box = Box(echoes=False)
    box.keys("draft", "<escape>")
    box.draw("")
    assert box.draft.exists()


def test_a_draft_holds_before_a_slow_agent_has_drawn_it():
    box = Box()
    box.keys("first", "<enter>")
    box.draft.type("second")
    assert box.draft.exists()


def test_recalled_history_is_a_draft_until_it_leaves_the_screen():
    box = Box()
    box.draft.press("up")
    box.draw("an earlier prompt")
    assert box.draft.exists()
    box.draft.press("down")
    box.draw("")
    assert not box.draft.exists()


@pytest.mark.parametrize("cut_short", ["", "─────", "\x1b[?2026h\x1b[?25h"])
def test_a_half_drawn_frame_is_not_taken_for_the_empty_box(cut_short):
    box = Box()

    def show(frame):
        box.terminal.feed(f"\x1b[?2026l\x1b[?25l\x1b[3H\x1b[J{frame}".encode())
        box.draft.output()

    empty = "> \x1b[7m \x1b[0m Type your message\r\n"
    show(empty)
    box.draft.press("left")
    show(cut_short)
    box.draft.press("up")
    show("> an earlier prompt\x1b[7m \x1b[0m\r\n")
    assert box.draft.exists()
    show(cut_short)
    assert box.draft.exists()
    show(empty)
    assert not box.draft.exists()


@pytest.mark.parametrize(
    ("shown", "holds"),
    [("  Type your message", False), ("recalled", True), ("recalled │ Type your message", True)],
)
def test_a_box_that_hides_its_caret_without_the_focus_is_known_by_its_placeholder(shown, holds):
    box = Box()
    box.draw("", "  Type your message")
    box.draft.press("up")
    box.terminal.feed(f"\x1b[?25l\x1b[3H\x1b[J❯ {shown}\r\n─────\r\nstatus line\r\n".encode())
    box.draft.output()
    assert box.draft.exists() is holds


@pytest.mark.parametrize("picker", ["1. Large  2. Small", "\r│ > "])
def test_a_picker_opened_by_a_slash_command_holds_until_it_closes(picker):
    box = Box()
    box.keys("/model")
    box.draft.press("enter")
    box.draw(picker)
    assert box.draft.exists()
    box.draft.press("enter")
    box.draw("")
    assert not box.draft.exists()


@pytest.mark.parametrize(
    ("shown", "holds"),
    [
        ("fix the login test and then all the others", True),
        ("[Pasted text #1 +40 lines]", True),
        ("", False),
        ("fix the login test and then all the others\r\n❯ ", False),
    ],
)
def test_a_prompt_put_back_after_an_interrupt_is_a_draft(shown, holds):
    box = Box()
    box.draft.turn_ended("fix the login test and then all the others")
    box.draw(shown)
    assert box.draft.exists() is holds


def test_a_key_pressed_while_the_box_was_erased_leaves_its_sign_known():
    box = Box()
    box.keys("first", "<enter>")
    box.terminal.feed(b"\r\x1b[J")
    box.draft.press("up")
    box.draw("first")
    assert box.draft.exists()
    box.draw("")
    assert not box.draft.exists()


def test_a_picker_opened_by_a_shortcut_holds_too():
    box = Box()
    box.draft.press("ctrl+l")
    box.draw("\r│ > ")
    assert box.draft.exists()


def test_an_empty_box_that_a_slash_command_moved_is_no_picker():
    box = Box()
    box.keys("/new")
    box.draft.press("enter")
    box.draw("\r          ❯ ")
    assert not box.draft.exists()


def test_a_draft_outlives_a_turn_that_it_did_not_start():
    box = Box()
    box.keys("my next idea")
    box.draft.turn_started("<task-notification> the build is done")
    box.draft.turn_ended("")
    assert box.draft.exists()


def test_keys_from_before_the_agent_was_ready_count_only_if_they_are_in_its_box():
    answered, typed_ahead = Box(echoes=False), Box()
    answered.keys("1")
    typed_ahead.keys("hello")
    for box in (answered, typed_ahead):
        box.draft.agent_appeared()
    assert (answered.draft.exists(), typed_ahead.draft.exists()) == (False, True)


def test_a_caret_that_the_agent_draws_itself_is_found():
    terminal = Terminal(40, 10)
    terminal.feed("\x1b[?25l│ > 한글 draft\x1b[7m \x1b[0m │\r\nstatus line\r\n".encode())
    assert read_input_box(terminal).ends_with("한글 draft")


@pytest.mark.parametrize("sign_while_working", [f"{GREY}❯\x1b[0m", "⚕ ❯"])
def test_a_prompt_sign_that_changes_is_no_draft(sign_while_working):
    box = Box()
    box.terminal.feed(f"\r{sign_while_working} ".encode())
    box.draft.press("up")
    box.draw("")
    assert not box.draft.exists()


def test_a_paste_that_the_agent_folded_and_did_not_take_is_a_draft():
    box = Box()
    box.draft.type("a very long text")
    box.draft.submitted()
    box.draw("📄 #1")
    box.draft.not_taken()
    assert box.draft.exists()
