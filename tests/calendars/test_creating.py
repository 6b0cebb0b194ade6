import random
import uuid
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from skillhub.connectors.calendars.repeats import ORDINALS
from skillhub.engine.schema import check_arguments
from skillhub.tools.base import OutcomeUnknown, ToolError

DENTIST = {"title": "Dentist", "start": "2030-05-06T09:00"}
at = datetime.fromisoformat


def starts(server):
    return [start for _, start, _ in server.calendar()]


def test_the_arguments_of_anylm_skills_work(tools, server):
    given = {"end": "2030-05-06T09:45:00", "attendees": "bo@example.com,cy@example.com", tools.notes: "Bring X-rays"}
    result = tools.run("create_event", **DENTIST, **given)
    assert server.calendar() == [("Dentist", at("2030-05-06T07:00Z"), at("2030-05-06T07:45Z"))]
    assert server.told == ["bo@example.com", "cy@example.com"]
    assert result.startswith('Created "Dentist": Mon 6 May 2030, 09:00–09:45 (Europe/Berlin).')
    [event] = tools.listed("2030-05-06")
    assert event["notes"] == "Bring X-rays"
    assert result.endswith(event["id"])


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/Zurich"])
def test_a_weekly_event_keeps_its_local_time_when_the_clocks_change(tools, server, zone):
    tools.user.time_zone = zone
    asked = {"title": "Standup", "start": "2027-03-22T09:00", "repeat": "weekly", "repeat_until": "2027-03-29"}
    facts = tools.plan("create_event", **asked).look.facts
    assert (facts["zone"], facts["repeat"]) == (f"{zone}, UTC+01:00", "Every week on Monday, until Mon 29 Mar 2027")
    tools.run("create_event", **asked)
    assert starts(server) == [at("2027-03-22T08:00Z"), at("2027-03-29T07:00Z")]


def test_where_outlook_knows_no_such_zone_one_event_goes_in_utc_and_a_series_is_refused(outlook):
    outlook.user.time_zone = "Australia/Lord_Howe"
    with pytest.raises(ToolError, match="TimeZone"):
        outlook.run("create_event", **DENTIST, repeat="weekly")
    outlook.run("create_event", **DENTIST)
    assert starts(outlook.server) == [at("2030-05-06T09:00+10:30")]


@pytest.mark.parametrize(("end", "days"), [(None, 1), ("2027-05-12", 1), ("2027-05-13", 1), ("2027-05-15", 3)])
def test_the_end_date_of_an_all_day_event_is_exclusive(tools, server, end, days):
    tools.user.time_zone = "America/Denver"
    tools.run("create_event", title="Leave", start="2027-05-12", end=end)
    assert server.calendar() == [("Leave", date(2027, 5, 12), date(2027, 5, 12 + days))]


@pytest.mark.parametrize(
    "start", ["2030-05-06T09:00", " 2030-05-06 09:00:00", "2030-05-06t07:00:00.000z", "2030-05-06T03:00-0400"]
)
def test_every_spelling_of_a_time_is_pinned_as_the_local_one(gcal, start):
    pinned = gcal.plan("create_event", title="Dentist", start=start).arguments
    assert pinned == DENTIST | {"end": "2030-05-06T10:00", "time_zone": "Europe/Berlin"}


def test_what_was_approved_stays_the_same_if_the_user_travels(tools, server):
    pinned = tools.plan("create_event", **DENTIST).arguments
    tools.user.time_zone = "Asia/Tokyo"
    assert tools.plan("create_event", **pinned).look.facts["at_home"] == "Mon 6 May 2030, 16:00–17:00"
    tools.run("create_event", **pinned)
    assert starts(server) == [at("2030-05-06T07:00Z")]


@pytest.mark.parametrize(("offset", "meant"), [("", "+02:00"), ("+02:00", "+02:00"), ("+01:00", "+01:00")])
def test_a_time_that_happens_twice_keeps_its_offset(tools, server, offset, meant):
    plan = tools.plan("create_event", title="Shift", start=f"2030-10-27T02:30{offset}")
    assert (plan.arguments["start"], plan.look.facts["twice"]) == (f"2030-10-27T02:30{meant}", True)
    tools.run("create_event", **plan.arguments)
    start = at(f"2030-10-27T02:30{meant}")
    assert server.calendar() == [("Shift", start, start + timedelta(hours=1))]


def test_planning_pinned_arguments_changes_nothing_and_they_fit_the_schema(outlook):
    chance, tool = random.Random(7), outlook.tool("create_event")
    for _ in range(200):
        outlook.user.time_zone = chance.choice(["Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "UTC"])
        night = chance.choice(["2030-03-30", "2030-04-06", "2030-09-07", "2030-10-05", "2030-10-26"])
        start = at(f"{night}T12:00Z") + timedelta(minutes=30 * chance.randrange(40))
        plan = outlook.plan("create_event", title=" A\n", start=start.isoformat(), attendees=["Bo <bo@example.com>"])
        assert outlook.plan("create_event", **plan.arguments) == plan
        check_arguments(tool.parameters, plan.arguments)
        shown = at(plan.arguments["start"])
        assert shown.replace(tzinfo=shown.tzinfo or ZoneInfo(outlook.user.time_zone)).timestamp() == start.timestamp()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"start": "2030-03-31T02:30"}, "no 02:30 on 2030-03-31 in Europe/Berlin"),
        ({"start": "tomorrow after lunch"}, "not a date or time"),
        ({"start": None}, "start: Input should be a valid string"),
        ({"end": "2030-05-06T09:00"}, "later than the start"),
        ({"end": "2030-05-07"}, "both be dates"),
        ({"time_zone": "EST"}, "not the name of a time zone"),
        ({"time_zone": "../../etc/passwd"}, "not the name of a time zone"),
        ({"title": " "}, "title: it cannot be empty"),
        ({"attendees": "Bo"}, '"Bo" is not a mail address'),
        ({"colour": "red"}, "colour"),
        ({"repeat_count": 3}, "Say how the event repeats"),
        ({"repeat": "weekly", "repeat_on": "Tue"}, "Monday 2030-05-06 does not fit"),
        ({"repeat": "weekly", "repeat_on": "T"}, "not a day of the week"),
        ({"repeat": "weekly", "repeat_on": "first Mon"}, "A weekly event"),
        ({"repeat": "monthly", "repeat_on": "Mon"}, "a monthly one"),
        ({"repeat": "daily", "repeat_until": "2030-05-05"}, "before the first"),
        ({"repeat": "daily", "repeat_until": "2030-06-01", "repeat_count": 3}, "not both"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause_before_any_card(gcal, given, cause):
    with pytest.raises(ToolError, match=cause):
        gcal.plan("create_event", **DENTIST | given)


@pytest.mark.parametrize(
    ("first", "rule", "words", "later"),
    [
        ("2030-05-09", {"repeat": "daily", "repeat_on": "weekdays"}, "Thursday and Friday", "2030-05-10 2030-05-13"),
        (
            "2030-05-08",
            {"repeat": "weekly", "repeat_every": 2, "repeat_on": "we & Sundays"},
            "2 weeks",
            "2030-05-12 2030-05-22",
        ),
        ("2030-01-31", {"repeat": "monthly"}, "day 31 (or the last day of a shorter month)", "2030-02-28 2030-03-31"),
        (
            "2030-05-31",
            {"repeat": "monthly", "repeat_on": "the last Friday"},
            "the last Friday",
            "2030-06-28 2030-07-26",
        ),
        ("2028-02-29", {"repeat": "yearly"}, "year on 29 February", "2029-02-28 2030-02-28"),
        ("2030-11-28", {"repeat": "yearly", "repeat_on": "4th Thu"}, "Thursday of November", "2031-11-27 2032-11-25"),
    ],
)
def test_a_repeat_rule_means_what_the_card_says(tools, server, first, rule, words, later):
    assert words in tools.run("create_event", title="Again", start=first, repeat_count=3, **rule)
    assert [day.isoformat() for day in starts(server)] == [first, *later.split()]


def test_both_services_get_the_same_dates_from_any_rule(gcal, outlook):
    chance = random.Random(11)
    for _ in range(30):
        day, repeat = date(2030, 1, 1) + timedelta(days=chance.randrange(365)), chance.choice(["weekly", "monthly"])
        days = f"{day:%a}, Sun" if repeat == "weekly" else f"{ORDINALS.get((day.day + 6) // 7, 'last')} {day:%A}"
        rule = {"repeat": repeat, "repeat_every": chance.randint(1, 3), "repeat_on": chance.choice([days, ""])}
        rule["repeat_until"] = (day + timedelta(days=chance.choice([42, 84, 365]))).isoformat()
        start = f"{day}{chance.choice(['', 'T00:15', 'T23:45'])}"
        for each in (gcal, outlook):
            each.server.reset()
            each.run("create_event", title="Again", start=start, **rule)
        assert gcal.server.calendar() == outlook.server.calendar() != []


@pytest.mark.parametrize("mishap", ["drop", 503])
def test_a_create_whose_reply_is_lost_makes_one_event_and_one_invitation(tools, server, mishap):
    server.will_commit_then(mishap)
    assert tools.run("create_event", **DENTIST, attendees="bo@example.com").startswith("Created")
    assert (len(server.writes), len(server.calendar()), server.told) == (2, 1, ["bo@example.com"])


def test_one_call_makes_one_event_however_often_it_runs_and_two_calls_make_two(tools, server):
    call_id = uuid.uuid4()
    results = [tools.run("create_event", call_id, **DENTIST, location=place) for place in ("Here", "Here", "There")]
    assert len(set(results)) == len(server.calendar()) == 1
    tools.run("create_event", **DENTIST)
    assert len(server.calendar()) == 2


@pytest.mark.parametrize(("status", "code"), [(503, "down"), (403, "forbidden"), (400, "invalid")])
def test_a_create_that_cannot_be_confirmed_is_unknown_not_failed(tools, server, status, code):
    server.will_commit_then("drop")
    for _ in range(3):
        server.will_fail(status, code)
    with pytest.raises(OutcomeUnknown):
        tools.run("create_event", **DENTIST)
    assert len(server.calendar()) == 1


def test_google_does_not_report_an_event_that_was_deleted_in_between(gcal):
    call_id = uuid.uuid4()
    gcal.run("create_event", call_id, **DENTIST)
    gcal.run("delete_event", event_id=call_id.hex, title="Dentist")
    with pytest.raises(ToolError, match="deleted since"):
        gcal.run("create_event", call_id, **DENTIST)


def test_notes_reach_guests_as_the_text_that_the_card_showed(tools, server):
    notes = '<a href="https://example.net">Agenda</a> &amp; more'
    tools.run("create_event", **DENTIST, **{tools.notes: notes})
    assert tools.listed("2030-05-06")[0]["notes"] == notes


def test_clashes_are_what_is_busy_and_overlaps(tools, server):
    server.add("Before", "2030-05-06T06:00Z", "2030-05-06T07:00Z")
    server.add("Optional", "2030-05-06T07:00Z", "2030-05-06T08:00Z", free=True)
    server.add("Review", "2030-05-20T07:30Z", "2030-05-20T09:00Z")
    assert tools.remarks("create_event", **DENTIST) == ["No clashes at this time."]
    assert tools.remarks("create_event", **DENTIST, repeat="weekly") == [
        "Clashes with “Review”, Mon 20 May 2030, 09:30–11:00.",
        "Only the first 8 weeks were checked.",
    ]
    assert "are in Asia/Tokyo" in tools.remarks("create_event", **DENTIST, time_zone="Asia/Tokyo")[-1]
    assert tools.remarks("create_event", title="Old", start="2020-05-06")[0] == "This time is in the past."
    assert server.writes == []
