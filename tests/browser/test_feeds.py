import httpx
from playwright.sync_api import expect

from tests.browser.steps import button, copied


def test_a_member_makes_a_secret_copies_its_command_and_revokes_it(page, ada):
    team = ada.ok("POST", "teams", {"name": "Acme"})["id"]
    page.goto(f"{ada.hub.url}/teams/{team}/feeds")
    expect(page.get_by_text("only over HTTPS")).to_be_visible()
    page.get_by_label("Name").fill("Work laptop")
    page.keyboard.press("Enter")
    expect(button(page, "Copy the skills command")).to_be_enabled()
    command = copied(page, button(page, "Copy the skills command").click)
    assert command.startswith(f"DO_NOT_TRACK=1 npx skills add {ada.hub.url}/feed/skf_")
    index = f"{command.split()[4]}/.well-known/agent-skills/index.json"
    assert httpx.get(index, timeout=30).json()["skills"] == []

    page.reload()
    expect(page.get_by_text("last used just now")).to_be_visible()
    assert command.split()[4] not in page.content()
    button(page, "Revoke Work laptop").click()
    expect(page.get_by_text("None yet")).to_be_visible()
    assert httpx.get(index, timeout=30).status_code == 401
