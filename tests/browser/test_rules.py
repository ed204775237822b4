"""The pure parts: URLs and the policy, key names, and refs."""

import itertools

import pytest

from vibelink_tui.browser import keys, refs
from vibelink_tui.browser.policy import Policy, complete_url, site_of
from vibelink_tui.wire.errors import InvalidArguments, StaleRef

POLICY = Policy(deny_sites=("Bank.test", "*.mail.test", "localhost:8080", "https://münchen.test/x"))


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.test/a?b", "https://example.test/a?b"),
        ("localhost:3000", "http://localhost:3000"),
        ("127.0.0.1:8000/x", "http://127.0.0.1:8000/x"),
        (" HTTP:example.test\\a ", "http://example.test/a"),
        ("/tmp/a.html", "file:///tmp/a.html"),
        ("about:blank", "about:blank"),
    ],
)
def test_urls_are_completed_as_an_address_bar_would(typed, url):
    assert complete_url(typed) == url


@pytest.mark.parametrize("typed", ["", "two words", "http://", "http://a.test:port/"])
def test_what_is_no_url_is_refused(typed):
    with pytest.raises(InvalidArguments):
        complete_url(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "bank.test",
        "http://WWW.bank.test.:81/",
        "https://user@b%61nk.test",
        "https:\\\\bank.test\\@other.test",
        "ht\ntps://bank.test",
        "blob:https://bank.test/1",
        "mail.test",
        "localhost:8080",
        "xn--mnchen-3ya.test",
        "FILE:///tmp/a.html",
        "view-source:https://other.test",
        "about:settings",
    ],
)
def test_denied(typed):
    assert POLICY.objection(complete_url(typed))


@pytest.mark.parametrize(
    "typed",
    ["notbank.test", "bank.test.other.test", "other.test/bank.test", "localhost:8081", "data:,a"],
)
def test_allowed(typed):
    assert POLICY.objection(complete_url(typed)) is None


def test_a_site_holds_nothing_private():
    assert site_of("https://ada:pw@a.test:81/reset?token=1") == "a.test:81"
    assert site_of("data:text/html,secret") == "data:"


@pytest.mark.parametrize(
    ("name", "key", "modifiers", "text"),
    [
        ("enter", "Enter", 0, "\r"),
        ("Control+A", "a", keys.CONTROL, None),
        ("shift+1", "!", keys.SHIFT, "!"),
        ("+", "+", keys.SHIFT, "+"),
        ("Ctrl+Shift+Left", "ArrowLeft", keys.CONTROL | keys.SHIFT, None),
        ("한", "한", 0, "한"),
    ],
)
def test_key_names(name, key, modifiers, text):
    down, _ = keys.parse_key(name).events()
    assert (down["key"], down["modifiers"], down.get("text")) == (key, modifiers, text)


def test_old_refs_make_room_and_are_never_given_out_again(monkeypatch):
    monkeypatch.setattr(refs, "MAX_REFS", 10)
    document = refs.Document(None, "frame", "loader", "route", "url", None)
    table = refs.Refs(itertools.count(1))
    names = [table.name(refs.Node(document, number)) for number in range(11)]
    assert table.node(names[-1]).backend_id == 10
    assert table.name(refs.Node(document, 0)) not in names
    with pytest.raises(StaleRef):
        table.node(names[0])
