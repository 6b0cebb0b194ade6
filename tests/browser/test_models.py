from contextlib import closing

from playwright.sync_api import expect

from tests.browser.steps import button, create_administrator, finished, go, say
from tests.support.anthropic_model import AnthropicModel
from tests.support.protocols import KEY, Thought


def test_a_preset_fills_in_a_service_and_its_model_answers(new_hub, window):
    page = window.new_page()
    create_administrator(page, new_hub().start())
    address, protocol = page.get_by_label("Address", exact=True), page.get_by_label("Protocol")
    page.get_by_label("API key").fill(KEY)
    button(page, "OpenAI").click()
    expect(protocol).to_have_value("responses")
    button(page, "Anthropic").click()
    expect(address).to_have_value("https://api.anthropic.com/v1")
    expect(protocol).to_have_value("anthropic")
    with closing(AnthropicModel()) as model:
        address.fill(model.url)
        button(page, "Connect").click()
        button(page, "Use strict").click()
        model.will_say(Thought("A greeting."), "Hello there.")
        expect(page.get_by_role("combobox", name="Model")).to_contain_text("strict")
        say(page, "Hello")
        expect(finished(page)).to_contain_text("Hello there.")
    go(page, "Administration")
    go(page, "strict")
    expect(protocol).to_have_value("anthropic")
    assert "PLANTED" not in page.content()
