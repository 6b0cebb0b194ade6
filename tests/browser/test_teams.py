from playwright.sync_api import expect

from tests.browser.steps import button, copied, go, patient
from tests.support.processes import PASSWORD


def test_a_team_from_its_first_link_to_its_end(page, browser, clerk, ada):
    bo, url = clerk.add(), ada.hub.url
    page.goto(f"{url}/teams")
    page.get_by_label("Name").fill("Design")
    button(page, "Create team").click()
    go(page, "Invitations")
    expect(page.get_by_text("do not create accounts")).to_be_visible()
    button(page, "Make link").click()
    expect(button(page, "Copy")).to_be_focused()
    page.wait_for_load_state()
    link = copied(page, lambda: page.keyboard.press("Enter"))

    with patient(browser.new_context()) as other_window:
        guest = other_window.new_page()
        referrers = []
        guest.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
        guest.goto(link)
        assert set(referrers) == {"", f"{url}/"}
        go(guest, "Sign in to join")
        guest.get_by_label("Email").fill(bo.email)
        guest.get_by_label("Password").fill(PASSWORD)
        button(guest, "Sign in").click()
        button(guest, "Join the team").click()
        expect(guest.get_by_role("list", name="Members").get_by_role("listitem")).to_have_count(2)

        go(page, "Members")
        page.get_by_role("combobox", name=f"Role of {bo.email}").select_option("Maintainer")
        button(page, f"Save the role of {bo.email}").click()
        expect(page.get_by_text("is now maintainer")).to_be_visible()
        guest.goto(f"{url}/notifications")
        guest.get_by_role("link", name="changed your role in Design").click()
        go(guest, "Blocks")
        guest.get_by_label("Kind").select_option("Host")
        guest.get_by_label("Names").fill("https://Pastebin.example/new")
        guest.keyboard.press("Enter")
        expect(button(guest, "Unblock pastebin.example")).to_be_visible()

        button(page, f"Remove {bo.email}").click()
        button(page, "Undo").click()
        expect(page.get_by_text("Not accepted yet")).to_be_visible()
        guest.reload()
        button(guest, "Accept Design").click()
        expect(guest.get_by_text("You are in Design.")).to_be_visible()

    go(page, "Settings")
    page.get_by_label("Type the team's name").fill("Design")
    button(page, "Delete the team").click()
    expect(page.get_by_text("You are in no team yet")).to_be_visible()
