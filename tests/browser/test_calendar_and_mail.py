"""From a request in a chat, through consent and the card, to exactly one event or mail."""

from contextlib import ExitStack, closing
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, finished, say
from tests.support.google_calendar import GoogleCalendar
from tests.support.graph import Graph
from tests.support.oauth import GoogleAccounts, MicrosoftAccounts, service_urls_variable, set_up
from tests.support.people import Clerk
from tests.support.processes import Hub


@pytest.fixture(scope="module")
def google():
    with closing(GoogleAccounts()) as accounts, closing(GoogleCalendar(accounts)) as calendar:
        yield calendar


@pytest.fixture(scope="module")
def graph():
    with closing(MicrosoftAccounts()) as accounts, closing(Graph(accounts)) as graph:
        yield graph


@pytest.fixture(scope="module")
def clerk(tmp_path_factory, environment, google, graph):
    servers = google, google.accounts, graph, graph.accounts
    urls = service_urls_variable(*(server.service_urls for server in servers))
    hub = Hub(tmp_path_factory.mktemp("connected"), environment | {"SKILLHUB_SERVICE_URLS": urls})
    with ExitStack() as stack:
        stack.callback(hub.stop)
        clerk = stack.enter_context(closing(Clerk(hub.start())))
        admin = clerk.add(is_admin=True)
        for server in (google, graph):
            set_up(admin, server.accounts)
        yield clerk
    assert "Traceback" not in hub.log


@pytest.fixture
def ada(clerk, model):
    ada = clerk.add()
    for name in ("google-calendar", "outlook"):
        found = ada.ok("GET", f"skills?q={name}")["items"]
        ada.switch(next(each["id"] for each in found if each["name"] == name), True)
    return ada


@pytest.fixture
def page(page):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Europe/Berlin"})
    return page


def connect(page, provider):
    button(page, f"Connect {provider}").click()
    button(page, "Allow").click()


def test_an_event_is_edited_on_its_card_and_created_once_in_google_calendar(page, model, google):
    google.add("Standup", "2030-05-06T12:30Z", "2030-05-06T12:45Z")
    model.will_call("gcal_create_event", title="Review", start="2030-05-06T14:00", attendees="bo@example.com")
    say(page, "Put a review with Bo in my Google calendar on 6 May at two")
    connect(page, "Google")
    card = page.get_by_role("group", name="Create an event")
    expect(card).to_contain_text("Clashes with “Standup”, Mon 6 May 2030, 14:30–14:45.")
    expect(card).to_contain_text("Mon 6 May 2030, 14:00–15:00")
    expect(card).to_contain_text("Europe/Berlin, UTC+02:00")
    expect(card.get_by_role("definition")).to_have_text(["bo@example.com"])
    assert google.writes == []

    google.will_commit_then("drop")
    button(card, "Edit").click()
    card.get_by_label("Start").fill("2030-05-06T15:30")
    button(card, "Approve with changes").click()
    expect(card.get_by_role("alert")).to_contain_text("The end must be later than the start.")
    card.get_by_label("End").fill("2030-05-06T16:00")
    button(card, "Approve with changes").click()
    finished(page)
    expect(card).to_contain_text("Done")
    expect(card.get_by_text("Mon 6 May 2030, 15:30–16:00", exact=True)).to_be_visible()
    times = map(datetime.fromisoformat, ["2030-05-06T13:30Z", "2030-05-06T14:00Z"])
    assert (google.calendar()[1:], google.told) == ([("Review", *times)], ["bo@example.com"])
    assert model.results[0].startswith("The user changed the arguments")
    assert "2030-05-06T15:30" in model.results[0]


def test_a_mail_is_edited_on_its_card_and_sent_once_from_outlook(page, model, graph):
    graph.add_mail("Lunch?", "Are you free at noon?")
    model.will_call("outlook_list_mail")
    model.will_call("outlook_send_mail", to="Bo Li <bo@example.com>", subject="Re: Lunch?", body="Yes.\n\nAda")
    say(page, "Answer Bo's mail in Outlook")
    connect(page, "Microsoft")
    card = page.get_by_role("group", name="Send a mail")
    expect(card).to_contain_text("It is sent from ada@example.org")
    expect(card.get_by_role("definition")).to_have_text(["bo@example.com"])
    assert "Are you free at noon?" in model.results[0]
    assert graph.told == []

    button(card, "Edit").click()
    card.get_by_label("Cc", exact=True).fill("cy@example.com")
    card.get_by_label("Message").fill("Yes, at one.\n\nAda")
    button(card, "Approve with changes").dblclick()
    finished(page)
    expect(card).to_contain_text("Yes, at one.")
    [sent] = graph.folder("sentitems")
    assert (graph.told, sent["body"]["content"]) == (["bo@example.com", "cy@example.com"], "Yes, at one.\n\nAda")
