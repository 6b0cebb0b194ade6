from playwright.sync_api import expect

from tests.agents.steps import skill_text
from tests.browser.steps import box, button, finished, go, say
from tests.support.processes import eventually


def test_an_agent_from_its_form_to_a_project_that_a_chat_overrides(page, ada, model):
    ada.add_skill(skill_text("Hotels", "web_search", "examples: [A room in Lisbon]\n"), enabled=False)
    for link in ("Skills", "Agents", "New agent"):
        go(page, link)
    page.wait_for_url("**/agents/new")
    page.get_by_label("Name", exact=True).fill("Travel")
    page.get_by_label("Role prompt").fill("You plan trips.")
    held = []
    page.route("**/agents/skills?*", lambda route: held.append(route), times=1)
    page.get_by_label("Find a skill").fill("hotels")
    eventually(lambda: page.evaluate("true") and held)
    page.get_by_role("checkbox", name="Hotels").check()  # The search that is under way knows nothing of it.
    expect(page.locator("#skills li")).to_have_count(1)
    expect(page.get_by_role("checkbox", name="Hotels")).to_be_checked()
    expect(page.get_by_role("region", name="All that it can call")).to_contain_text("web_search")
    expect(page.get_by_role("region", name="The exact prompt")).to_contain_text("=== ACTIVE SKILL: Hotels ===")
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="Travel")).to_be_visible()

    go(page, "Projects")
    page.get_by_label("Name", exact=True).fill("Portugal")
    button(page, "Create project").click()
    page.get_by_label("Agent").select_option(label="Travel")
    button(page, "Save").click()
    expect(page.get_by_text("On (from the agent)")).to_be_visible()
    go(page, "New chat here")
    expect(page.locator("#setup")).to_contain_text("Travel (from the project)")
    button(page, "A room in Lisbon").click()
    expect(box(page)).to_have_value("A room in Lisbon")
    model.will_say("Try Alfama.")
    button(page, "Send").click()
    expect(finished(page)).to_contain_text("Hotels")
    expect(page.get_by_role("list", name="Portugal")).to_contain_text("A room in Lisbon")

    for on, words in ((False, "Tools off"), (True, "Tools on")):
        page.get_by_role("switch", name="Tools").set_checked(on)
        expect(page.locator("#setup")).to_contain_text(f"{words} (set in this chat)")
    button(page, "Chat settings").click()
    page.get_by_label("Hotels").select_option("off")
    expect(page.get_by_text("Off (set in this chat)")).to_be_visible()
    page.get_by_label("Tools").select_option(label="As in the project")
    button(page, "Save").click()
    expect(page.get_by_text("Tools on (default)")).to_be_visible()
    with page.expect_download() as download:
        go(page, "Markdown")
    assert "Try Alfama." in download.value.path().read_text()


def test_a_search_result_opens_at_its_turn(page, model):
    model.will_say("Take the 电车 to Belém.")
    say(page, "How do I get there?")
    finished(page)
    model.will_say("Line\n\n" * 80)
    say(page, "More")
    expect(finished(page)).to_contain_text("Line")
    go(page, "Search chats")
    page.wait_for_url("**/chats/search")
    page.get_by_role("searchbox").fill("电车")
    results = page.get_by_role("list", name="Results")
    expect(results.locator("mark")).to_have_text("电车")
    results.get_by_role("link").click()
    expect(button(page, "Go to the latest message")).to_be_visible()
    expect(page.get_by_text("Belém")).to_be_in_viewport()
