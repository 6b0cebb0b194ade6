"""The client, against Radicale."""

from datetime import UTC, datetime

import pytest

from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav.collection import chosen, need
from skillhub.connectors.needs import NeedsConnection


def component(kind, uid, *lines):
    inner = [f"BEGIN:{kind}", f"UID:{uid}", "DTSTAMP:20300101T000000Z", *lines, f"END:{kind}"]
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *inner, "END:VCALENDAR", ""])


def event(uid, day, title="牙医"):
    return component("VEVENT", uid, f"SUMMARY:{title}", f"DTSTART:203005{day:02}T090000Z", "DURATION:PT1H")


def test_only_what_was_chosen_is_used(ada, join, dav):
    assert chosen(ada, "events") is None
    dav.connect(ada, "events")
    assert (chosen(ada, "events").origin, chosen(ada, "contacts")) == (dav.server.url, None)
    assert chosen(join("bo"), "events") is None


def test_items_are_written_once_and_never_over_a_newer_version(ada, dav):
    dav.connect(ada)
    calendar, name = chosen(ada, "events"), "a b@c&d.ics"
    assert [calendar.create(name, event("a", 6)), calendar.create(name, event("a", 7))] == [True, False]
    first = calendar.get(name)
    assert (calendar.etags(), "SUMMARY:牙医" in first.text) == ({name: first.etag}, True)
    calendar.replace(first, event("a", 6, "Moved"))
    for stale in (lambda: calendar.replace(first, event("a", 8)), lambda: calendar.delete(name, first.etag)):
        with pytest.raises(ServiceError, match="changed there") as refusal:
            stale()
        assert refusal.value.status == 412
    assert "Moved" in dav.items("events")[name]
    assert [calendar.delete(name), calendar.delete(name), calendar.get(name)] == [True, False, None]


def test_events_are_found_by_time_and_tasks_all_together(ada, dav):
    dav.connect(ada)
    dav.put("events", "a.ics", event("a", 6))
    dav.put("events", "b.ics", event("b", 20))
    dav.put("reminders", "t.ics", component("VTODO", "t", "SUMMARY:Milk"))
    calendar, week = chosen(ada, "events"), (datetime(2030, 5, 5, tzinfo=UTC), datetime(2030, 5, 12, tzinfo=UTC))
    assert ([each.name for each in calendar.events(*week)], len(calendar.events())) == (["a.ics"], 2)
    assert list(chosen(ada, "reminders").task_etags()) == ["t.ics"]


@pytest.mark.parametrize("name", ["", "..", "../book/a.vcf"])
def test_a_name_stays_inside_its_collection(ada, dav, name):
    dav.connect(ada)
    with pytest.raises(ServiceError, match="not an id"):
        chosen(ada, "events").delete(name)


def test_a_refused_password_asks_to_reconnect_and_is_not_tried_again(ada, dav):
    account = dav.connect(ada)
    dav.change_password("another")
    with pytest.raises(NeedsConnection, match="refused the password"):
        chosen(ada, "events").events()
    assert need(ada, "contacts").state == "Reconnect"
    dav.change_password(account.password)
    with pytest.raises(NeedsConnection):
        chosen(ada, "events").events()
