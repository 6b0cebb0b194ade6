from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, create_administrator, go
from tests.support.oauth import GoogleAccounts, MicrosoftAccounts, service_urls_variable


@pytest.fixture
def accounts():
    with closing(GoogleAccounts()) as google, closing(MicrosoftAccounts()) as microsoft:
        yield google, microsoft


def fill_in_set_up(page, title, accounts):
    go(page, f"Set up {title}")
    accounts.redirect_uris.add(page.locator("#redirect-address").inner_text())
    page.get_by_label("Client ID").fill("Skillhub")
    page.get_by_label("Client secret").fill(accounts.client_secret)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("A client ID looks like")
    expect(page.get_by_label("Client secret")).to_have_value(accounts.client_secret)
    page.get_by_label("Client ID").fill(accounts.client_id)
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name=title)).to_contain_text("Not connected")


def test_an_administrator_sets_up_connects_and_disconnects(window, new_hub, accounts):
    google, microsoft = accounts
    hub = new_hub({"SKILLHUB_SERVICE_URLS": service_urls_variable(google.service_urls, microsoft.service_urls)})
    page = window.new_page()
    create_administrator(page, hub.start())
    go(page, "Connections")
    fill_in_set_up(page, "Google", google)
    fill_in_set_up(page, "Microsoft", microsoft)
    calendar, outlook = (page.get_by_role("region", name=title) for title in ("Google", "Microsoft"))

    button(calendar, "Connect").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Access to Google was not allowed")).to_be_visible()
    button(calendar, "Connect").click()
    button(page, "Allow").click()
    expect(calendar).to_contain_text("ada@example.org")

    outlook.get_by_label("Calendar").uncheck()
    button(outlook, "Connect").click()
    expect(page.get_by_role("checkbox")).to_have_count(2)
    page.get_by_label("Mail.Send").uncheck()
    button(page, "Allow").click()
    expect(outlook).to_contain_text("Read and change mail, and write drafts Granted")
    expect(outlook).to_contain_text("Send mail as you Not granted")
    outlook.get_by_label("Calendar").check()
    button(outlook, "Reconnect").click()
    button(page, "Allow").click()
    expect(outlook.get_by_text("Granted", exact=True)).to_have_count(3)

    button(calendar, "Disconnect").click()
    expect(button(calendar, "Connect")).to_be_focused()
    assert google.revocations == ["ada@example.org"]
    button(outlook, "Disconnect").click()
    expect(outlook.get_by_role("link", name="Work or school account")).to_be_visible()
    assert [secret for secret in google.secrets + microsoft.secrets if secret in hub.log] == []
