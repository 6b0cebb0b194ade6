import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, last_turn, patient, save_skill, say, write_in
from tests.support.people import cookie

TONE = "---\nname: Tone\ndescription: Writes in the house style.\n---\nBe brief.\n\nAvoid jargon.\n\nSign off.\n"


@pytest.fixture
def bo(clerk):
    return clerk.add()


@pytest.fixture
def team(ada, bo):
    """Bo's, with Ada as a member."""
    team = bo.ok("POST", "teams", {"name": "Acme"})["id"]
    bo.ok("POST", f"teams/{team}/members", {"email": ada.email, "role": "member"})
    ada.submit(f"/teams/{team}/accept")
    return team


@pytest.fixture
def his(browser, bo):
    """Bo's browser."""
    session, window = cookie(bo.pages, "session"), patient(browser.new_context())
    window.add_cookies([{"name": session.name, "value": session.value, "url": bo.hub.url}])
    yield window.new_page()
    window.close()


def visit(page, person, path):
    page.goto(person.hub.url + path)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def approve(page):
    button(page, "Approve").click()
    expect(page.get_by_text("This became")).to_be_visible()


def publish_tone(his, bo, team):
    """Leaves Bo on the skill's page."""
    visit(his, bo, f"/skills/{bo.add_skill(TONE)}/publish")
    button(his, "Propose").click()
    approve(his)
    go(his, "Tone")


def edit_as_maintainer(his, text):
    go(his, "Edit")
    button(his, "Source").click()
    write_in(his, "Source", text)
    button(his, "Propose").click()
    expect(region(his, "What will be shared")).to_be_visible()
    button(his, "Propose").click()
    approve(his)


def test_from_publishing_through_review_to_a_teammates_chat(page, his, ada, bo, team, model, service):
    go(page, "Skills")
    go(page, "Publish Diary")
    expect(region(page, "Power diff")).to_contain_text(f"now reaches {service.host}")
    page.get_by_label("Note").fill("Our shared diary")
    button(page, "Propose").click()
    expect(page.get_by_text("Waiting for review")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)

    visit(his, bo, "/reviews")
    go(his, "Diary")
    expect(region(his, "The tool create-event")).to_contain_text(f"{service.origin}/events")
    his.get_by_label("Comment").fill("Say what to do about **clashes**.")
    button(his, "Request changes").click()
    expect(region(his, "Conversation")).to_contain_text("requested changes")

    page.reload()
    go(page, "Revise in the editor")
    write_in(page, "Instructions", "Warn of clashes first.")
    save_skill(page)
    go(page, "Propose again")
    button(page, "Propose").click()
    expect(region(page, "Conversation")).to_contain_text("Say what to do about clashes.")

    his.reload()
    go(his, "Go to the newest")
    his.get_by_label("Comment").fill("Thanks!")
    go(his, "Since the last revision")
    expect(region(his, "SKILL.md")).to_contain_text("−List the events")
    approve(his)
    expect(region(his, "Conversation")).to_contain_text("Thanks!")

    visit(his, bo, "/library")
    with his.expect_response("**/enabled"):
        his.get_by_role("switch", name="Diary").check()
    model.will_call("create-event", title="Dentist")
    go(his, "New chat")
    say(his, "/diary add the dentist")
    button(last_turn(his), "Approve").click()
    finished(his)
    assert service.bodies == [{"title": "Dentist"}]
    assert "Warn of clashes first." in model.system


def test_a_follower_gets_no_new_power_until_they_accept_it(page, his, ada, bo, team, model):
    publish_tone(his, bo, team)
    visit(page, ada, "/library")
    with page.expect_response("**/enabled"):
        page.get_by_role("switch", name="Tone").check()
    edit_as_maintainer(his, TONE.replace("style.\n", "style.\nallowed-tools: [web_search]\n"))
    ada.chat().send("/tone hello")
    assert "web_search" not in model.offered

    go(page, "Skills")
    expect(page.get_by_role("main").get_by_role("listitem").filter(has_text="/tone")).to_contain_text("Update waiting")
    go(page, "Tone")
    expect(region(page, "Update")).to_contain_text("(web_search)")
    button(page, "Accept").click()
    expect(page.get_by_text("You now run version 2.")).to_be_visible()
    ada.chat().send("/tone hello")
    assert "web_search" in model.offered


def test_fork_take_what_changed_upstream_and_propose_back(page, his, ada, bo, team):
    publish_tone(his, bo, team)
    page.goto(his.url)
    button(page, "Fork").click()
    write_in(page, "Instructions", "Be very brief.\n\nAvoid jargon.\n\nSign off.")
    button(page, "Save").click()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    edit_as_maintainer(his, TONE.replace("Sign off.", "Sign off warmly."))

    page.reload()
    go(page, "See what changed upstream")
    expect(region(page, "What changed upstream")).to_contain_text("+Sign off warmly.")
    button(page, "Take these changes").click()
    expect(region(page, "What changed upstream")).to_contain_text("You have the team's newest version")
    go(page, "Propose back")
    button(page, "Propose").click()
    expect(region(page, "Power diff")).to_contain_text("Gains no power")
    his.goto(page.url)
    approve(his)
    go(his, "Tone")
    expect(region(his, "Instructions")).to_contain_text("Be very brief.Avoid jargon.Sign off warmly.")


def test_filters_apply_as_they_are_typed_and_survive_going_back(page, his, ada, bo, team):
    publish_tone(his, bo, team)
    visit(page, ada, "/library")
    page.get_by_label("Search the library").fill("nothing like it")
    expect(page.get_by_text("No skill matches.")).to_be_visible()
    page.get_by_label("Search the library").fill("jargon")
    expect(page.get_by_role("link", name="Tone")).to_be_visible()
    page.get_by_label("Type").select_option("content")
    page.wait_for_url("**type=content**")
    go(page, "Tone")
    page.go_back()
    expect(page.get_by_label("Search the library")).to_have_value("jargon")
    expect(page.get_by_label("Type")).to_have_value("content")


def test_choosing_another_team_keeps_the_note(page, ada, team):
    ada.ok("POST", "teams", {"name": "Solo"})
    visit(page, ada, f"/skills/{ada.diary}/publish")
    page.get_by_label("Note").fill("Mine alone")
    page.get_by_label("Team", exact=True).select_option(label="Solo")
    button(page, "Publish").click()
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_text("Mine alone", exact=True)).to_be_visible()


def test_the_settings_keep_what_is_typed_in_their_other_forms(his, bo, team):
    publish_tone(his, bo, team)
    visit(his, bo, f"/library/{bo.ok('GET', 'library')['items'][0]['id']}/settings")
    tags, reason = his.get_by_label("Tags"), his.get_by_label("Why, or what to use instead")
    reason.fill("Use Voice.")
    tags.fill("x" * 41)
    button(his, "Save the tags").click()
    expect(his.get_by_text("needs 1 to 40")).to_be_visible()
    button(his, "Recommend").click()
    expect(button(his, "Stop recommending")).to_be_visible()
    expect(tags).to_have_value("x" * 41)
    tags.fill("Sales Ops")
    tags.press("Enter")
    expect(tags).to_have_value("sales-ops")
    expect(reason).to_have_value("Use Voice.")
    assert bo.ok("GET", "library")["items"][0]["deprecation"] == ""


def test_a_phone_has_room_for_headings_tags_and_addresses(his, bo, team):
    address = "https://api.example.com/v1/customers/orders/search?format=json"
    bo.ok("POST", "tools", {"name": "orders", "description": "Finds orders.", "url": address})
    own = bo.add_skill(TONE.replace("---\nBe", "allowed-tools: orders\n---\nBe"))
    made = bo.ok("POST", f"teams/{team}/proposals", {"skill": own})
    bo.ok("POST", f"proposals/{made['id']}/decision", {"approve": True})
    bo.ok("DELETE", f"skills/{own}")
    bo.ok("PATCH", f"library/{made['skill']}", {"tags": ["w" * 40]})
    his.set_viewport_size({"width": 390, "height": 1300})
    for path in (f"/proposals/{made['id']}", f"/library/{made['skill']}"):
        visit(his, bo, path)
        assert his.get_by_text(address, exact=True).bounding_box()["width"] > 280
    assert his.get_by_role("heading", name="Tools", exact=True).bounding_box()["height"] < 30
    visit(his, bo, "/library")
    tag = his.locator(".tag").bounding_box()
    assert tag["x"] + tag["width"] <= his.get_by_role("switch").bounding_box()["x"]
