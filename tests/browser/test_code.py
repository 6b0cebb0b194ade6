from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say
from tests.support.sandbox import need_bubblewrap


def test_code_is_shown_whole_and_the_edited_version_runs(page, ada, model):
    ada.switch(ada.ok("GET", "skills?q=run-code")["items"][0]["id"], True)
    model.will_call("run_python", code="if '<b>\u202e':\n\tprint(6 * 7)  \n" + "\n" * 60 + "'the end'")
    say(page, "/run-code six sevens")
    card = page.get_by_role("group", name="Run Python")
    expect(card.locator("code").first).to_have_text("if '<b>U+202E':")
    expect(card.locator(".tab, .spaces")).to_have_count(2)
    assert card.locator("pre").evaluate("pre => pre.scrollHeight <= pre.clientHeight")
    expect(card.get_by_text("Always allow")).to_have_count(0)
    button(card, "Edit").click()
    card.get_by_label("Code").fill("x = 6\nprint(x * 8)")
    button(card, "Approve with changes").click()
    finished(page)
    expect(card.locator("code")).to_have_text(["x = 6", "print(x * 8)"])
    assert model.results[-1].endswith("48")


def test_a_shell_tool_is_made_tested_called_deleted_and_restored(page, ada, model):
    need_bubblewrap()
    page.goto(f"{ada.hub.url}/tools/shell/new")
    page.get_by_label("Name", exact=True).fill("shout")
    page.get_by_label("Command").fill("echo {text} | tr a-z A-Z | tee loud.txt")
    page.get_by_label("Parameter name").fill("text")
    button(page, "Test").click()
    trial = page.get_by_role("region", name="Test")
    trial.get_by_label("text").fill("it's; fine")
    button(page, "Test").click()
    expect(trial.get_by_role("status")).to_contain_text("IT'S; FINE")
    expect(button(page, "Test")).to_be_focused()
    button(page, "Save").click()
    go(page, "shout")
    button(page, "Delete").click()
    button(page, "Undo").click()
    expect(page.get_by_role("link", name="shout")).to_be_visible()

    ada.add_skill("---\nname: loud\ndescription: Shouts.\nallowed-tools: shout\n---\nShout.\n")
    model.will_call("shout", text="hello")
    page.goto(ada.hub.url)
    say(page, "/loud hello")
    card = page.get_by_role("group", name="Shout")
    expect(card.get_by_role("definition")).to_have_text("hello")
    button(card, "Approve").click()
    expect(card.get_by_role("link", name="loud (2).txt")).to_be_visible()
