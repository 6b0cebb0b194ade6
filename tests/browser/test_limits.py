from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.steps import box, button
from tests.support.people import Clerk


@pytest.fixture
def clerk(new_hub, environment):
    with closing(
        Clerk(new_hub(environment | {"SKILLHUB_PAGE_RATE": "30", "SKILLHUB_USER_TURNS": "1"}).start())
    ) as clerk:
        yield clerk


def test_what_was_typed_outlasts_a_refusal(page, ada, model):
    model.will_say(model.gate())
    ada.chat().start("Take your time")
    box(page).fill("A second question")
    button(page, "Send").click()
    expect(page.get_by_text("which is the limit")).to_be_visible()
    expect(box(page)).to_have_value("A second question")

    page.goto(f"{ada.hub.url}/account")
    form = page.locator("form", has=button(page, "New token"))
    form.get_by_label("What it is for").fill("Laptop")

    def once_the_rate_is_spent(route):
        while int(ada.pages.get("/nothing").headers.get("Retry-After", 0)) < 10:
            pass
        route.continue_()

    page.route("**/account/tokens", once_the_rate_is_spent)
    button(form, "New token").click()
    expect(page.get_by_text("more than 30 requests in a minute")).to_be_visible()
    expect(form.get_by_label("What it is for")).to_have_value("Laptop")
