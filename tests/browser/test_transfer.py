import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, go
from tests.support.files import zipped
from tests.transfer.samples import BROKEN, as_bytes, lay_out, skill, unzipped


@pytest.fixture
def page(page):
    go(page, "Skills")
    go(page, "Import")
    return page


def choose(page, name, files):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(files)


def test_a_pasted_skill_reaches_its_editor_in_two_clicks_even_double_ones(page, ada):
    page.get_by_label("Skill file").fill("Just some words")
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("has no name")
    expect(page.get_by_label("Skill file")).to_have_value("Just some words")

    page.get_by_label("Skill file").fill(skill("notes", "Pay\u202e now"))
    button(page, "Preview").dblclick()
    page.get_by_text("Text", exact=True).click()
    expect(page.get_by_role("list", name="Lines")).to_contain_text("PayU+202E now")
    button(page, "Import 1 skill").dblclick()
    expect(page).to_have_url(re.compile("/drafts/|/skills/"))
    expect(page.get_by_text("It is off until you switch it on")).to_be_visible()
    assert [item["enabled"] for item in ada.ok("GET", "skills")["items"] if item["name"] == "notes"] == [False]
    assert "Unfinished" not in ada.pages.get("/import").text


def test_a_folder_of_over_a_thousand_files_with_a_choice_that_survives_a_reload(page, tmp_path):
    files = {f"s{number}/{path}": skill(f"s{number}") for number in range(550) for path in ("SKILL.md", "run.sh")}
    choose(page, "Choose a folder", lay_out(tmp_path, files | {"bad/SKILL.md": BROKEN, "d/SKILL.md": skill("Diary")}))
    expect(button(page, "Import 551 skills")).to_be_visible()
    page.get_by_role("link", name="Name clashes").click()
    page.get_by_label("What to do with Diary").select_option(label="Skip")
    expect(button(page, "Import 550 skills")).to_be_visible()
    page.reload()
    expect(page.get_by_label("What to do with Diary")).to_have_value("skip")

    button(page, "Import 550 skills").click()
    expect(page.get_by_text("550 added, 1 skipped, 1 failed.")).to_be_visible()


def test_a_dropped_folder_and_zip_show_their_scripts(page, window, tmp_path):
    files = {"a/SKILL.md": skill("a"), "a/scripts/run.py": "print(1)", "b.zip": zipped({"SKILL.md": skill("b")})}
    lay_out(tmp_path, files | {f"a/ref/{number}.md": "" for number in range(120)})
    data = {"items": [], "files": [str(tmp_path / "a"), str(tmp_path / "b.zip")], "dragOperationsMask": 1}
    devtools = window.new_cdp_session(page)
    page.wait_for_load_state()
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 200, "data": data})
    expect(button(page, "Import 2 skills")).to_be_visible()
    page.get_by_text("121 bundled files").click()
    page.get_by_text("scripts/run.py", exact=True).click()
    expect(page.get_by_role("list", name="Lines")).to_have_text("print(1)")


def test_an_address_that_failed_is_still_there_to_correct(page, service):
    service.replies["/page"] = {"text": "<html>Sign in", "content_type": "text/html"}
    service.replies["/page/raw"] = {"text": skill("trip")}
    page.get_by_label("Address").fill(f"{service.origin}/page")
    button(page, "Fetch").click()
    expect(page.get_by_role("alert")).to_contain_text("sent a web page")
    expect(page.get_by_label("Address")).to_have_value(f"{service.origin}/page")
    page.get_by_label("Address").fill(f"{service.origin}/page/raw")
    button(page, "Fetch").click()
    expect(button(page, "Import 1 skill")).to_be_visible()


def test_the_next_page_may_take_longer_to_come_than_the_next_poll(page, service):
    service.hold()
    page.clock.install()
    page.get_by_label("Address").fill(f"{service.origin}/trip.md")
    button(page, "Fetch").click()
    expect(page.get_by_text("Downloading")).to_be_visible()
    page.route("**/progress?*", lambda route: route.fulfill(headers={"HX-Redirect": "#on-its-way"}))
    page.wait_for_url("**#on-its-way")
    page.evaluate("addEventListener('htmx:beforeSend', () => (window.polled = true))")
    page.clock.run_for(3000)
    assert not page.evaluate("window.polled")


def test_too_large_an_upload_is_refused_before_it_is_sent(page, tmp_path):
    with (tmp_path / "large.zip").open("wb") as file:
        file.truncate(257 * 2**20)
    choose(page, "Choose files", tmp_path / "large.zip")
    expect(page.get_by_role("alert")).to_contain_text("256 MiB at most")


def test_chosen_files_download_again_as_they_came(page, tmp_path):
    files = {"SKILL.md": as_bytes(skill("notes")), "noise.bin": os.urandom(2**20)}
    choose(page, "Choose files", list(lay_out(tmp_path, files).iterdir()))
    button(page, "Import 1 skill").click()
    expect(page).to_have_url(re.compile("/drafts/|/skills/"))
    go(page, "Skills")
    go(page, "Export")
    expect(page.get_by_text("These skills have it: diary.")).to_be_visible()
    with page.expect_download() as download:
        go(page, "Download 2 skills")
    assert unzipped(download.value.path().read_bytes()).items() >= {f"notes/{p}": d for p, d in files.items()}.items()
