from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say

FOOD = "---\nname: Food\ndescription: Reserves restaurants.\n---\nBe quick.\n"


def test_a_wrong_skill_is_put_right_once_and_for_all(page, ada, model):
    ada.add_skill(FOOD)
    ada.add_skill("# Trips\nBooks hotels.")
    for answer in ("Which hotel?", "For how many?", "At what time?"):
        model.will_say(answer)
    say(page, "Book a table at Luigi's")
    chips = page.get_by_role("list", name="Active skills")
    expect(finished(page)).to_contain_text("Which hotel?")
    chips.get_by_text("Trips").click()
    expect(page.get_by_role("list", name="Closest skills")).to_contain_text("Food")
    button(page, "Wrong skill").click()
    expect(button(page, "Retry with Diary")).to_be_visible()
    page.get_by_role("searchbox", name="Find the right skill").fill("restaurant")
    expect(button(page, "Retry with Diary")).to_have_count(0)
    button(page, "Retry with Food").click()
    expect(page.get_by_text("For how many?").first).to_be_visible()
    finished(page)
    page.get_by_text("Save this message as the skill's example").click()
    button(page, "Save the example").click()
    expect(page.get_by_text("Saved, as a new version")).to_be_visible()

    page.goto(ada.hub.url)
    say(page, "Book a table at Luigi's please")
    expect(chips.locator("summary")).to_have_text(["Food"])


def test_the_editor_tries_a_message_and_gathers_examples(page, ada, model):
    ada.add_skill(FOOD)
    go(page, "Skills")
    go(page, "Food")
    page.get_by_role("textbox", name="Description").fill("Reserves restaurants and cafes.")
    button(page, "Save").click()
    model.will_say("1. Somewhere to eat tonight?\n2. A table for four\n3. Lunch near the office")
    button(page, "Suggest some").click()
    tried, outcome = page.get_by_label("What would this activate?"), page.locator("#outcome")
    tried.fill("a table for four")
    expect(outcome).to_contain_text("It does not activate this skill.")
    button(page, "Add A table for four").click()
    expect(outcome).to_contain_text("It activates this skill.")
    tried.fill("I am hungry")
    expect(outcome).to_contain_text("It does not activate this skill.")
    button(page, "Add as an example").click()
    examples = page.get_by_role("list", name="Examples", exact=True).get_by_role("listitem")
    expect(examples).to_have_text(["A table for four", "I am hungry"])
    button(page, "Add all").click()
    expect(examples).to_have_count(4)
    button(page, "Save").click()
    expect(page.get_by_text("Saved as version 3.")).to_be_visible()
    page.reload()
    page.get_by_text("Routing", exact=True).click()
    expect(examples).to_have_count(4)
