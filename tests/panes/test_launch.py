import pytest

from vibelink_tui.panes.launch import Launch


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("/bin/zsh -l", True),
        ("bash --norc -i", True),
        ("bash --rcfile custom.rc", True),
        ("bash -o vi", True),
        ("xonsh", True),
        ("bash -lc make", False),
        ("bash -o pipefail deploy.sh", False),
        ("fish --command=deploy", False),
        ("python", False),
    ],
)
def test_only_a_shell_with_no_work_of_its_own_may_be_reopened_unasked(line, interactive):
    assert Launch(tuple(line.split()), "/").is_shell is interactive
