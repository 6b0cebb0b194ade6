"""The user's own calendar, from a chat and on its page."""

from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say
from tests.events.samples import APPLE, GOOGLE, OUTLOOK


def test_an_event_asked_for_in_words_is_approved_then_corrected_on_the_page(page, ada, model):
    ada.switch(
        next(each["id"] for each in ada.ok("GET", "skills?q=calendar")["items"] if each["name"] == "calendar"), True
    )
    model.will_call("calendar-create-event", title="Review", start="6 May 2030 at 3", attendees="bo@example.com")
    say(page, "Put a review in my calendar on 6 May 2030 at 3")
    button(page, "Allow").click()
    card = page.get_by_role("group", name="Create an event")
    expect(card).to_contain_text("Mon 6 May 2030, 15:00–16:00")
    expect(card).to_contain_text("No clashes")
    button(card, "Approve").click()
    finished(page)

    go(page, "Personal")
    page.get_by_role("searchbox", name="Find events").fill("review")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Events found")).to_contain_text("15:00–16:00")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_label("To", exact=True).fill("17:30")
    button(page, "Save").click()
    expect(page.get_by_role("list", name="6 May 2030")).to_contain_text("15:00–17:30")
    page.get_by_role("link", name="Review", exact=True).click()
    button(page, "Delete").click()
    expect(page.get_by_text("Nothing this week")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_role("list", name="6 May 2030")).to_contain_text("Review")


def test_a_file_is_imported_and_its_week_is_shown(page):
    go(page, "Personal")
    go(page, "Import a calendar")
    content = (GOOGLE + APPLE + OUTLOOK).encode()
    page.get_by_label("Calendar file").set_input_files(
        {"name": "a.ics", "mimeType": "text/calendar", "buffer": content}
    )
    button(page, "Import").click()
    expect(page.get_by_text("New: 6.")).to_be_visible()
    page.get_by_label("Go to a day").fill("2027-03-24")
    button(page, "Go").click()
    expect(page.get_by_role("list", name="24 Mar 2027")).to_contain_text("Mia’s birthday")


def test_a_slow_import_shows_that_it_is_at_work_and_a_download_does_not(page, ada):
    page.goto(f"{ada.hub.url}/calendar/upload")
    page.route("**/calendar/upload", lambda route: route.fulfill(status=204))  # So the next page never comes.
    page.get_by_label("Calendar file").set_input_files({"name": "a.ics", "mimeType": "text/calendar", "buffer": b"a"})
    button(page, "Import").click()
    expect(button(page, "Import")).to_have_css("cursor", "progress")
    assert button(page, "Import").evaluate("button => button.getAnimations({ subtree: true }).length") == 1

    page.goto(f"{ada.hub.url}/account")
    with page.expect_download():
        button(page, "Export my data").click()
    expect(button(page, "Export my data")).to_have_css("cursor", "pointer")
