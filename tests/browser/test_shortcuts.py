from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say


def test_a_message_becomes_a_scheduled_shortcut_that_a_link_can_run(page, model):
    say(page, "/diary What is on today?")
    finished(page)
    go(page, "Save as a shortcut")
    expect(page.get_by_role("checkbox", name="Diary")).to_be_checked()
    page.get_by_label("Name").fill("Agenda")
    page.get_by_label("Prompt").fill("What is on {input}?")
    expect(page.get_by_label("Time", exact=True)).to_be_hidden()
    page.get_by_label("Runs").select_option("Every week")
    page.get_by_label("Fri").check()
    page.get_by_label("Time", exact=True).fill("07:30")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("needs an input")
    page.get_by_label("Default input").fill("today")
    button(page, "Save").click()
    button(page, "Pause").click()
    expect(page.get_by_text("Every Friday at 07:30")).to_contain_text("Paused")

    page.goto(f"{page.url}/run?input=Sunday")
    expect(page.get_by_label("Input")).to_have_value("Sunday")
    button(page, "Run").click()
    expect(finished(page)).to_contain_text("What is on Sunday?")

    go(page, "Shortcuts")
    page.get_by_role("main").get_by_role("link", name="Agenda").click()
    button(page, "Delete shortcut").click()
    button(page, "Undo").click()
    expect(page.get_by_role("list", name="Runs").get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_role("list", name="Runs")).to_contain_text("Done")
