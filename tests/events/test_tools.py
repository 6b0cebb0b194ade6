import json
import re
import uuid
from datetime import datetime

import pytest

from skillhub.connectors.calendars.events import Change
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.needs import NeedsConnection
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.models import StoredEvent
from skillhub.personal.models import Permission
from skillhub.tools.base import ToolError
from skillhub.tools.clock import message_sent
from skillhub.tools.own_calendar import TOOLS
from tests.events.conftest import Diary
from tests.events.samples import GOOGLE, calendar
from tests.transfer.test_public_skills import DATA

SAID = datetime.fromisoformat("2027-03-10T23:59+01:00")
WEEKLY = {"title": "Yoga", "start": "2027-03-15T19:00", "repeat": "weekly", "repeat_until": "2027-04-05"}


def test_phoneclaws_calls_run_unchanged(diary):
    with message_sent(SAID):
        diary.run("create-event", title="Review", start="明天下午两点", end="4pm", location="Room 2", notes="Slides")
        diary.run("create-event", start="tomorrow at 3")
        result = diary.query("tomorrow afternoon")
        assert diary.query("", period="tomorrow", limit=1)["incomplete"].endswith("start=2027-03-11T15:00.")
        assert [diary.query("", **each)["event_count"] for each in ({}, {"days": 2}, {"period": "next_week"})] == [
            0,
            2,
            0,
        ]
        assert "Slides" in diary.run("list-events", period="this_week", include_notes=True, calendar="Work")
    assert (result["busy_minutes"], [each["title"] for each in result["events"]]) == (120, ["Review", "New event"])
    assert result["free_windows"] == ["Thu 11 Mar 2027, 12:00–14:00", "Thu 11 Mar 2027, 16:00–18:00"]
    assert "notes" not in result["events"][0]


@pytest.mark.parametrize(
    ("verb", "given", "pinned"),
    [
        ("create-event", {"start": "tomorrow at 3"}, {"start": "2027-03-11T15:00", "end": "2027-03-11T16:00"}),
        ("create-event", {"start": "next Monday", "end": "Friday"}, {"start": "2027-03-15", "end": "2027-03-20"}),
        (
            "create-event",
            {"start": "Friday", "repeat": "daily", "repeat_until": "April"},
            {"repeat_until": "2027-04-30"},
        ),
        ("free-time", {"start": "下周"}, {"start": "2027-03-15T00:00", "end": "2027-03-22T00:00"}),
        ("query-events", {"start": "today", "end": "Friday"}, {"start": "2027-03-10T00:00", "end": "2027-03-13T00:00"}),
    ],
)
def test_words_count_from_the_message_and_are_pinned_before_the_card(local, verb, given, pinned):
    with message_sent(SAID):
        arguments = local.plan(verb, **given).arguments
    assert pinned.items() <= arguments.items()
    assert local.plan(verb, **arguments).arguments == arguments


def test_an_unclear_time_is_refused_before_any_card(local):
    with pytest.raises(ToolError, match="day first or month first"):
        local.plan("create-event", start="01/02/2027")
    with pytest.raises(ToolError, match="Give the day"):
        local.plan("update-event", event_id="a", title="Tea", start="4pm")


def test_every_tool_waits_for_the_permission(local):
    assert not any(tool.need(local.user) for tool in TOOLS)
    Permission.objects.all().delete()
    assert all(tool.need(local.user) for tool in TOOLS)


def test_one_call_makes_one_event_and_claims_no_invitation(diary):
    asked, key = {"title": "Tea", "start": "2027-03-15T16:00", "attendees": "bo@example.com"}, uuid.uuid4()
    assert all("no mail" in diary.run("create-event", key, **asked) for _ in range(2))
    assert [each["guests"] for each in diary.query("2027-03-15")["events"]] == ["bo@example.com"]
    plan = diary.plan("create-event", **asked)
    assert "no mail" in plan.summary
    assert (plan.effects.risky, plan.effects.sends_out) == (True, not StoredEvent.objects.exists())


def test_a_series_keeps_its_clock_and_its_exceptions(diary):
    diary.run("create-event", **WEEKLY)
    diary.run("delete-event", event_id=diary.id_on("2027-03-22"), title="Yoga")
    diary.run("update-event", event_id=diary.id_on("2027-03-29"), title="Yoga", start="2027-03-30")
    whole = {"event_id": diary.id_on("2027-03-15"), "scope": "series"}
    diary.run("update-event", **whole, title="Yoga", new_title="Gym", start="2027-03-15T21:00")
    assert diary.lines("2027-03-01", "2027-05-01") == [
        "Gym: Mon 15 Mar 2027, 21:00–22:00",
        "Gym: Tue 30 Mar 2027, 19:00–20:00",
        "Gym: Mon 5 Apr 2027, 21:00–22:00",
    ]
    diary.run("delete-event", event_id=diary.id_on("2027-03-30"), title="Gym")
    assert len(diary.lines("2027-03-01", "2027-05-01")) == 2
    diary.run("delete-event", event_id=diary.id_on("2027-03-15"), title="Gym", scope="series")
    assert diary.lines("2027-03-01", "2027-05-01") == []


def test_an_all_day_event_is_on_its_day_in_every_zone(diary):
    diary.run("create-event", title="Leave", start="2027-05-12", repeat="yearly")
    for diary.user.time_zone in ("America/Denver", "Pacific/Kiritimati"):
        assert [diary.query(f"2031-05-{day}")["event_count"] for day in (11, 12, 13)] == [0, 1, 0]


def test_a_change_keeps_what_it_does_not_name_and_never_overwrites_a_newer_one(diary):
    diary.load(GOOGLE)
    own = OwnCalendar(diary.user)
    first, stale = (own.get(diary.id_on("2027-03-22")) for _ in range(2))
    own.update(first, Change(place="Roof; top"), own.zone)
    with pytest.raises(ServiceError, match="changed"):
        own.update(stale, Change(place="Cellar"), own.zone)
    assert diary.client.get("/calendar/export").text.count("BEGIN:VALARM") == 2
    assert diary.query("2027-03-22")["events"][0]["location"] == "Roof; top"


def test_anothers_event_and_a_made_up_id_are_not_found(local, join):
    local.run("create-event", **WEEKLY)
    event_id = local.id_on("2027-03-15")
    assert Diary(bo := join("bo")).lines("2027-03-15") == []
    assert bo.client.get("/calendar/event", {"id": event_id}).status_code == 404
    for wrong in (event_id.replace("0315", "0316"), event_id.replace("0315", "1399"), "\0", "../x"):
        with pytest.raises(ToolError, match="no event"):
            local.run("delete-event", event_id=wrong, title="Yoga")


def test_what_another_program_puts_on_the_server_shows_at_once(remote, dav):
    event = "UID:{0}\nDTSTAMP:20270101T000000Z\nSUMMARY:{0}\nDTSTART:20270322T090000Z\nDTEND:20270322T093000Z\n"
    dav.put("events", "a b~1.ics", calendar(event.format("Tea")))
    dav.put("events", "pills.ics", calendar(event.format("Pills") + "RRULE:FREQ=HOURLY;COUNT=3"))
    unreadable, tea = remote.query("2027-03-22")["events"]
    assert "“Pills” cannot be read. It repeats within a day" in unreadable["title"]
    remote.run("update-event", event_id=tea["id"], title="Tea", new_title="Coffee")
    assert "SUMMARY:Coffee" in dav.items("events")["a b~1.ics"]


def test_a_refused_password_asks_to_reconnect(remote, dav):
    dav.change_password("another")
    with pytest.raises(NeedsConnection):
        remote.query("today")
    assert remote.tool("query").need(remote.user).button == "Reconnect"
    assert "refused the password" in remote.client.get("/calendar").text


@pytest.mark.skipif(not DATA.is_dir(), reason="The public skill files are not on this machine.")
@pytest.mark.parametrize("name", ["SKILL.md", "SKILL.en.md"])
def test_the_calls_that_phoneclaws_own_file_shows_run(local, name):
    calls = re.findall(r"<tool_call>(.*?)</tool_call>", (DATA / "phoneclaw/calendar" / name).read_text(), re.DOTALL)
    results = [
        local.run(each["name"].removeprefix("calendar-"), **each["arguments"]) for each in map(json.loads, calls)
    ]
    assert ("14:00–15:00" in results[0], "free_windows" in results[-1]) == (True, True)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("tomorrow 2-3pm", "11T14:00", "11T15:00"),
        ("7-9pm tomorrow", "11T19:00", "11T21:00"),
        ("tomorrow from 10 to 11am", "11T10:00", "11T11:00"),
        ("Friday 11 to 1pm", "12T11:00", "12T13:00"),
        ("March 12 7-9pm", "12T19:00", "12T21:00"),
        ("Friday 10pm to 2am", "12T22:00", "13T02:00"),
        ("下周三上午10点到11点", "17T10:00", "17T11:00"),
        ("明晚7点到9点", "11T19:00", "11T21:00"),
        ("Friday to Monday", "12", "16"),
        ("tomorrow at ten to three", "11T14:50", "11T15:50"),
        ("tomorrow at quarter to 3pm", "11T14:45", "11T15:45"),
    ],
)
def test_a_start_may_hold_the_end_too(diary, words, start, end):
    with message_sent(SAID):
        pinned = diary.plan("create-event", title="Review", start=words).arguments
    assert (pinned["start"], pinned["end"]) == (f"2027-03-{start}", f"2027-03-{end}")
