import hashlib
import os

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.browser.steps import (
    box,
    button,
    create_administrator,
    finished,
    go,
    make_tool,
    save_skill,
    say,
    write_in,
)
from tests.support.servers import passed


@pytest.fixture
def start(new_hub, window):
    def start(**environment):
        hub, page = new_hub(environment).start(), window.new_page()
        create_administrator(page, hub)
        return hub, page

    return start


def test_the_pages_alone_lead_to_a_first_confirmed_action(start, model):
    """After the account, nothing is typed and the sidebar is not used."""
    _, page = start(SKILLHUB_MODEL_SEARCH=model.url)
    model.will_call("reminders_create", title="Water the plants", due="tomorrow at 9am")
    button(page, "Use scripted").click()
    expect(box(page)).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name="Set a reminder").click()
    expect(box(page)).to_have_value("Remind me to water the plants tomorrow at 9am")
    button(page, "Send").click()
    button(page, "Allow").click()
    expect(page.get_by_role("img", name="Needs your approval")).to_be_visible()
    expect(button(page, "Approve")).to_be_visible()
    button(page, "Approve").click()
    expect(finished(page).get_by_role("group", name="Add a reminder")).to_contain_text("Done")
    expect(page.get_by_role("img", name="Needs your approval")).to_have_count(0)
    go(page, "See your reminders")
    expect(page.get_by_role("navigation", name="Personal")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("Water the plants")


def test_from_an_empty_folder_to_a_confirmed_action(start, window, model, service):
    hub, page = start(SKILLHUB_MODEL_SEARCH=model.url, SKILLHUB_INTERNAL_HOSTS=service.host)
    button(page, "Use scripted").click()
    expect(page.get_by_role("combobox", name="Model")).to_contain_text("scripted")
    make_tool(page, "book_desk", "POST", f"{service.origin}/desks/{{floor}}", ["day"], "Reserves a desk.")
    go(page, "Skills")
    expect(page.get_by_role("switch", name="web-research")).not_to_be_checked()
    go(page, "New skill")
    page.get_by_label("Name", exact=True).fill("Desk booking")
    page.get_by_label("Description").fill("Books a desk in the office.")
    write_in(page, "Instructions", "Call book_desk.")
    page.get_by_role("checkbox", name="book_desk").check()
    save_skill(page)
    expect(page.get_by_role("switch", name="Desk booking")).to_be_checked()
    go(page, "Skills")

    go(page, "New chat")
    model.will_call("book_desk", floor="3", day="Friday")
    say(page, "I need a desk on Friday")
    expect(page.get_by_role("list", name="Active skills")).to_contain_text("Desk booking")
    expect(page.get_by_role("group", name="Book desk")).to_contain_text("Reserves a desk.")

    idle = window.new_page()
    idle.goto(f"{hub.url}/files")
    (writing := window.new_page()).goto(hub.url)
    box(writing).fill("Hello")
    hub.stop()
    for tab in (page, idle):
        expect(tab.get_by_text("The connection is lost")).to_be_visible()
    box(writing).press("Enter")
    expect(writing.get_by_text("This message will be sent when")).to_be_visible()
    hub.start()
    expect(finished(writing)).to_contain_text("Hello")
    expect(writing.get_by_text("This message will be sent when")).to_be_hidden()
    for tab in (page, idle):
        expect(tab.get_by_text("The connection is lost")).to_be_hidden()
    second = window.new_page()
    second.goto(page.url.replace(hub.url, hub.urls[-1]))
    assert service.received == []
    button(second, "Approve").dblclick()
    for tab in (page, second):
        expect(finished(tab)).to_contain_text("All done.")
        expect(tab.get_by_role("group", name="Book desk")).to_contain_text("Done")
        expect(button(tab, "Approve")).to_have_count(0)
    assert [(each.target, each.body) for each in service.received] == [("/desks/3", {"day": "Friday"})]


def test_an_address_and_key_and_a_model_for_each_chat(start, model, monkeypatch):
    monkeypatch.setattr(model, "key", "sk-PLANTED")
    monkeypatch.setattr(model, "names", ["large", "small"])
    _, page = start()
    expect(page.get_by_text("No Ollama")).to_be_visible()
    for name in ("small", "large"):
        page.get_by_label("Address", exact=True).fill(model.url)
        page.get_by_label("API key").fill("wrong")
        button(page, "Connect").click()
        expect(page.get_by_text("did not accept the API key")).to_be_visible()
        page.get_by_label("API key").fill("sk-PLANTED")
        button(page, "Connect").click()
        button(page, f"Use {name}").click()
        expect(page.get_by_text("The model is ready")).to_be_visible()
        go(page, "Administration")
    go(page, "large")
    assert "PLANTED" not in page.content()

    for name in ("large", "small"):
        go(page, "New chat")
        page.get_by_role("combobox", name="Model").select_option(label=name)
        say(page, "Hello")
        finished(page)
        page.reload()
        say(page, "Again")
        expect(page.get_by_text("All done.", exact=True).nth(1)).to_be_visible()
    assert [request["model"] for request in model.requests] == ["large", "large", "small", "small"]


def test_the_built_in_model_downloads_with_progress_and_goes_on_after_a_break(start, service):
    weights, gate = os.urandom(2**20), service.gate()
    half = len(weights) // 2

    async def redirect(_):
        facts = {"X-Linked-Etag": f'"{hashlib.sha256(weights).hexdigest()}"', "X-Linked-Size": str(len(weights))}
        return web.Response(status=302, headers={"Location": "/storage", **facts})

    async def storage(request):
        rest = weights[request.http_range]
        if request.method == "HEAD" or len(rest) < len(weights):
            return web.Response(status=200 if request.method == "HEAD" else 206, body=rest)
        response = web.StreamResponse(status=206, headers={"Content-Length": str(len(weights))})
        await response.prepare(request)
        await response.write(weights[:half])
        await passed(gate)
        request.transport.close()
        return response

    service.replies |= {"/lab/tiny/resolve/main/tiny.gguf": redirect, "/storage": storage}
    hub, page = start(HF_ENDPOINT=service.origin, SKILLHUB_BUILT_IN_MODEL="lab/tiny/tiny.gguf")
    button(page, "Download").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("max", str(len(weights)))
    gate.set()
    expect(page.get_by_role("alert")).to_contain_text("The download stopped")
    button(page, "Try again").click()
    expect(page.get_by_role("combobox", name="Model")).to_contain_text("tiny")
    assert (hub.folder / "data/models/tiny.gguf").read_bytes() == weights
    assert service.received[-1].headers["Range"] == f"bytes={half}-"

    say(page, "Hello")  # Those bytes are no model, and the real server says so.
    expect(finished(page)).to_contain_text("could not load tiny.gguf")
