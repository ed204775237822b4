"""Fewer calls for an agent: `batch`, and `--changes`."""

import json

from tests.browser.driver import without_refs


def run_batch(agent, steps, *flags):
    return agent.home.run(*flags, "browser", "batch", input=steps, env=agent.env)


def test_steps_run_in_order_and_each_gives_its_result(agent, site):
    steps = f"""\ufeff# As an editor on Windows saves it\r
        navigate {site.url("form")}\r
        \r
        vibelink browser fill --selector #name --text 'a $HOME `b`'\r
        get value --selector '#name'\r
    """
    done = json.loads(run_batch(agent, steps, "--json").stdout)["result"]
    assert [step["command"].split()[0] for step in done] == ["navigate", "vibelink", "get"]
    assert done[2]["result"] == {"value": "a $HOME `b`"}
    assert run_batch(agent, "get title\nget count --selector h1").stdout == "[1] Form\n[2] 1\n"


def test_it_stops_at_the_first_failure_and_tells_what_was_done(visit):
    agent = visit("form")
    failed = run_batch(agent, "get title\nclick --ref e999999\ncheck --selector #terms")
    assert failed.returncode == 4
    assert "Step 2 of 3 failed: click --ref e999999" in failed.stderr
    assert "[1] Form" in failed.stderr
    assert agent.get("checked", "#terms") is False


def test_nothing_runs_if_a_line_is_wrong(visit):
    agent = visit("form")
    for wrong in (
        "clik --ref e1",
        "fill --text 'open",
        "resume",
        "batch",
        "terminal list",
        "get -h",
    ):
        failed = run_batch(agent, f"check --selector #terms\n{wrong}")
        assert (failed.returncode, "Line 2" in failed.stderr) == (2, True), failed.stderr
    assert run_batch(agent, "").returncode == run_batch(agent, "tabs\n" * 201).returncode == 2
    assert agent.get("checked", "#terms") is False


def test_an_action_can_show_what_it_changed(visit):
    agent = visit("form")
    agent.js("""save.onclick = async () => {
        await (await fetch("/inner")).text();
        plain.outerHTML = "<button>Undo</button>";
    }""")
    changes = agent("click", "--selector", "#save", "--changes")["changes"]
    assert without_refs(changes) == '- text "Plain words"\n+ button "Undo"'
    assert agent("click", "--ref", changes.split()[-3])["element"] == 'button "Undo"'
    assert "Nothing in the snapshot changed." in agent.text(
        "hover", "--selector", "h1", "--changes"
    )
    new_page = agent("click", "--selector", "#inline a", "--changes")["changes"]
    assert new_page == agent("snapshot")["text"]
