import pytest
from playwright.sync_api import expect

from tests.browser.steps import box, button, finished, go, save_skill, say, write_in
from tests.support.processes import eventually

HEADINGS = "# 旅行计划\nPlans trips.\n\n## Instructions\n- Be kind.\n\n## Tools\n- `find_flights`: Looks.\n"
NOTES = "---\nname: notes\ndescription: Takes notes.\n# Ask finance first.\nx-owner: finance\n---\nBe brief.\n"


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def problems(page):
    return page.get_by_role("region", name="Problems")


def source(page):
    button(page, "Source").click()
    expect(field(page, "Source")).to_be_visible()
    return page.locator("textarea[name=text][hidden]")


def kept(page):
    expect(page.locator("#draft-state")).to_contain_text("Draft kept")


@pytest.fixture
def blank(page):
    go(page, "Skills")
    go(page, "New skill")
    return page


@pytest.fixture
def diary(page):
    go(page, "Skills")
    go(page, "Diary")
    expect(field(page, "Instructions")).to_be_visible()
    return page


def test_the_form_and_the_source_are_two_views_of_one_skill(blank):
    source(blank)
    write_in(blank, "Source", NOTES)
    button(blank, "Form").click()
    expect(field(blank, "Name")).to_have_value("notes")
    write_in(blank, "Instructions", "Be very brief.")
    expect(source(blank)).to_have_value(NOTES.replace("Be brief", "Be very brief"))


def test_lint_points_at_the_line_as_you_type_and_leads_to_the_missing_tool(blank, service):
    source(blank)
    write_in(blank, "Source", HEADINGS)
    expect(problems(blank)).to_contain_text('no tool named "find_flights"')
    expect(blank.locator(".cm-lintRange")).to_contain_text("find_flights")
    button(blank, "Form").click()
    expect(field(blank, "Name")).to_have_value("旅行计划")
    button(problems(blank), "Line 8").click()
    expect(blank.locator(".cm-activeLine")).to_contain_text("find_flights")
    button(blank, "Form").click()
    go(blank, "Make the tool find_flights")
    blank.get_by_label("Address").fill(service.origin)
    button(blank, "Save").click()
    go(blank, "Skills")
    go(blank, "旅行计划")
    expect(problems(blank)).to_contain_text("No problems")


def test_a_refused_save_names_the_cause_and_keeps_the_text(blank):
    typed = source(blank)
    for text, cause in (("---\nname: [\n", "Line"), (NOTES.replace("notes", "DIARY"), "already have a skill")):
        write_in(blank, "Source", text)
        button(blank, "Save").click()
        expect(blank.locator("#toasts")).to_contain_text(cause)
        expect(typed).to_have_value(text)


def test_what_is_typed_before_the_editors_script_has_come_is_kept(page, ada):
    held = []
    page.route("**/skill-editor.js", lambda route: held.append(route), times=1)
    with page.expect_request("**/skill-editor.js"):
        page.goto(f"{ada.hub.url}/skills/new", wait_until="commit")
    field(page, "Description").fill("Half a thought", force=True)
    eventually(lambda: page.evaluate("1") and held)
    held[0].continue_()
    kept(page)
    page.reload()
    expect(field(page, "Description")).to_have_value("Half a thought")


def test_a_draft_survives_a_tab_that_closes_in_mid_word_even_without_a_name(blank, window, ada):
    field(blank, "Description").fill("Half a thought")
    blank.close(run_before_unload=True)
    eventually(lambda: "Untitled" in ada.pages.get("/skills").text)
    page = window.new_page()
    page.goto(f"{ada.hub.url}/skills")
    go(page, "Untitled")
    expect(field(page, "Description")).to_have_value("Half a thought")
    expect(problems(page)).to_contain_text("no name")


def test_the_try_it_chat_runs_the_unsaved_draft_with_the_prompt_that_is_shown(blank, ada, model, service):
    field(blank, "Name").fill("Planner")
    blank.get_by_role("checkbox", name="create-event").check()
    write_in(blank, "Instructions", "Always add a title.")
    model.will_call("create-event", title="Trial")
    say(blank, "Go")
    button(blank, "Approve").click()
    finished(blank)
    assert (model.offered, service.bodies) == (["create-event"], [{"title": "Trial"}])
    assert ada.ok("GET", "skills?q=planner")["count"] == 0

    blank.get_by_text("Prompt", exact=True).click()
    assert blank.locator("#prompt pre").first.text_content() == model.system
    assert "Always add a title." in model.system
    expect(problems(blank)).to_contain_text("Private data")
    blank.get_by_text("Try it", exact=True).click()
    button(blank, "Clear the chat").click()
    expect(blank.get_by_role("article")).to_have_count(0)
    say(blank, "Again")
    finished(blank)
    assert "Again" not in ada.pages.get("/chats").text


def test_a_draft_that_is_no_skill_yet_cannot_be_tried(blank):
    box(blank).fill("Hello")
    box(blank).press("Enter")
    expect(blank.get_by_role("alert")).to_contain_text("cannot be tried yet")
    expect(box(blank)).to_have_value("Hello")


def test_files_are_added_renamed_read_by_the_model_and_removed(diary, model):
    button(diary, "Add a file").click()
    diary.get_by_label("A new text file").fill("notes/rooms.md")
    button(diary, "Create").click()
    write_in(diary, "notes/rooms.md", "Room 7 is quiet.")
    button(diary, "Rename").first.click()
    diary.get_by_label("New path").fill("references/rooms.md")
    diary.keyboard.press("Enter")
    expect(field(diary, "references/rooms.md")).to_have_text("Room 7 is quiet.")

    button(diary, "Add a file").click()
    picture = {"name": "map.png", "mimeType": "text/html", "buffer": b"\x89PNG\0"}
    diary.get_by_label("Or files from your computer").set_input_files(picture)
    button(diary, "Upload").click()
    with diary.expect_download() as download:
        expect(diary.get_by_text("Only UTF-8 text")).to_be_visible()
        go(diary, "Download")
    assert download.value.path().read_bytes() == picture["buffer"]
    button(diary, "Remove").click()
    expect(button(diary, "map.png")).to_have_count(0)
    diary.get_by_role("button", name="Put back").click()
    expect(button(diary, "map.png")).to_be_visible()
    save_skill(diary)

    go(diary, "Skills")
    go(diary, "New chat")
    model.will_call("read_skill_file", path="references/rooms.md")
    say(diary, "/diary which room?")
    finished(diary)
    assert model.results == ["Room 7 is quiet."]


def test_every_save_is_a_version_with_a_diff_that_can_be_restored(diary):
    field(diary, "Description").fill("Keeps the diary.")
    diary.keyboard.press("ControlOrMeta+s")
    expect(diary.locator("#draft-state")).to_have_text("Version 2")
    button(diary, "More").click()
    go(diary, "History")
    expect(diary.locator("[data-kind=added]")).to_contain_text("Keeps the diary.")
    expect(diary.locator("[data-kind=removed]")).to_contain_text("Creates calendar events")
    go(diary, "Version 1")
    button(diary, "Restore").click()
    expect(diary.get_by_role("list", name="Versions")).to_contain_text("Restored version 1")
    go(diary, "Diary")
    expect(field(diary, "Description")).to_have_value("Creates calendar events and lists the schedule.")


def test_a_save_over_a_newer_one_shows_both_and_loses_neither(diary, ada):
    ada.ok("PUT", f"skills/{ada.diary}", {"text": "# Diary\nChanged elsewhere."})
    field(diary, "Description").fill("Changed here.")
    button(diary, "Save").click()
    expect(diary.get_by_role("alert")).to_contain_text("Changed elsewhere.")
    expect(diary.get_by_role("alert")).to_contain_text("Changed here.")
    assert ada.ok("GET", "skills?q=diary")["items"][0]["description"] == "Changed elsewhere."
    button(diary, "Save mine as version 3").click()
    expect(diary.locator("#draft-state")).to_have_text("Version 3")
    assert "Changed elsewhere." in ada.pages.get(f"/skills/{ada.diary}/versions/2").text


def test_discarding_a_draft_can_be_undone(diary):
    field(diary, "Description").fill("Second thoughts")
    kept(diary)
    button(diary, "More").click()
    button(diary, "Discard the draft").click()
    expect(field(diary, "Description")).not_to_have_value("Second thoughts")
    button(diary, "Undo").click()
    expect(field(diary, "Description")).to_have_value("Second thoughts")


@pytest.mark.parametrize(
    ("choice", "name"), [("Use House style", "House style"), ("Copy web-research", "web-research")]
)
def test_starting_from_a_template_or_a_built_in_skill(blank, choice, name):
    go(blank, "Start from a template, a description or a chat")
    button(blank, choice).click()
    expect(field(blank, "Name")).to_have_value(name)
    expect(problems(blank)).to_contain_text("No problems")
    save_skill(blank)


def test_starting_from_a_description_shows_progress_and_survives_a_failure(blank, model):
    gate = model.gate()
    model.will_fail(401, {"message": "Nope"})
    answer = "Here you are:\n```markdown\n---\nname: Agenda\n", gate
    model.will_say(*answer, "description: Reads the day.\nallowed-tools: [list-events, rm]\n---\nList.\n```")
    go(blank, "Start from a template, a description or a chat")
    blank.get_by_label("What should the skill do?").fill("Tell me my day")
    button(blank, "Draft it for me").click()
    expect(blank.get_by_role("alert")).to_contain_text("key")
    button(blank, "Try again").click()
    expect(blank.get_by_text("name: Agenda")).to_be_visible()
    gate.set()
    expect(field(blank, "Name")).to_have_value("Agenda")
    expect(blank.get_by_role("checkbox", checked=True)).to_have_accessible_name("list-events")
    assert model.requests[-1]["messages"][-1]["content"] == "Tell me my day"


def test_starting_from_a_chat_takes_its_tools_but_not_their_results(page, model, service):
    service.replies["/list"] = {"text": "PRIVATE"}
    model.will_call("list-events")
    say(page, "What is in my calendar?")
    finished(page)
    model.will_say("Just list the events.")
    button(page, "Make a skill from this chat").click()
    expect(field(page, "Instructions")).to_have_text("Just list the events.")
    expect(page.get_by_role("checkbox", checked=True)).to_have_accessible_name("list-events")
    asked = str(model.requests[-1])
    assert ("What is in my calendar?" in asked, "PRIVATE" in asked) == (True, False)
