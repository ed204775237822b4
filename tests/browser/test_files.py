"""File choosers that a button opens, and downloads."""

from pathlib import Path

import pytest


@pytest.fixture
def page(visit, rig):
    (rig.home.project / "a.txt").write_text("first")
    return visit("file-chooser")


def test_upload_goes_through_a_button(page):
    page("upload", "--selector", "#import", "--file", "a.txt")
    assert page.get("text", "#out") == "a.txt"
    assert "opened no file chooser" in page.error(
        "upload", "--selector", "#idle", "--file", "a.txt"
    )


def test_a_click_tells_of_a_chooser_which_upload_then_answers(page):
    assert "asked for no file" in page.error("upload", "--file", "a.txt")
    assert page("click", "--selector", "#import")["fileChooser"] == {"multiple": False}
    assert "only one file" in page.error("upload", "--file", "a.txt", "--file", "a.txt")
    page("upload", "--file", "a.txt")
    assert page.get("text", "#out") == "a.txt"


@pytest.mark.parametrize(
    ("button", "name", "ending"), [("#export", "report.csv", "a,b"), ("#blob", "data.json", "{}")]
)
def test_a_download_is_named_with_its_path(page, button, name, ending):
    (download,) = page("click", "--selector", button)["downloads"]
    assert (download["name"], download["state"]) == (name, "completed")
    assert Path(download["path"]).read_text().endswith(ending)
    (again,) = page("click", "--selector", button)["downloads"]
    assert again["path"] not in (None, download["path"])


def test_a_download_is_found_in_the_folder_that_the_user_names(page, rig, tmp_path):
    with rig.chromium.saving_to(tmp_path):
        page.js("document.querySelector('#export').href = '/download'")
        assert "download_folder" in page.text("click", "--selector", "#export")
        with rig.settings(f'download_folder = "{tmp_path}"'):
            (download,) = page("click", "--selector", "#blob")["downloads"]
    assert download["path"] == str(tmp_path / "data.json")


def test_a_download_that_begins_later_can_be_waited_for(page):
    page("click", "--selector", "#late")
    assert "Downloaded data.json (2 bytes) to /" in page.text("wait", "--for", "download")
