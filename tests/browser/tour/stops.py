"""Where the tour goes: each route that answers with a page, and the states that have no route of their own."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from django.template.loader import render_to_string
from playwright.sync_api import expect

from tests.apps.test_routes import table
from tests.browser.steps import box, button, write_in
from tests.browser.tour.furnishing import CARDS
from tests.browser.tour.inspecting import PHONE


@dataclass(frozen=True)
class Stop:
    name: str
    address: str  # With {names} that `furnish` gives.
    then: Callable = lambda page: None


# Routes that need a query, or another row than their names give.
ADDRESSES = {
    "/calendar/event": "/calendar/event?{event_query}",
    "/drafts/<uuid:draft_id>/propose": "/drafts/{team_draft_id}/propose",
    "/proposals/<int:proposal_id>/revise": "/proposals/{own_proposal_id}/revise",
    "/reset-password": "/reset-password?{reset_query}",
    "/skills/<int:skill_id>/upstream": "/skills/{fork_id}/upstream",
}
NEVER_A_PAGE = ("/metrics", "/thumbnail", "/drafts/<uuid:draft_id>/file", "/imports/<uuid:import_id>/text")
FORBIDDEN = Stop("a page for administrators", "/admin/people")
NOWHERE = Stop("no such page", "/nowhere")
# The page of these is an error. Any other route that answers with one lacks a row or a query.
MISSING = {
    FORBIDDEN.name,
    NOWHERE.name,
    "/sign-in/<slug:provider_name>/callback",
    "/tools/mcp/callback/<slug:issuer_hash>",
}
ALWAYS_THE_SAME = ("/new", "/upload", "/calendar/event")


def of_routes(*levels):
    """Those that one of these kinds of people may GET. A new route is here as soon as it is in routes.txt."""
    return [
        Stop(route, ADDRESSES.get(route) or re.sub(r"<\w+:(\w+)>", r"{\1}", route))
        for route, rules in table().items()
        if rules.get("GET", rules.get("*")) in levels
        and not route.endswith(NEVER_A_PAGE)
        and not route.startswith("/api/")
    ]


def refused(name, **typed):
    """Sends the form of that button as it is, past the browser's own checks, and waits for the error."""

    def send(page):
        for label, text in typed.items():
            page.get_by_label(label, exact=True).fill(text)
        button(page, name).first.evaluate("button => { button.form.noValidate = true; }")
        button(page, name).first.click()
        expect(page.get_by_role("alert").first).to_be_visible()

    return send


def shows(selector, *texts):
    """Clicks each text in turn, and waits for what that brings."""

    def click(page):
        for text in texts:
            page.get_by_role("main").get_by_text(text, exact=True).locator("visible=true").first.click()
        expect(page.locator(selector).first).to_be_visible()

    return click


def broken_source(page):
    button(page, "Source").click()
    write_in(page, "Source", "---\nname: [\n---\n# Heading\n\n**Bold** and `code`.")
    expect(page.get_by_text("It cannot be saved yet")).to_be_visible()


def slash(page):
    box(page).press("/")
    expect(page.locator("[role=option]").first).to_be_visible()


def ticked_off(page):
    button(page, "Complete Water the plants").click()
    expect(button(page, "Undo")).to_be_visible()


def opens(*names):
    """Presses these buttons on a phone, where the sidebar is a menu too."""

    def press(page):
        page.set_viewport_size(PHONE)
        for name in names:
            button(page, name).click()

    return press


def presses(keys, selector):
    def press(page):
        page.keyboard.press(keys)
        expect(page.locator(selector).first).to_be_visible()

    return press


def answered_with(template, **context):
    """A healthy server never sends this page, so the browser is handed it."""

    def reload(page):
        html = render_to_string(template, context)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBypassServiceWorker", {"bypass": True})  # A page's routes do not see its requests.
        page.route(page.url, lambda route: route.fulfill(content_type="text/html", body=html), times=1)
        page.reload()
        expect(page.get_by_role("link", name="Back to Skillhub")).to_be_visible()

    return reload


def out_of_date(page):
    form = page.locator("form[action='/account']")
    form.evaluate("form => { form.csrfmiddlewaretoken.value = 'old'; form.noValidate = true; }")
    button(form, "Change password").click()
    expect(page.get_by_role("heading", name="This page is out of date")).to_be_visible()
    page.wait_for_load_state()


CHATS = [
    *(Stop(f"the card of {tool}", f"/chats/{{{tool}_chat_id}}") for _, tool, _ in CARDS),
    Stop("a card being edited", "/chats/{calendar_create_event_chat_id}", shows("text=Approve with changes", "Edit")),
    Stop("an answer that failed", "/chats/{failed_chat_id}"),
    Stop("the menu of skills", "/", slash),
    Stop("the menu on a phone", "/teams", opens("Menu")),
    Stop("more pages", "/teams", opens("Menu", "More pages")),
    Stop("the palette", "/teams", presses("Control+k", "#palette [role=option]")),
    Stop("the keyboard's shortcuts", "/teams", presses("Control+/", "#keys")),
]
OTHER_ROWS = [
    NOWHERE,
    Stop("a built-in skill", "/skills/{built_in_id}"),
    Stop("the editor", "/skills/{skill_id}"),
    Stop("a new skill", "/skills/new"),
    Stop("tests that have run", "/skills/{skill_id}/tests"),
    Stop("a team's skill that needs a key", "/library/{parcels_id}"),
    Stop("one's own proposal", "/proposals/{own_proposal_id}"),
    Stop("a finished import", "/imports/{finished_import_id}"),
    Stop("chats that were found", "/chats/search?q=week"),
    Stop("events that were found", "/calendar?q=planning"),
    Stop("the editor's routing", "/skills/{skill_id}", shows("#beside-routing:checked", "Routing")),
    Stop("the editor's prompt", "/skills/{skill_id}", shows("#prompt", "Prompt")),
    Stop("a bundled file", "/skills/{skill_id}", shows("#path", "rooms.md")),
    Stop("a tool being tried", "/tools/{tool_id}", shows("text=This really sends", "Test")),
    Stop("an undo", "/reminders", ticked_off),
]
ERRORS = [
    Stop("a skill with an error", "/skills/new", broken_source),
    Stop("a refused tool", "/tools/new", refused("Save")),
    Stop("a refused shell tool", "/tools/shell/new", refused("Save")),
    Stop("a refused MCP server", "/tools/mcp/new", refused("Add")),
    Stop("a refused import", "/import", refused("Preview")),
    Stop("a refused agent", "/agents/new", refused("Save")),
    Stop("a refused event", "/calendar/new", refused("Save")),
    Stop("a refused reminder", "/reminders", refused("Add")),
    Stop("a refused contact", "/contacts/new", refused("Save")),
    Stop("a refused shortcut", "/shortcuts/new", refused("Save")),
    Stop("a refused test case", "/drafts/{draft_id}/tests/case", refused("Save the case")),
    Stop("a refused source", "/teams/{team_id}/mirrors", refused("Follow")),
    Stop("a refused provider", "/admin/sign-in/oidc", refused("Save")),
]
FAILURES = [
    Stop("a form that is out of date", "/account", out_of_date),
    Stop("a failure", "/teams", answered_with("500.html")),
    Stop("an outage", "/teams", answered_with("503.html", cause="The database cannot be reached.")),
]
SIGNED_OUT = [
    Stop("the API's reference", "/api/v1/docs", shows(".opblock")),
    Stop("a refused sign-in", "/sign-in", refused("Sign in", Email="nobody@example.com", Password="wrong")),
]
