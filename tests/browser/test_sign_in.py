from contextlib import closing

from playwright.sync_api import expect

from tests.browser.steps import button, create_administrator, go
from tests.support.openid import OpenIdServer


def test_an_administrator_adds_a_provider_and_a_colleague_signs_up_through_it(window, new_hub, environment):
    hub, page = new_hub(environment).start(), window.new_page()
    create_administrator(page, hub)
    page.goto(f"{hub.url}/admin/sign-in")
    go(page, "Add OpenID Connect")
    with closing(OpenIdServer(page.locator("#redirect-address").inner_text())) as server:
        page.get_by_label("Name", exact=True).fill("Staff")
        page.get_by_label("Issuer").fill(f"{server.issuer}/typo")
        page.get_by_label("Client ID").fill("skillhub")
        page.get_by_label("Client secret").fill(server.secret)
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text("HTTP 404")
        page.get_by_label("Issuer").fill(server.issuer)
        button(page, "Save").click()
        page.get_by_label("People can sign up without an invitation").check()
        page.get_by_label("Only with a verified address at").fill("example.com")
        button(page, "Save").click()
        expect(page.get_by_text("Sign-up is open.")).to_be_visible()
        button(page, "Sign out").click()

        page.goto(f"{hub.url}/account")
        button(page, "Continue with Staff").click()
        page.get_by_label("Id", exact=True).fill("7")
        page.get_by_label("Address").fill("bo@example.com")
        page.get_by_label("Full name").fill("Bo Li")
        button(page, "Allow").click()
        expect(page.get_by_text("Others see you as Bo Li (bo@example.com).")).to_be_visible()
        button(page, "Unlink").click()
        expect(page.get_by_text("This is your only way to sign in.")).to_be_visible()
    assert "PLANTED" not in hub.log
