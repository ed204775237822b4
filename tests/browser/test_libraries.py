"""Pinned builds of the component libraries that apps are made of, in a real window."""

import os
import shutil
import subprocess

import pytest

from scripts.check_javascript import install_from_npm
from tests.browser.driver import without_refs
from tests.browser.site import PAGES
from tests.support import wait_until

PINS = (
    "@dnd-kit/core@6.3.1",
    "@emotion/react@11.14.0",
    "@emotion/styled@11.14.1",
    "@mui/material@9.6.0",
    "@xterm/xterm@6.0.0",
    "esbuild@0.28.2",
    "imask@7.6.1",
    "monaco-editor@0.58.0",
    "react@19.3.1",
    "react-dom@19.3.1",
    "react-select@5.10.2",
    "sortablejs@1.15.7",
)
pytestmark = [
    pytest.mark.skipif(shutil.which("npm") is None, reason="needs npm"),
    pytest.mark.timeout(600),  # The first run installs them.
]


@pytest.fixture(scope="module")
def built(site, tmp_path_factory):
    modules = install_from_npm("browser-libraries", PINS)
    site.built = tmp_path_factory.mktemp("built")
    options = ("--bundle", "--minify", "--jsx=automatic", "--loader:.ttf=dataurl")
    subprocess.run(
        [modules / ".bin/esbuild", PAGES / "libraries.jsx", *options, f"--outdir={site.built}"],
        env={"PATH": os.environ["PATH"], "NODE_PATH": str(modules)},
        check=True,
    )


@pytest.fixture
def show(built, visit):
    def open_library(name):
        agent = visit(f"libraries#{name}")
        agent("wait", "--selector", "#app *")
        return agent

    return open_library


@pytest.mark.parametrize("name", ["monaco", "monaco-textarea"])
def test_monaco(show, name):
    agent = show(name)
    code = agent.ref('textbox "Code')
    text = "if (a) {\n    b('c');\n}"
    agent("click", "--ref", code)
    agent("fill", "--ref", code, "--text", text)
    assert agent.js("editor.getValue()") == text
    agent("type", "--selector", "#app", "--text", " // ok")
    agent("keypress", "--ref", code, "--key", "Backspace")
    assert agent.js("editor.getValue()") == f"{text} // o"
    agent("fill", "--ref", code, "--text", "")
    assert agent.js("editor.getValue()") == ""


def test_xterm(show):
    agent = show("xterm")
    terminal = agent.ref('textbox "Terminal input"')
    agent("click", "--ref", terminal)
    assert "warnings" not in agent("type", "--ref", terminal, "--text", "ls -a")
    agent("keypress", "--ref", terminal, "--key", "Enter")
    agent("fill", "--ref", terminal, "--text", "pwd")
    assert agent.js("seen.typed") == "ls -a\rpwd"


def test_mui_forms(show):
    agent = show("mui")
    agent("fill", "--ref", agent.ref('textbox "Email"'), "--text", "ada@example.com")
    agent("click", "--selector", "#save")
    agent("check", "--ref", agent.ref('checkbox "Terms"'))
    agent("click", "--ref", agent.ref('clickable "Plain card"'))
    agent("click", "--selector", "#fruit")
    agent("click", "--ref", agent.ref('option "Cherry"'))
    agent("wait", "--selector", "[role=listbox]", "--gone")
    agent("fill", "--ref", agent.ref('combobox "Snack"'), "--text", "Ban")
    agent("click", "--ref", agent.ref('option "Banana"'))
    assert agent.js("seen") == {
        "saved": "ada@example.com",
        "terms": True,
        "card": True,
        "fruit": "Cherry",
        "snack": "Banana",
    }


def test_mui_slider(show):
    agent = show("mui")
    volume = agent.ref('slider "Volume"')
    agent("keypress", "--ref", volume, "--key", "ArrowRight")
    assert agent.js("seen.volume") == 31
    agent("fill", "--ref", volume, "--text", "70")
    assert agent.js("seen.volume") == 70
    agent("drag", "--ref", volume, "--by", "-80,0")
    assert agent.js("seen.volume") == 50


def test_react_select(show):
    agent = show("react-select")
    listed = without_refs(agent("snapshot", "--interactive")["text"])
    assert listed.count("combobox") == 2
    sort, search = agent.ref('combobox "Sort"'), agent.ref('combobox "Search"')
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        agent("keypress", "--ref", sort, "--key", key)
    assert agent.js("seen.Sort") == "Banana"
    agent("click", "--ref", sort)
    agent("click", "--ref", agent.ref('option "Apple"'))
    agent("fill", "--ref", search, "--text", "Che")
    agent("keypress", "--key", "Enter")
    assert agent.js("seen") == {"Sort": "Apple", "Search": "Cherry"}


def test_imask(show):
    agent = show("imask")
    agent("type", "--selector", "#phone", "--text", "555")
    agent("type", "--selector", "#phone", "--text", "2345678")
    assert agent.get("value", "#phone") == "+1 (555) 234-5678"
    assert "+1 (444) 987-6543" in agent.text("fill", "--selector", "#phone", "--text", "4449876543")


def test_sortable_drags_natively(show):
    agent = show("sortable")
    assert "warnings" not in agent("drag", "--selector", "#Apple", "--to-selector", "#Banana")
    assert agent.get("text", "#app").split() == ["Banana", "Apple", "Cherry"]


def test_dnd_kit_drags_by_the_pointer(show):
    agent = show("dnd-kit")
    agent("drag", "--selector", "#card", "--to-selector", "#done")
    wait_until(lambda: agent.js("seen.column") == "done")
