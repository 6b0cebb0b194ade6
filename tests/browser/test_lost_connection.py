from playwright.sync_api import expect

from tests.browser.steps import button, go


def banner(page):
    return page.get_by_text("The connection is lost")


def test_a_form_keeps_its_text_until_the_connection_is_back(page, window):
    go(page, "Projects")
    page.wait_for_load_state()
    page.get_by_label("Name").fill("Garden")
    window.set_offline(True)
    expect(banner(page)).to_be_visible()
    button(page, "Create project").click()
    expect(page.get_by_text("Skillhub cannot be reached")).to_be_visible()
    expect(page.get_by_label("Name")).to_have_value("Garden")
    window.set_offline(False)
    expect(banner(page)).to_be_hidden()
    assert page.get_by_text("Skillhub cannot be reached").count() == 0
    button(page, "Create project").click()
    expect(page.get_by_role("heading", name="Garden")).to_be_visible()


def test_what_failed_to_load_behind_a_proxy_is_loaded_when_the_server_is_back(page, ada):
    ada.chat().send("Plant the tulips")
    go(page, "Search chats")
    expect(page.get_by_role("heading", name="Search chats")).to_be_visible()
    page.wait_for_load_state()
    page.route("**/*", lambda route: route.fulfill(status=502, content_type="text/html", body="Bad gateway"))
    page.get_by_role("searchbox").fill("tulips")
    expect(banner(page)).to_be_visible()
    page.unroute("**/*")
    expect(page.get_by_role("list", name="Results")).to_contain_text("Plant the tulips")
    expect(banner(page)).to_be_hidden()
