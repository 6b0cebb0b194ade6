from playwright.sync_api import expect

from tests.browser.steps import box, button, go


def finder(page):
    return page.get_by_role("dialog", name="Search or go to").get_by_role("combobox")


def test_the_palette_is_loaded_on_first_use_and_goes_to_pages_chats_and_skills(page, ada):
    ada.chat().send("Plan the <b>Lisbon</b> trip")
    loaded = "performance.getEntriesByType('resource').filter(({name}) => name.includes('palette')).length"
    assert page.evaluate(loaded) == 0
    box(page).fill("Not to be sent")
    page.keyboard.press("ControlOrMeta+k")
    page.keyboard.type("lisb")  # Perhaps before it has opened.
    expect(finder(page)).to_have_value("lisb")
    expect(box(page)).to_have_value("Not to be sent")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Plan the <b>Lisbon</b> trip")).to_be_visible()

    page.wait_for_load_state()
    button(page, "Search or go to").click()
    finder(page).fill("remind")
    chosen = page.get_by_role("dialog").get_by_role("option", selected=True)
    expect(chosen).to_have_text("Reminders")
    page.keyboard.press("ArrowDown")
    expect(chosen).to_contain_text("Keeps the user's reminders")
    expect(finder(page)).to_have_attribute("aria-activedescendant", chosen.get_attribute("id"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="reminders", exact=True)).to_be_visible()


def test_escape_gives_the_focus_back_and_the_theme_is_remembered(page):
    page.keyboard.press("ControlOrMeta+/")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Stop the answer")
    page.keyboard.press("Escape")
    expect(box(page)).to_be_focused()

    page.keyboard.press("ControlOrMeta+k")
    finder(page).fill("dark")
    page.get_by_role("option", name="Dark theme").click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    go(page, "Files")
    expect(page.get_by_role("link", name="Files", exact=True)).to_have_attribute("aria-current", "page")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.wait_for_load_state()
    page.keyboard.press("ControlOrMeta+Shift+O")
    expect(box(page)).to_be_visible()


def test_the_account_page_sets_the_theme_and_the_palette_signs_out(page, ada):
    page.goto(f"{ada.hub.url}/account")
    page.get_by_label("Theme", exact=True).select_option("Dark theme")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.reload()
    expect(page.get_by_label("Theme", exact=True)).to_have_value("dark")

    button(page, "Search or go to").click()
    finder(page).fill("sign out")
    page.get_by_role("option", name="Sign out", exact=True).click()
    expect(button(page, "Sign in")).to_be_visible()
