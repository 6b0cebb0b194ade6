"""What a user does again and again."""

import re
from contextlib import suppress

from playwright.sync_api import Error, expect

from tests.support.processes import PASSWORD, eventually

UNDER_MORE = {
    "Tools",
    "Connections",
    "Files",
    "Personal",
    "Shortcuts",
    "Search chats",
    "Teams",
    "Reviews",
    "Activity",
    "Administration",
}


# Playwright is quicker than any person. It waits for a control that is disabled, so the whole page says that it is
# until its scripts have run, and while a change is on its way to the server.
_PATIENCE = """{
  let awaited = 1;
  const mark = () => document.documentElement && (document.documentElement.ariaDisabled = awaited ? "true" : null);
  const count = (more) => mark((awaited += more));
  new MutationObserver(mark).observe(document, {childList: true});
  addEventListener("DOMContentLoaded", () => count(-1));
  addEventListener("htmx:beforeSend", ({detail: {xhr, requestConfig}}) => {
    if (requestConfig.verb === "get") return;
    count(1);
    const leaves = () => xhr.getResponseHeader("HX-Redirect") || xhr.getResponseHeader("HX-Refresh");
    xhr.addEventListener("loadend", () => leaves() || count(-1));
  }, true);
}"""


def patient(window):
    window.add_init_script(_PATIENCE)
    window.set_default_timeout(60_000)
    return window


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def go(page, name):
    """Follows a link, which may be in the sidebar's menu."""
    link = page.get_by_role("link", name=name, exact=True).first
    if name not in UNDER_MORE:
        link.click()
        page.wait_for_load_state()
        return

    def followed():
        with suppress(Error):  # A page that was still on its way has no menu open.
            if not link.is_visible():
                button(page, "More pages").click(timeout=5000)
            link.click(timeout=5000)
            return True

    eventually(followed, seconds=60)
    page.wait_for_load_state()


def copied(page, press):
    """What a Copy button puts on the clipboard. The page's timers stop, or the word would be gone in a moment."""
    page.evaluate("() => { window.setTimeout = () => 0 }")
    press()
    expect(page.get_by_text("Copied", exact=True)).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def say(page, text):
    box(page).fill(text)
    button(page, "Send").click()
    expect(box(page)).to_be_empty()


def last_turn(page):
    return page.get_by_role("article").last


def finished(page):
    expect(button(last_turn(page), "Retry")).to_be_visible()
    return last_turn(page)


def create_administrator(page, hub):
    page.goto(eventually(lambda: re.search(r"http://\S+/setup\?code=\w+", hub.log))[0])
    page.get_by_label("Email").fill("ada@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create account").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def make_tool(page, name, method, url, parameters, description=""):
    go(page, "Tools")
    go(page, "New tool")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Description").fill(description)
    page.get_by_label("Method").select_option(method)
    page.get_by_label("Address").fill(url)
    for parameter in parameters:
        page.get_by_label("Parameter name").last.fill(parameter)
        button(page, "Add parameter").click()
    button(page, "Save").click()
    expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()


def write_in(page, label, text):
    """Replaces what is in a code editor."""
    page.get_by_role("textbox", name=label, exact=True).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def save_skill(page):
    button(page, "Save").click()
    expect(page.locator("#draft-state")).to_contain_text("Version")


def paste_skill(page, text):
    go(page, "Skills")
    go(page, "New skill")
    button(page, "Source").click()
    write_in(page, "Source", text)
    save_skill(page)
    go(page, "Skills")
