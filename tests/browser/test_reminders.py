from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say


def test_a_reminder_from_a_chat_rings_and_is_snoozed_and_ticked_off(page, ada, model):
    ada.switch(
        next(each["id"] for each in ada.ok("GET", "skills?q=reminders")["items"] if each["name"] == "reminders"), True
    )
    model.will_call("reminders_create", title="Check the oven", due="in 3 seconds")
    model.will_say("Set.")
    say(page, "Remind me to check the oven")
    card = page.get_by_role("group", name="Add a reminder")
    button(card, "Allow").click()
    button(card, "Approve").click()
    finished(page)

    go(page, "Reminder: Check the oven")
    due = page.get_by_role("list", name="Due")
    button(due, "Snooze").click()
    button(page, "1 hour").click()
    expect(due).to_contain_text("Rings again")
    button(page, "Complete Check the oven").click()
    expect(page.get_by_text("Nothing to do.")).to_be_visible()
    button(page, "Undo").click()
    expect(due).to_contain_text("Check the oven")


def test_one_is_added_in_words_and_corrected_on_the_page(page, ada):
    page.goto(f"{ada.hub.url}/reminders")
    page.get_by_label("Remind me to").fill("Water the plants")
    page.get_by_label("When").fill("in 3 days at 7pm")
    page.get_by_label("Repeat").select_option("Every day")
    button(page, "Add").click()
    go(page, "Water the plants")
    page.get_by_label("Notes").fill("The fern too")
    button(page, "Save").click()
    for text in ("19:00", "Every day", "The fern too"):
        expect(page.get_by_role("list", name="Later")).to_contain_text(text)
