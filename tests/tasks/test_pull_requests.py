"""`task pr`, with a real remote, and stand-ins that answer as `gh` and `glab` do."""

import pytest

from tests.support.repos import Repo

URL = "https://forge.example/pull/7"
FORGE = """
made={root}/made
case "$2" in
  list) if [ -e $made ]; then echo '[{{"{key}": "{url}"}}]'; else echo '[]'; fi ;;
  create) [ -e $made ] && exit 1; printf '%s\\n' "$@" > $made; echo {url} ;;
esac
"""


@pytest.fixture
def origin(desk):
    desk.main.git("clone", "-q", "--bare", ".", path := desk.home.root / "origin.git")
    desk.main.git("remote", "add", "-f", "origin", path)
    desk.main.git("branch", "-u", "origin/main")
    return Repo(path)


@pytest.mark.parametrize(("program", "key"), [("gh", "url"), ("glab", "web_url")])
def test_it_pushes_and_a_second_call_gives_the_same_url(desk, origin, install, program, key):
    install(program, FORGE.format(root=desk.home.root, key=key, url=URL))
    desk.new("topic", None, {"new": "1\n"}, "--title=--Fix $(it)")
    assert desk.task("pr") == {"url": URL}
    assert "--title\n--Fix $(it)\n" in (desk.home.root / "made").read_text()
    assert origin.git("show", "topic:new") == "1"
    desk.advance({"later": "1\n"})
    desk.task("sync")
    assert desk.task("pr") == {"url": URL}
    assert origin.git("show", "topic:later") == "1"


def test_it_never_drops_what_someone_else_pushed(desk, origin, install, every_git):
    install("gh", FORGE.format(root=desk.home.root, key="url", url=URL))
    tree = desk.new("topic", {"new": "1\n"})
    desk.task("pr")
    theirs = origin.git("commit-tree", "-p", "topic", "-m", "Theirs", "topic^{tree}")
    origin.git("update-ref", "refs/heads/topic", theirs)
    tree.git("fetch", "-q")
    tree.write({"more": "1\n"})
    assert "could not push" in desk.refusal("pr")
    assert origin.git("rev-parse", "topic") == theirs


def test_a_request_squashed_on_the_forge_shows_as_landed_after_a_fetch(desk, origin):
    desk.new("topic", {"new": "1\n"}).git("push", "-q", "origin", "topic")
    squashed = origin.git("commit-tree", "-p", "main", "-m", "Squashed", "topic^{tree}")
    origin.git("update-ref", "refs/heads/main", squashed)
    desk.main.git("fetch", "-q")
    assert desk.task()["status"] == "landed"


def test_a_missing_or_logged_out_gh_changes_nothing(desk, origin, install):
    tree = desk.new("topic", None, {"new": "1\n"})
    assert "needs gh or glab" in desk.refusal("pr", code="unavailable_runtime")
    install("gh", "exit 4")
    assert "gh auth login" in desk.refusal("pr", code="denied_capability")
    assert (origin.branches(), tree.git("status", "--porcelain")) == (["main"], "?? new")
    desk.main.git("remote", "remove", "origin")
    assert "no remote" in desk.refusal("pr", code="not_found")
