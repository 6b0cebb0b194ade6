from playwright.sync_api import expect

from tests.faults.test_outages import ada  # noqa: F401


def test_on_a_full_disk_a_message_is_kept_and_can_be_sent_later(page, ada):  # noqa: F811
    box, cause = page.get_by_role("textbox", name="Message"), "so this may not have been saved"
    chat = ada.chat()
    chat.send("Hello")
    page.goto(f"{ada.hub.url}/chats/{chat.id}")
    with ada.hub.without_room():
        box.fill("Is there room?")
        box.press("Enter")
        expect(page.locator("main").get_by_text(cause)).to_be_visible()
        expect(box).to_have_value("Is there room?")
        page.get_by_role("button", name="Retry").click()
        expect(page.locator("#toasts")).to_contain_text(cause)
    box.press("Enter")
    expect(page.get_by_role("article").nth(1)).to_contain_text("All done.")
    assert [each["text"] for each in chat.settled()["messages"] if each["role"] == "user"] == [
        "Hello",
        "Is there room?",
    ]
