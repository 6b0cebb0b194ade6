import pytest
from playwright.sync_api import expect

from tests.browser.steps import box, button, copied, finished, go, last_turn, say
from tests.support.processes import PASSWORD, eventually
from tests.support.servers import delta


def test_the_answer_streams_as_markdown_and_can_be_copied(page, model):
    gate, answer = model.gate(), "Some **bold** words\n\n```python\ndef hello():\n    return 1\n```\n"
    model.will_say(answer[:13], 0.2, answer[13:19], gate, answer[19:])
    say(page, "Show me")
    expect(last_turn(page).locator(".live p")).to_have_text("Some bold words")
    expect(last_turn(page).locator("strong")).to_have_text("bold")
    gate.set()
    expect(finished(page).locator(".tok-keyword").first).to_have_text("def")
    assert copied(page, button(page, "Copy code").click).strip() == "def hello():\n    return 1"
    button(page, "Copy").click()
    eventually(lambda: page.evaluate("navigator.clipboard.readText()") == answer)


def test_hostile_output_stays_text_and_loads_nothing(page, model, elsewhere):
    gate = model.gate()
    hostile = f'<img src="{elsewhere.origin}/a" onerror="x()"> ![b]({elsewhere.origin}/b) '
    hostile += "[c](javascript:x()) <b hx-get=/ hx-trigger=load>"
    model.will_say(hostile, gate)
    say(page, "<script>x()</script>")
    for _ in ("streaming", "finished"):
        expect(last_turn(page)).to_contain_text("<b hx-get=/ hx-trigger=load>")
        expect(last_turn(page).locator("img, script, b, a[href^=javascript]")).to_have_count(0)
        gate.set()
        finished(page)
    assert elsewhere.received == []


def test_a_reload_in_mid_answer_picks_the_stream_up(page, model):
    first, second = model.gate(), model.gate()
    model.will_say("One\n\ntwo ", first, "three ", second, "four")
    say(page, "Count")
    expect(last_turn(page)).to_contain_text("two")
    box(page).fill("half a thought")
    page.reload()
    first.set()
    expect(last_turn(page).locator(".live p")).to_have_text(["One", "two three"])
    second.set()
    expect(finished(page).locator(".prose p")).to_have_text(["One", "two three four"])
    expect(box(page)).to_have_value("half a thought")


def test_a_tab_that_slept_through_the_end_catches_up(page, ada, model):
    sockets, asleep, gate = [], [], model.gate()

    def through(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda frame: asleep or socket.send(frame))

    page.route_web_socket("**/socket*", through)
    page.reload()
    model.will_say("Before ", gate, "and after")
    say(page, "Talk")
    expect(last_turn(page)).to_contain_text("Before")
    asleep.append(True)
    gate.set()
    eventually(lambda: ada.ok("GET", "chats/" + page.url.rpartition("/")[2])["status"] == "idle")
    page.wait_for_timeout(200)
    expect(button(page, "Stop")).to_be_visible()
    asleep.clear()
    sockets[-1].close(code=1000)
    expect(finished(page).locator(".prose")).to_have_text("Before and after")


def test_stop_retry_and_edit(page, model):
    model.will_say("Partial", model.gate())
    say(page, "First question")
    expect(last_turn(page)).to_contain_text("Partial")
    button(page, "Stop").click()
    expect(finished(page)).to_contain_text("Partial")
    expect(last_turn(page)).to_contain_text("Stopped")

    model.will_say("Second try")
    button(page, "Retry").click()
    expect(page.locator(".answer")).to_have_text(["Second try"])
    say(page, "Follow-up")
    expect(page.locator(".answer")).to_have_count(2)

    model.will_say("Fresh answer")
    button(page, "Edit message").first.click()
    page.get_by_label("Edit your message").fill("Better question")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_text(["Fresh answer"])
    assert [message["content"] for message in model.requests[-1]["messages"][1:]] == ["Better question"]


def test_rename_delete_and_undo(page):
    chats = page.get_by_role("list", name="Chats")
    say(page, "Plan the offsite")
    expect(chats).to_have_text("Plan the offsite")
    button(page, "Rename chat").click()
    page.get_by_label("Chat name").fill("<i>Offsite</i>")
    page.keyboard.press("Enter")
    expect(chats).to_have_text("<i>Offsite</i>")
    button(page, "Delete chat").click()
    expect(chats).not_to_contain_text("Offsite")
    button(page, "Undo").click()
    expect(last_turn(page)).to_contain_text("Plan the offsite")


@pytest.mark.parametrize("composing", [{"isComposing": True}, {"keyCode": 229}], ids=["Chromium", "Safari"])
def test_enter_that_picks_a_candidate_does_not_send(page, model, composing):
    box(page).fill("にほん")
    box(page).dispatch_event("keydown", {"key": "Enter", **composing})
    box(page).press("Shift+Enter")
    box(page).press_sequentially("go")
    box(page).press("Enter")
    finished(page)
    assert [request["messages"][-1]["content"] for request in model.requests] == ["にほん\ngo"]


def test_scrolling_up_is_not_undone_by_the_stream(page, model):
    gates = [model.gate() for _ in range(3)]
    lines = "".join(f"Line {number}\n\n" for number in range(60))
    model.will_say(lines + "Alpha", gates[0], f"\n\n{lines}Beta", gates[1], f"\n\n{lines}Gamma", gates[2])
    say(page, "Go on and on")
    expect(page.get_by_text("Alpha")).to_be_in_viewport()
    thread = page.locator("chat-thread")
    bottom = thread.evaluate("thread => thread.scrollTop")
    thread.hover()
    page.mouse.wheel(0, -20)
    eventually(lambda: thread.evaluate("thread => thread.scrollTop") == bottom - 20)
    gates[0].set()
    expect(page.get_by_text("Beta")).to_be_attached()
    expect(button(page, "Go to the latest message")).to_be_visible()
    assert thread.evaluate("thread => thread.scrollTop") == bottom - 20
    page.mouse.wheel(0, 100_000)
    expect(button(page, "Go to the latest message")).to_be_hidden()
    gates[1].set()
    expect(page.get_by_text("Gamma")).to_be_in_viewport()


def test_slash_completes_a_name_and_a_chip_can_be_pinned(page, model):
    box(page).press_sequentially("/di")
    expect(page.get_by_role("option", name="/diary")).to_be_visible()
    box(page).press("Enter")
    expect(box(page)).to_have_value("/diary ")
    box(page).press("Enter")
    finished(page).get_by_text("Diary", exact=True).click()
    expect(last_turn(page)).to_contain_text("You named it with /diary.")
    button(page, "Pin to this chat").click()
    expect(button(page, "Unpin Diary")).to_be_visible()
    say(page, "What is the capital of France?")
    expect(last_turn(page)).to_contain_text("It is pinned to this chat.")


def test_the_tools_toggle_is_kept(page, model):
    page.get_by_role("switch", name="Tools").uncheck()
    say(page, "/diary today")
    expect(finished(page)).to_contain_text("Tools is off")
    page.reload()
    expect(page.get_by_role("switch", name="Tools")).not_to_be_checked()
    assert model.offered == []


def test_a_refused_message_stays_in_the_box(page, model):
    model.will_say("Busy", model.gate())
    say(page, "First")
    for text, cause in (("Second", "still being answered"), ("x" * 200_001, "200,000 characters")):
        box(page).fill(text)
        box(page).press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(cause)
        assert box(page).input_value() == text


def test_signing_out_in_one_tab_closes_the_other(page, window):
    say(page, "A secret")
    finished(page)
    other = window.new_page()
    other.goto(page.url)
    go(other, "Skills")
    button(other, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_model_that_reasons_first_is_shown_to_be_thinking(page, model):
    gate = model.gate()
    model.will_say(delta(reasoning_content="Hmm, primes."), gate, "Seven.")
    say(page, "Pick one")
    expect(page.locator(".thinking")).to_be_visible()
    gate.set()
    finished(page).get_by_text("Reasoning").click()
    expect(page.get_by_text("Hmm, primes.")).to_be_visible()


def test_an_unsent_message_is_not_shown_to_the_next_user(page, clerk):
    box(page).fill("Private thought")
    button(page, "Sign out").click()
    page.get_by_label("Email").fill(clerk.add().email)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    page.wait_for_function("() => customElements.get('chat-page')")
    expect(box(page)).to_be_empty()
