"""Tools that the page carries out, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, finished, say
from tests.device.pictures import picture

# What a page that came over plain HTTP finds. 127.0.0.1 itself counts as secure.
PLAIN_HTTP = "delete Navigator.prototype.clipboard; Object.defineProperty(window, 'isSecureContext', {value: false})"


@pytest.fixture
def ask(page, ada, model):
    def ask(title, tool, /, *, permitted=True, **arguments):
        kind = tool.partition("-")[0]
        ada.switch(next(each["id"] for each in ada.ok("GET", "skills")["items"] if each["name"] == kind), True)
        ada.ok("PUT", f"permissions/{kind}", {"allowed": permitted})
        model.will_call(tool, **arguments)
        say(page, f"/{kind} please")
        return page.get_by_role("group", name=title).last

    return ask


def test_the_clipboard_is_read_after_one_permission_and_a_click_in_one_of_two_tabs(page, window, model, ask):
    page.evaluate("navigator.clipboard.writeText('<b>买</b>\\nmilk')")
    card = ask("Read the clipboard", "clipboard-read", permitted=False)
    expect(card).to_contain_text("Needs permission")
    assert not page.evaluate("performance.getEntries().some(({name}) => name.includes('page-call'))")
    button(card, "Allow").click()
    expect(card).to_contain_text("Needs your click")
    (other := window.new_page()).goto(page.url)
    button(other, "Read my clipboard").click()
    finished(page)
    expect(button(page, "Read my clipboard")).to_have_count(0)
    assert model.results == ["The clipboard holds:\n<b>买</b>\nmilk"]

    page.bring_to_front()
    button(ask("Copy to the clipboard", "clipboard-write", text="\n</script> 'Two'\n"), "Copy").click()
    finished(page)
    assert page.evaluate("navigator.clipboard.readText()") == "\n</script> 'Two'\n"

    page.goto(f"{page.url.partition('/chats')[0]}/privacy")
    expect(page.get_by_role("listitem").filter(has_text="Allowed since")).to_contain_text("clipboard")
    button(page, "Revoke Clipboard").click()
    expect(button(page, "Allow Clipboard")).to_be_visible()


def test_over_plain_http_the_user_pastes_by_hand(page, model, ask):
    page.add_init_script(PLAIN_HTTP)
    page.reload()
    card = ask("Read the clipboard", "clipboard-read")
    button(card, "Read my clipboard").click()
    expect(card.get_by_role("alert")).to_contain_text("only over HTTPS")
    expect(card.get_by_label("Paste here")).to_be_focused()
    page.keyboard.insert_text("By hand")
    button(card, "Share this text").click()
    finished(page)
    assert model.results == ["The clipboard holds:\nBy hand"]


def test_a_refused_location_says_so_and_works_once_it_is_allowed(page, window, model, ask):
    card = ask("Share your location", "location-get")
    button(card, "Share my location").click()
    expect(card.get_by_role("alert")).to_contain_text("did not allow")
    card.get_by_label("Where you are").fill("Never sent")
    window.grant_permissions(["geolocation"])
    window.set_geolocation({"latitude": 38.713812, "longitude": -9.139412, "accuracy": 10})
    button(card, "Share my location").click()
    finished(page)
    assert model.results == ["Latitude 38.71, longitude -9.14, to within about 1,000 m."]


def test_a_notification_is_shown_or_else_read_in_the_chat(page, window, model, ask):
    card = ask("Show a notification", "notifications-show", title="Tea")
    button(card, "Show it").click()
    button(card, "I have read it here").click()
    finished(page)
    window.grant_permissions(["notifications"])
    button(ask("Show a notification", "notifications-show", title="Door", body="4711"), "Show it").click()
    finished(page)
    button(ask("Show a notification", "notifications-show", title="More"), "Not now").click()
    expect(finished(page)).to_contain_text("Denied")
    assert ["showed" in result for result in model.results] == [False, True, False]


def test_a_photo_is_read_and_shown_to_the_model(page, model, ask):
    card = ask("Share a photo", "photos-pick", subject="The receipt")
    for data in (b"Not a picture", picture()):
        with page.expect_file_chooser() as chooser:
            button(card, "Choose a photo").click()
        chooser.value.set_files({"name": "till.png", "mimeType": "image/png", "buffer": data})
        expect(page.get_by_text("Choose a JPEG")).to_be_visible()
    expect(card.get_by_role("link", name="till.png")).to_be_visible(timeout=90_000)
    finished(page)
    assert ("42.50" in model.results[0], "data:image/png" in str(model.requests[-1])) == (True, True)
