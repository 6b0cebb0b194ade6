"""A chat with no mouse and no screen."""

from playwright.sync_api import expect

from tests.browser.steps import box, button, finished, last_turn

LISTEN = """() => {
  window.heard = [];
  const note = (changes) => heard.push(...changes.flatMap(({addedNodes}) => [...addedNodes].map((each) => each.data)));
  new MutationObserver(note).observe(document.getElementById("announcer"), {childList: true});
}"""


def type_and_send(page, text):
    expect(box(page)).to_be_focused()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(box(page)).to_be_empty()


def tab_to(page, name):
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_accessible_name(name)


def test_an_answer_is_announced_once_when_it_is_whole(page, model):
    page.evaluate(LISTEN)
    gate = model.gate()
    model.will_say("One, ", "two, ", gate, "three.")
    type_and_send(page, "Count")
    expect(last_turn(page)).to_contain_text("One, two,")
    assert page.evaluate("heard") == ["Answering…"]
    gate.set()
    finished(page)
    page.get_by_role("switch", name="Tools").uncheck()  # News of the chat, but none for the reader.

    model.will_say("Four, ", model.gate())
    box(page).focus()
    type_and_send(page, "Go on")
    expect(last_turn(page)).to_contain_text("Four,")
    assert page.evaluate("heard") == ["Answering…", "One, two, three.", "Answering…"]
    page.keyboard.press("ControlOrMeta+.")
    finished(page)
    assert page.evaluate("heard")[3:] == ["Four, Stopped"]


def test_cards_are_reached_edited_and_decided_by_keyboard(page, model, service):
    page.evaluate(LISTEN)
    model.will_call_all(("create-event", {"title": "Dentist"}), ("create-event", {"title": "Gym"}))
    type_and_send(page, "/diary two things")
    cards = page.get_by_role("group", name="Create event")
    expect(page.locator("#announcer")).to_contain_text("Create event: Needs your approval")
    expect(box(page)).to_be_focused()  # A card never takes keys that were meant for the box.

    page.keyboard.press("ArrowUp")
    expect(cards.first).to_be_focused()
    tab_to(page, "Approve")
    tab_to(page, "Edit")
    page.keyboard.press("Enter")
    expect(cards.first.get_by_label("title")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Doctor")
    button(page, "Approve with changes").press("Enter")
    expect(cards.first).to_contain_text("Done")
    expect(cards.last).to_be_focused()

    for name in ("Approve", "Edit", "Deny"):
        tab_to(page, name)
    page.keyboard.press("Enter")
    finished(page)
    expect(box(page)).to_be_focused()
    assert service.bodies == [{"title": "Doctor"}]
    assert page.evaluate("heard").count("All done.") == 1

    page.keyboard.press("ArrowUp")
    expect(last_turn(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(box(page)).to_be_focused()


def test_the_focus_outlives_send_and_stop(page, model):
    model.will_say("Once upon", model.gate())
    box(page).fill("A story")
    button(page, "Send").press("Enter")
    expect(last_turn(page)).to_contain_text("Once upon")
    expect(box(page)).to_be_focused()
    button(page, "Stop").press("Enter")
    finished(page)
    expect(box(page)).to_be_focused()


def test_undo_does_not_vanish_while_it_has_the_focus(page, ada):
    chat = ada.chat()
    chat.send("Plant the tulips")
    page.clock.install()
    page.goto(f"{ada.hub.url}/chats/{chat.id}")
    with page.expect_navigation():
        button(page, "Delete chat").press("Enter")
    undo = button(page, "Undo")
    undo.focus()
    page.clock.fast_forward("01:00")
    expect(undo).to_be_focused()
    box(page).focus()
    page.clock.fast_forward("01:00")
    expect(undo).to_have_count(0)
