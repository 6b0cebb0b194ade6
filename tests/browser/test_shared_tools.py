from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say

SKILL = "---\nname: Parcels\ndescription: Tracks parcels.\nallowed-tools: track\n---\nTrack them."


def test_a_member_brings_their_own_key_until_the_team_has_one(page, ada, clerk, model, service):
    author, url = clerk.add(), f"{service.origin}/v1/parcels/{{code}}?format=json"
    author.add_tool("track", url, "GET", description="Finds a parcel.", headers={"Authorization": "Bearer PLANTED"})
    team = author.ok("POST", "teams", {"name": "Acme"})["id"]
    author.ok("POST", f"teams/{team}/proposals", {"skill": author.add_skill(SKILL)})
    author.ok("POST", f"teams/{team}/members", {"email": ada.email, "role": "maintainer"})
    ada.ok("POST", f"teams/{team}/members/accept")
    ada.switch(skill := ada.ok("GET", "skills?q=parcels")["items"][0]["id"], True)
    page.goto(f"{ada.hub.url}/library/{skill}")
    button(page, "Enter your key").click()
    go(page, "Cancel")
    expect(page).to_have_url(f"{ada.hub.url}/library/{skill}")

    go(page, "New chat")
    model.will_call("track", code="7")
    say(page, "/parcels Where is 7?")
    button(page, "Enter your key").click()
    key = page.get_by_label("Authorization header")
    expect(key).to_have_accessible_description(f"Sent as Authorization: Bearer ‹Authorization› with GET {url}")
    key.fill("schlüssel")
    button(page, "Save").click()
    expect(page.locator("#problems")).to_contain_text("plain ASCII")
    expect(key).to_have_value("schlüssel")
    key.fill("Bearer adas-key")
    key.press("Enter")
    expect(finished(page)).to_contain_text("All done.")

    go(page, "Connections")
    button(page, f"Remove Authorization header for {service.origin}").click()
    expect(page.get_by_text("None yet.")).to_be_visible()
    model.will_call("track", code="8")
    waiting = ada.chat()
    assert waiting.send("/parcels And 8?")["calls"][0]["waits_for"] == "connection"
    page.goto(f"{ada.hub.url}/teams/{team}/secrets")
    page.get_by_text("Set a team secret", exact=True).click()
    page.get_by_label("Team secret").fill("teams-key")
    button(page, "Set for every member").click()
    expect(page.get_by_text(f"Set by {ada.email}")).to_be_visible()
    waiting.when(lambda state: state["status"] == "idle")
    assert [each.headers["Authorization"] for each in service.received] == ["Bearer adas-key", "Bearer teams-key"]
    assert not any(key in ada.hub.log for key in ("PLANTED", "adas-key", "teams-key"))
