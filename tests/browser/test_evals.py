"""Testing a skill without leaving the browser."""

import re

from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say


def test_a_turn_becomes_a_case_and_is_compared_with_no_skill(page, model, service):
    model.will_call("create-event", title="Dentist")
    say(page, "Create a calendar event for the dentist")
    button(page, "Approve").click()
    finished(page).get_by_role("link", name="Make a test").click()
    expect(page.get_by_role("group", name="Tool results").get_by_label("Text")).to_have_value(re.compile('"ok": true'))
    expect(page.get_by_text("Take out anything private first")).to_be_visible()
    button(page, "Add a check").click()
    checks = page.get_by_role("group", name="Checks")
    checks.get_by_label("Kind").last.select_option(label="The answer contains")
    expect(checks.get_by_label("Arguments").last).to_be_hidden()
    checks.get_by_label("Tool or text").last.fill("booked")
    page.get_by_label("Judged by a model").fill("Is brief")
    button(page, "Save the case").click()
    expect(page.get_by_text("Calls create-event (title = Dentist)")).to_be_visible()

    model.will_call("create-event", title="Dentist")
    model.will_say("Booked.")
    model.will_say("PASS. One word.")
    model.will_say(gate := model.gate(), "I have no calendar.")
    model.will_say("FAIL. It rambles.")
    page.get_by_label("Compare with").select_option(label="The model without the skill")
    button(page, "Run the tests").click()
    expect(page.get_by_text("1 of 2 done")).to_be_visible()
    gate.set()
    expect(page.get_by_text("1 better, 0 worse")).to_be_visible()
    page.get_by_role("table").get_by_role("link").click()
    expect(page.get_by_role("region", name="Version 2")).to_contain_text("Judged by a model")
    expect(page.get_by_role("region", name="Without the skill")).to_contain_text("I have no calendar.")
    assert len(service.received) == 1  # The chat's own.


def test_a_team_of_one_sees_its_proposal_pass_and_go_live(page, ada, model):
    team = ada.ok("POST", "teams", {"name": "Acme"})["id"]
    ada.ok("PUT", f"teams/{team}", {"tests_required": True})
    page.goto(f"{ada.hub.url}/skills/{ada.diary}")
    go(page, "Tests")
    go(page, "New case")
    page.get_by_label("Message", exact=True).fill("Create a calendar event")
    button(page, "Add a check").click()
    page.get_by_label("Kind").select_option(label="The answer contains")
    page.get_by_label("Tool or text").fill("Booked")
    button(page, "Save the case").click()
    button(page, "Save the skill").click()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    model.will_say(gate := model.gate(), "Booked.")
    proposal = ada.ok("POST", f"teams/{team}/proposals", {"skill": ada.diary})["id"]
    page.goto(f"{ada.hub.url}/proposals/{proposal}")
    diff = page.get_by_role("region", name="Behaviour diff")
    expect(diff).to_contain_text("Testing its behaviour")
    gate.set()
    expect(diff).to_contain_text("Passes its tests")
    expect(page.get_by_text("This became")).to_be_visible()
