from playwright.sync_api import expect

from tests.browser.steps import button, go


def test_switch_search_delete_and_undo(page):
    go(page, "Skills")
    with page.expect_response("**/enabled"):
        page.get_by_role("switch", name="web-research").check()
    page.reload()
    expect(page.get_by_role("switch", name="web-research")).to_be_checked()
    page.get_by_label("Search skills").fill("DIARY")
    expect(page.get_by_role("switch")).to_have_count(1)
    go(page, "Diary")
    button(page, "More").click()
    button(page, "Delete the skill").click()
    expect(page.get_by_role("switch", name="Diary")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.get_by_role("switch", name="Diary")).to_be_checked()


def test_a_token_from_the_account_page_works_until_revoked(page, ada):
    go(page, ada.email)
    button(page, "New token").click()
    token = page.get_by_role("status").locator("code").inner_text()
    ask = lambda: page.request.get(f"{ada.hub.url}/api/v1/skills", headers={"Authorization": f"Bearer {token}"})  # noqa: E731
    assert ask().status == 200
    button(page, "Revoke").last.click()
    expect(button(page, "Revoke")).to_have_count(1)
    assert ask().status == 401
    go(page, "JSON API")
    expect(page.get_by_text("/api/v1/calls/{call_id}/decision")).to_be_visible()
