import zipfile

from playwright.sync_api import expect

from tests.browser.steps import button, copied, go, patient
from tests.support.people import cookie


def test_a_person_is_added_exports_their_data_and_is_removed_and_erased(window, browser, clerk):
    admin, email = clerk.add(is_admin=True), "newcomer@example.com"
    session = cookie(admin.pages, "session")
    window.add_cookies([{"name": session.name, "value": session.value, "url": clerk.hub.url}])
    (page := window.new_page()).goto(f"{clerk.hub.url}/admin/people")
    go(page, "Add a person")
    page.get_by_label("Email").fill(email)
    page.keyboard.press("Enter")
    expect(button(page, "Copy")).to_be_enabled()
    link = copied(page, button(page, "Copy").click)

    with patient(browser.new_context()) as elsewhere:
        (theirs := elsewhere.new_page()).goto(link)
        for label in ("New password", "The same again"):
            theirs.get_by_label(label).fill("a long enough password")
        theirs.keyboard.press("Enter")
        go(theirs, email)
        with theirs.expect_download() as download:
            button(theirs, "Export my data").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert email in archive.read("profile.json").decode()

        go(page, "People")
        page.get_by_label("Search people").fill("newc")
        expect(page.locator("#results li")).to_have_count(1)
        go(page, email)
        button(page, "Remove").click()
        expect(button(page, "Let back in")).to_be_visible()
        theirs.reload()
        expect(button(theirs, "Sign in")).to_be_visible()

    page.get_by_label("to confirm").fill(email)
    button(page, "Erase").click()
    expect(page.get_by_text("They are erased")).to_be_visible()
    expect(page.get_by_role("link", name=email)).to_have_count(0)
