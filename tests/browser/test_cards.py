from playwright.sync_api import expect

from tests.browser.steps import box, button, finished, go, last_turn, say


def card(page):
    return page.get_by_role("group", name="Create event")


def test_a_card_survives_a_reload_and_shows_progress_and_result(page, model, service):
    gate = service.hold()
    model.will_call("create-event", title="Dentist")
    say(page, "Add the dentist to my calendar")
    expect(card(page)).to_contain_text(f"Sends this to {service.origin}")
    expect(page.get_by_role("img", name="Needs your approval")).to_be_visible()
    page.reload()
    button(card(page), "Approve").click()
    expect(card(page)).to_contain_text("Running")
    gate.set()
    finished(page)
    card(page).get_by_text("Result").click()
    expect(card(page).get_by_text('{"ok": true}')).to_be_visible()
    assert service.bodies == [{"title": "Dentist"}]


def test_editing_changes_only_what_was_typed_and_survives_the_other_cards_outcome(page, model, service):
    first = {"title": "\nTwo\r\nlines ", "start": "14:00"}
    model.will_call_all(("create-event", first), ("create-event", {"title": "Other"}))
    say(page, "/diary two things")
    one, other = card(page).first, card(page).last
    button(one, "Edit").click()
    one.get_by_label("start").fill("15:30")
    one.get_by_label("guests").fill("a few")
    button(other, "Deny").click()
    expect(other).to_contain_text("Denied")
    button(one, "Approve with changes").click()
    expect(one.get_by_role("alert")).to_contain_text("Enter a number")
    expect(one.get_by_label("start")).to_have_value("15:30")
    one.get_by_label("guests").fill("3")
    button(one, "Approve with changes").click()
    finished(page)
    assert service.bodies == [first | {"start": "15:30", "guests": 3}]


def test_a_card_shows_every_value_whole_and_as_text(page, model):
    long = "word " * 2000 + "THE END"
    model.will_call("create-event", title="<b>Pay</b> \u202egpj.exe\u200b", items="listed too", start=long)
    say(page, "/diary add")
    expect(card(page).get_by_role("definition")).to_have_text(["<b>Pay</b> U+202Egpj.exeU+200B", "listed too", long])


def test_the_second_click_of_a_double_click_never_approves_the_next_card(page, model, service):
    model.will_call("create-event", title="Seen")
    model.will_call("create-event", title="Unseen")
    say(page, "/diary add")
    button(page, "Approve").click()
    expect(card(page).last).to_contain_text("Unseen")
    button(card(page).last, "Approve").dispatch_event("click", {"detail": 2})
    button(card(page).last, "Deny").click()
    finished(page)
    assert service.bodies == [{"title": "Seen"}]


def test_several_calls_are_approved_together_but_not_while_one_is_being_edited(page, model, service):
    model.will_call_all(*(("create-event", {"title": title}) for title in "ABC"))
    say(page, "/diary three things")
    button(card(page).first, "Edit").click()
    expect(button(page, "Approve all 3")).to_be_hidden()
    button(card(page).first, "Cancel").click()
    button(card(page).last, "Deny").click()
    button(page, "Approve all 2").click()
    finished(page)
    assert sorted(body["title"] for body in service.bodies) == ["A", "B"]


def test_always_allow_is_set_on_the_card_and_revoked_under_tools(page, model):
    model.will_call("create-event", title="Dentist")
    say(page, "/diary add")
    card(page).get_by_text("Always allow…").click()
    button(page, "Always with Diary").click()
    finished(page)
    go(page, "Tools")
    expect(page.get_by_role("list", name="Always allowed")).to_contain_text("With the skill Diary")
    button(page, "Revoke create-event").click()
    expect(page.get_by_role("list", name="Always allowed")).to_be_hidden()


def test_a_tool_switched_on_for_every_chat_asks_a_question_with_choices(page, model):
    go(page, "Tools")
    with page.expect_response("**/every-chat"):
        page.get_by_role("switch", name="ask_user on for every chat").check()
    go(page, "New chat")
    model.will_call("ask_user", question="Tea or <b>coffee</b>?", options=["Tea", "Coffee"], recommended="Tea")
    model.will_call("ask_user", question="How strong?")
    say(page, "Hello")
    expect(last_turn(page)).to_contain_text("Tea or <b>coffee</b>?")
    page.reload()
    button(page, "Coffee").click()
    expect(last_turn(page)).to_contain_text("How strong?")
    page.get_by_label("Your answer").fill("Very")
    page.keyboard.press("Enter")
    finished(page)
    assert model.results == ["The user answered: Coffee", "The user answered: Very"]


def test_a_link_in_the_message_box_offers_web_research(page, model):
    page.get_by_role("switch", name="Tools").uncheck()
    box(page).fill("Summarise https://example.com/news")
    button(page, "Switch it on").click()
    expect(button(page, "Switch it on")).to_be_hidden()
    button(page, "Send").click()
    finished(page)
    assert "http_fetch" in model.offered
    page.reload()
    with page.expect_response("**/link-offer"):
        box(page).fill("And https://example.com/sport")
    expect(button(page, "Switch it on")).to_be_hidden()
