from playwright.sync_api import expect

from tests.support.people import cookie


def test_an_administrator_sets_a_limit_and_the_refused_message_stays_in_the_box(window, clerk, model):
    admin = clerk.add(is_admin=True)
    admin.chat().send("Hello")
    session = cookie(admin.pages, "session")
    window.add_cookies([{"name": session.name, "value": session.value, "url": admin.hub.url}])
    page = window.new_page()
    page.goto(f"{admin.hub.url}/admin/status")
    expect(page.get_by_role("region", name="Processes")).to_contain_text("Heard at")
    page.get_by_role("link", name="Token use").click()
    page.get_by_role("cell").first.wait_for()
    page.goto(f"{admin.hub.url}/admin/people?q={admin.email}")
    page.get_by_role("main").get_by_role("link", name=admin.email).click()
    page.get_by_role("link", name="See use and limit").click()
    page.get_by_label("Limit", exact=True).select_option("Per month")
    page.get_by_role("textbox", name="Tokens").fill("10")
    page.get_by_role("button", name="Save limit").click()
    expect(page.get_by_text("At the limit")).to_be_visible()

    page.goto(admin.hub.url)
    box = page.get_by_role("textbox", name="Message")
    box.fill("One more thing")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("You have used your 10 tokens for the month")).to_be_visible()
    expect(box).to_have_value("One more thing")
