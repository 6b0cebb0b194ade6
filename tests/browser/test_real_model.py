"""A real model on the built-in server. It is tiny, so this proves the plumbing and says nothing of answer quality."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, create_administrator, go, make_tool, paste_skill, say
from tests.support.processes import unavailable
from tests.support.tiny_model import WEIGHTS

SKILL = "# Hotels\nBooks hotel rooms.\n\n## Instructions\nCall book_hotel.\n\n## Tools\n- `book_hotel`\n"


@pytest.fixture
def start(new_hub, window, service, tmp_path):
    if not WEIGHTS.exists():
        unavailable("`make tiny-model` fetches the model for this test")

    def start(options, template=None):
        (tmp_path / "tiny.gguf").symlink_to(WEIGHTS)
        if template:
            shutil.copy(template, tmp_path / "tiny.jinja")
        hub = new_hub({"SKILLHUB_MODELS_DIR": str(tmp_path), "SKILLHUB_INTERNAL_HOSTS": service.host}).start()
        page = window.new_page()
        create_administrator(page, hub)
        button(page, "Use tiny.gguf").click()
        expect(button(page, "Send")).to_be_visible()
        go(page, "Administration")
        go(page, "tiny")
        page.get_by_label("Extra request fields").fill(options)
        button(page, "Save").click()
        make_tool(page, "book_hotel", "POST", f"{service.origin}/hotels", ["city"], "Reserves a room.")
        paste_skill(page, SKILL)
        go(page, "New chat")
        return page

    return start


def test_a_real_call_is_confirmed_and_arrives_once(start, service):
    options = '{"temperature": 0, "tool_choice": "required", "parallel_tool_calls": false, "max_tokens": 200}'
    page = start(options, Path(__file__).with_name("tool_template.jinja"))
    say(page, "Book a hotel in Paris")
    card = page.get_by_role("group", name="Book hotel").first
    expect(button(card, "Approve")).to_be_visible(timeout=120_000)
    shown = card.get_by_role("definition").text_content()
    assert service.received == []
    button(card, "Approve").click()
    expect(card).to_contain_text("Done")
    assert service.bodies == [{"city": shown}]


def test_a_model_whose_template_has_no_tools_says_so_and_still_chats(start):
    page = start('{"temperature": 0}')
    say(page, "Book a hotel in Paris")
    expect(page.get_by_role("article")).to_contain_text("cannot use tools", timeout=120_000)
    go(page, "New chat")
    say(page, "What is the capital of France?")
    expect(page.locator(".prose")).to_contain_text("Paris", timeout=120_000)
