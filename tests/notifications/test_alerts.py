import pytest

from vibelink_tui.notifications.alerts import Alert, AlertKind, merge, window_title
from vibelink_tui.notifications.desktop import desktop_notification


def alert(kind, agent, detail=""):
    return Alert(kind, f"pane-{agent}", agent, "w1", "api", detail)


def test_one_alert_says_who_and_what():
    message = merge([alert(AlertKind.WAITING, "codex", "approve:\nrm -r dist")])
    assert (message.title, message.body) == ("codex is waiting in api", "approve: rm -r dist")


def test_a_burst_is_counted_with_the_most_urgent_first():
    finished = [alert(AlertKind.FINISHED, "claude"), alert(AlertKind.FINISHED, "pi")]
    message = merge([*finished, alert(AlertKind.WAITING, "codex")])
    assert message.title == "1 waiting, 2 finished"
    assert message.body == "codex in api, claude in api, pi in api"
    assert (message.lead.agent, message.count) == ("codex", 3)


def test_the_window_title_counts_what_needs_the_user():
    assert window_title(0, 0) == "VibeLink"
    assert window_title(1, 2) == "1 waiting · 2 unread · VibeLink"


@pytest.mark.parametrize(
    ("env", "start"),
    [
        ({"TERM": "xterm-kitty"}, "\x1b]99;"),
        ({"TERM_PROGRAM": "vscode"}, "\x1b]99;"),
        ({"TERM": "foot"}, "\x1b]777;notify;4,0;"),
        ({"TERM_PROGRAM": "WezTerm"}, "\x1b]777;"),
        ({"TERM_PROGRAM": "iTerm.app"}, "\x1b]9;VibeLink: 4;0"),
    ],
)
def test_each_terminal_gets_its_own_sequence_and_text_cannot_leave_it(env, start):
    sequence = desktop_notification("4;0", "done\x07\x1b]52;c;AAAA\x9c", env)
    assert sequence.startswith(start)
    assert not any(live in sequence for live in ("\x07", "\x1b]52", "\x9c"))
