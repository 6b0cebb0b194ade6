"""Throttling, errors, and what each tool tells the policy and the card."""

import pytest
from django.template.loader import render_to_string

from skillhub.connectors.clients import session
from skillhub.connectors.needs import NeedsConnection
from skillhub.engine.policy import Call, ChatFacts, Verdict, decide
from skillhub.tools.base import OutcomeUnknown, ToolError
from tests.support.pauses import pauses_of
from tests.support.processes import free_port

DENTIST = {"title": "Dentist", "start": "2030-05-06T09:00"}
NAMED = {"event_id": "abc", "title": "Dentist"}
MAIL = {"to": "bo@example.com", "subject": "Hi", "body": "Hello"}


def test_throttling_is_waited_out(tools, server):
    for _ in range(4):
        server.will_throttle()
    tools.run("create_event", **DENTIST)
    assert (len(server.received), len(server.calendar())) == (5, 1)


def test_outlooks_wait_is_kept_to_or_else_reported_at_once(outlook, monkeypatch):
    outlook.server.will_throttle("0.6")
    pauses = pauses_of(session, monkeypatch)
    outlook.run("list_events")
    assert pauses == [0.6]
    outlook.server.will_throttle("3600")
    with pytest.raises(ToolError, match="limiting requests") as raised:
        outlook.run("send_mail", **MAIL)
    assert not isinstance(raised.value, OutcomeUnknown)
    assert pauses == [0.6]


def test_endless_throttling_ends_within_the_deadline(gcal):
    gcal.seconds = 1
    for _ in range(50):
        gcal.server.will_throttle()
    with pytest.raises(ToolError, match=r"limiting requests|time"):
        gcal.run("list_events")
    assert len(gcal.server.received) < 9


def test_a_read_outlasts_two_server_errors_and_an_expired_token(tools, server):
    server.will_fail(500, "backendError")
    server.will_fail(503, "backendError")
    server.accounts.expire_access_tokens()
    assert tools.run("list_events").startswith("There are no events")


def test_a_dead_grant_asks_to_reconnect(tools, server):
    server.accounts.revoke_all()
    with pytest.raises(NeedsConnection):
        tools.run("create_event", **DENTIST)


def test_a_service_out_of_reach_is_a_plain_failure(outlook, settings):
    settings.SERVICE_URLS |= {outlook.server.documented_origin: f"http://127.0.0.1:{free_port()}"}
    with pytest.raises(ToolError, match="Could not connect") as raised:
        outlook.run("send_mail", **MAIL)
    assert not isinstance(raised.value, OutcomeUnknown)


@pytest.mark.parametrize(
    ("prefix", "status", "code", "advice"),
    [
        ("gcal", 403, "accessNotConfigured", "administrator must enable"),
        ("gcal", 403, "insufficientPermissions", "Reconnect"),
        ("outlook", 403, "ErrorAccessDenied", "Reconnect"),
        ("outlook", 404, "MailboxNotEnabledForRESTAPI", "no mailbox"),
    ],
)
def test_a_final_error_says_what_to_do_and_is_not_retried(connected, prefix, status, code, advice):
    tools = connected(prefix)
    tools.server.will_fail(status, code)
    with pytest.raises(ToolError, match=advice):
        tools.run("delete_event", **NAMED)
    assert len(tools.server.received) == 1


def test_a_link_to_another_site_is_not_followed(outlook, elsewhere):
    outlook.server.link_origin, outlook.server.has_empty_pages = elsewhere.origin, True
    with pytest.raises(ToolError, match="another site"):
        outlook.run("list_mail")
    assert elsewhere.received == []


@pytest.mark.parametrize(
    ("verb", "arguments", "verdict"),
    [
        ("list_events", {}, Verdict.RUN),
        ("free_time", {}, Verdict.RUN),
        ("search_mail", {"query": "tea"}, Verdict.RUN),
        ("read_mail", {"message_id": "abc"}, Verdict.RUN),
        ("create_event", DENTIST, Verdict.ASK_RISKY),
        ("draft_mail", MAIL, Verdict.ASK_RISKY),
        ("create_event", DENTIST | {"attendees": "bo@example.com"}, Verdict.ASK_LEAK),
        ("update_event", NAMED | {"body": "Private"}, Verdict.ASK_LEAK),
        ("delete_event", NAMED, Verdict.ASK_LEAK),
        ("send_mail", MAIL, Verdict.ASK_LEAK),
    ],
)
def test_after_a_read_whatever_reaches_other_people_is_a_possible_leak(outlook, verb, arguments, verdict):
    chat = ChatFacts(frozenset({outlook.plan("list_mail").effects.origin}))
    effects = outlook.plan(verb, **arguments).effects
    assert decide(Call(effects), chat) is verdict
    assert effects.reads_private == effects.returns_outside == (verdict is Verdict.RUN) != effects.writes


def test_the_cards_show_every_value_whole_as_text_with_hidden_characters_revealed(outlook):
    def odd(name):
        return f"<i>{name}\u202e"

    texts = {name: odd(name) for name in ("title", "location")} | {"body": "word " * 1000 + odd("body")}
    changes = {"event_id": odd("event_id"), "new_title": odd("new_title"), "remove_attendees": "cy@example.com"}
    for verb, arguments in [
        ("create_event", DENTIST | texts | {"attendees": "bo@example.com"}),
        ("update_event", texts | changes | {"add_attendees": "bo@example.com"}),
        ("delete_event", {"event_id": odd("event_id"), "title": odd("title")}),
        (
            "send_mail",
            MAIL | {"cc": "cy@example.com", "bcc": "di@example.com", "subject": odd("s"), "body": texts["body"]},
        ),
    ]:
        look = outlook.plan(verb, **arguments).look
        html = render_to_string(f"cards/{look.template}.html", {"facts": look.facts})
        for value in (value for name, value in arguments.items() if name != "start"):
            shown = value.replace("<i>", "&lt;i&gt;").replace("\u202e", '<mark class="invisible">U+202E</mark>')
            assert shown in html
