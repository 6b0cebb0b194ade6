from playwright.sync_api import expect

from tests.browser.steps import button, go, paste_skill

HEADINGS = "# 旅行计划\nPlans trips.\n\n## Instructions\n- Be kind.\n\n## Tools\n- `find_flights`: Looks.\n"
FRONTMATTER = "---\nname: notes\ndescription: Takes notes.\n# Ask finance first.\nx-owner: finance\n---\nBe brief.\n"


def test_a_pasted_file_says_which_tool_is_missing_and_leads_to_making_it(page, service):
    paste_skill(page, HEADINGS)
    expect(page.get_by_label("Name", exact=True)).to_have_value("旅行计划")
    expect(page.get_by_text("The skill works, but")).to_be_visible()
    go(page, "Make the tool find_flights")
    page.get_by_label("Address").fill(service.origin)
    button(page, "Save").click()
    go(page, "Skills")
    expect(page.get_by_text("find_flights", exact=True)).to_be_visible()


def test_a_form_edit_keeps_the_rest_of_the_file(page):
    paste_skill(page, FRONTMATTER)
    go(page, "notes")
    page.get_by_label("Instructions").fill("Be very brief.")
    button(page, "Save").click()
    go(page, "notes")
    go(page, "File")
    expect(page.get_by_label("Skill file")).to_have_value(FRONTMATTER.replace("Be brief", "Be very brief"))


def test_a_refused_file_stays_in_the_box(page):
    for text, cause in (("---\nname: [\n", "Line"), (FRONTMATTER.replace("notes", "DIARY"), "already have a skill")):
        page.once("dialog", lambda leaving: leaving.accept())
        page.goto(page.url.partition("/skills")[0].rstrip("/") + "/skills/paste")
        page.get_by_label("Skill file").fill(text)
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.get_by_label("Skill file")).to_have_value(text)


def test_a_save_over_a_newer_one_shows_both_first(page, ada):
    go(page, "Skills")
    go(page, "Diary")
    ada.ok("PUT", f"skills/{ada.diary}", {"text": "# Diary\nChanged elsewhere."})
    page.get_by_label("Description").fill("Changed here.")
    button(page, "Save").click()
    expect(page.get_by_text("Changed elsewhere.")).to_be_visible()
    expect(page.get_by_label("Description")).to_have_value("Changed here.")
    button(page, "Save").click()
    expect(page.get_by_role("listitem").filter(has_text="/diary")).to_contain_text("Changed here.")


def test_switch_search_delete_and_undo(page):
    go(page, "Skills")
    with page.expect_response("**/enabled"):
        page.get_by_role("switch", name="web-research").check()
    page.reload()
    expect(page.get_by_role("switch", name="web-research")).to_be_checked()
    page.get_by_label("Search skills").fill("CALENDAR")
    expect(page.get_by_role("switch")).to_have_count(1)
    go(page, "Diary")
    button(page, "Delete").click()
    expect(page.get_by_role("switch", name="Diary")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.get_by_role("switch", name="Diary")).to_be_checked()


def test_a_token_from_the_account_page_works_until_revoked(page, ada):
    go(page, ada.email)
    button(page, "New token").click()
    token = page.get_by_role("status").locator("code").inner_text()
    ask = lambda: page.request.get(f"{ada.hub.url}/api/v1/skills", headers={"Authorization": f"Bearer {token}"})  # noqa: E731
    assert ask().status == 200
    button(page, "Revoke").last.click()
    expect(button(page, "Revoke")).to_have_count(1)
    assert ask().status == 401
    go(page, "JSON API")
    expect(page.get_by_text("/api/v1/calls/{call_id}/decision")).to_be_visible()
