import io

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.browser.steps import box, button, finished, last_turn, say

NOTES = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"The code word is heron."}


def attach(page, file):
    page.locator("file-attachments input[type=file]").set_input_files(file)
    expect(page.locator(".file-chip")).to_have_attribute("data-state", "ready", timeout=90_000)


def test_a_file_outlasts_a_reload_and_an_edit_and_makes_the_chat_private(page, ada, model, service):
    attach(page, NOTES)
    page.reload()
    expect(page.get_by_role("list", name="Attachments")).to_contain_text("Ready")
    button(page, "Send").click()
    expect(finished(page).get_by_role("link", name="notes.txt")).to_be_visible()
    expect(page.get_by_role("list", name="Attachments").get_by_role("listitem")).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).to_have_text("notes.txt")

    ada.switch_on_web_research()
    model.will_call("http_fetch", url=f"{service.origin}/?word=heron")
    button(page, "Edit message").click()
    page.get_by_label("Edit your message").fill("/web-research look it up")
    button(page, "Resend").click()
    expect(last_turn(page)).to_contain_text("could pass it on")
    assert "The code word is heron." in model.requests[-1]["messages"][-1]["content"]
    assert service.received == []


def test_a_picture_reaches_the_model_with_the_text_in_it(page, model):
    picture, data = Image.new("RGB", (600, 120), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((20, 30), "Invoice 4711", fill="black", font_size=48)
    picture.save(data, "PNG")
    attach(page, {"name": "scan.png", "mimeType": "image/png", "buffer": data.getvalue()})
    page.route("**/attachments/*", lambda route: route.fulfill(json={"state": "reading"}))
    page.reload()
    button(page, "Send").click()
    expect(page.get_by_text("A file is still being read")).to_be_visible()
    page.unroute("**/attachments/*")
    expect(page.get_by_text("A file is still being read")).to_be_hidden()
    say(page, "What is this?")
    finished(page)
    parts = {part["type"]: part for part in model.requests[-1]["messages"][-1]["content"]}
    assert "Invoice 4711" in parts["text"]["text"]
    assert parts["image_url"]["image_url"]["url"].startswith("data:image/")
    expect(box(page)).to_be_empty()
