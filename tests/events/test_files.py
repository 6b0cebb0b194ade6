import io
import random
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from django.core.exceptions import ValidationError
from icalendar import Calendar, vRecur

from skillhub.personal.events.ics import files, recurrence
from skillhub.personal.events.models import StoredEvent
from tests.events.samples import APPLE, GOOGLE, OUTLOOK, calendar
from tests.support.files import zipped

ZIPPED = zipped({"ada@example.com.ics": GOOGLE})
SPRING = ("2027-03-20", "2027-05-31")
EXPECTED = {
    GOOGLE: [
        "Standup: Mon 22 Mar 2027, 09:00–09:15",
        "Tea: Tue 23 Mar 2027, 18:00–19:00",
        "Late standup: Tue 30 Mar 2027, 11:00–11:15",
        "Standup: Mon 12 Apr 2027, 09:00–09:15",
    ],
    APPLE: ["Mia’s birthday: Wed 24 Mar 2027, all day", "Call: Thu 25 Mar 2027, 16:00–16:30"],
    OUTLOOK: [
        "New York: Mon 22 Mar 2027, 14:00–15:00",
        "Accounts: Fri 26 Mar 2027, 10:00–11:00",
        "Accounts: Tue 27 Apr 2027, 10:00–11:00",
    ],
}
ONE = "UID:a\nSUMMARY:Odd\nDTSTART:20270322T090000Z\n"


@pytest.mark.parametrize("text", EXPECTED, ids=["google", "apple", "outlook"])
def test_an_export_is_imported_once_and_survives_our_own_export(diary, text):
    assert diary.load(text).added == 2
    assert vars(diary.load(text)) == {"added": 0, "updated": 0, "unchanged": 2, "problem": ""}
    assert diary.lines(*SPRING) == EXPECTED[text]
    exported = diary.client.get("/calendar/export").content
    assert Calendar.from_ical(exported).get_missing_tzids() == set()
    assert max(map(len, exported.splitlines())) <= 75
    before, after = (files.read(io.BytesIO(each), ZoneInfo("Europe/Berlin")) for each in (text.encode(), exported))
    assert {each.uid: each.series for each in before} == {each.uid: each.series for each in after}


def test_only_a_later_version_replaces_an_event(diary):
    diary.load(GOOGLE)
    later = GOOGLE.replace("20201201T", "20201202T").replace(":Standup", ":Sync")
    assert diary.load(later).updated == 1
    assert diary.load(GOOGLE).updated == 0
    diary.run("update-event", event_id=diary.id_on("2027-03-22"), title="Sync", new_title="Mine")
    diary.load(later)
    assert diary.lines("2027-03-22") == ["Mine: Mon 22 Mar 2027, 09:00–09:15"]


@pytest.mark.parametrize(
    "content",
    [
        GOOGLE.replace("\r\n", "\n"),
        GOOGLE.replace("\r\n", "\r"),
        "\ufeff" + GOOGLE.replace("END:VEVENT", "\r\nend:vevent ") + "\r\n\r\n",
        GOOGLE.encode().replace("茶".encode(), b"\xe8\r\n \x8c\xb6"),
        GOOGLE.replace(";TZID=Europe/Berlin", ""),
        GOOGLE.replace("TZID=", "TZID=/mozilla.org/20050126_1/"),
        GOOGLE + GOOGLE,
        GOOGLE.replace("\r\n", "  \r\n").replace("ex  \r\n", "ex\r\n"),
        GOOGLE.replace("BYDAY=MO", "BYDAY= MO").replace("SUMMARY:Tea", "SUMMARY:Tea\r\nRRULE:\r\nX-APPLE-RADIUS=4"),
        ZIPPED,
    ],
    ids=range(10),
)
def test_other_ways_of_saving_a_file(local, content):
    local.load(content)
    assert local.lines(*SPRING) == EXPECTED[GOOGLE]
    [tea] = local.query("2027-03-23", include_notes=True)["events"]
    assert (tea["notes"], tea["declined"]) == ("Bring cups, spoons and 茶", True)


def test_events_with_no_uid_or_the_same_one_are_all_kept_once(local):
    text = calendar(*(f"{uid}SUMMARY:{n}\nDTSTART:2027032{n}" for n, uid in enumerate(["", "", "UID:x\n", "UID:x\n"])))
    assert (local.load(text).added, local.load(text).added) == (4, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Subject,Start Date\n", "not an iCalendar"),
        (GOOGLE[:-100], "cut short"),
        (GOOGLE.replace("END:VEVENT", "", 1), "BEGIN:VEVENT has no END"),
        (GOOGLE.encode("utf-16"), "not UTF-8"),
        (ZIPPED[:-30], "zip is damaged"),
        (calendar(), "no events"),
        (GOOGLE + calendar("UID:a\nSUMMARY:Odd"), "“Odd”.*no start"),
        (GOOGLE + calendar(ONE.replace("0322", "0230")), "“Odd”.*DTSTART is not valid"),
        (calendar(ONE + "DTEND:20270321T090000Z"), "ends before"),
        (calendar(ONE + "BEGIN;X=1:VTIMEZONE\nEND;X=1:VTIMEZONE"), "definition inside"),
        (calendar(ONE + "just words"), "line"),
        (calendar("UID:a\nDTSTART;TZID=Mars/Base:20270322T090000"), "Mars/Base"),
        (calendar(ONE + "RRULE:FREQ=SECONDLY"), "within a day"),
        (calendar(ONE + "RRULE:FREQ=DAILY;BYHOUR=1,2,3"), "within a day"),
        (calendar(ONE + "RRULE:FREQ=DAILY;INTERVAL=0"), "INTERVAL"),
        (calendar(ONE + "RRULE:FREQ=MONTHLY;BYDAY=40MO"), "BYDAY"),
        (calendar(ONE + "RRULE:FREQ=DAILY\nDURATION:P9000D"), "more than a year"),
        (calendar(ONE + "DURATION:P999999999D"), "cannot be read"),
    ],
    ids=lambda each: each[:20] if len(each) < 40 else "",
)
def test_a_broken_file_names_the_cause_and_changes_nothing(local, content, cause):
    with pytest.raises(ValidationError, match=cause):
        local.load(content)
    assert not StoredEvent.objects.exists()


def test_a_changed_event_that_was_deleted_later_stays_deleted(local):
    local.load(GOOGLE.replace("20270405T", "20270329T").replace("SUMMARY:Standup", "SEQUENCE:2"))
    assert local.lines("2027-03-29", "2027-03-30") == []


def test_limits(local, monkeypatch):
    monkeypatch.setattr(files, "SPARE_SECONDS", -1)
    with pytest.raises(ValidationError, match="take too long"):
        local.load(GOOGLE)
    monkeypatch.setattr(files, "MAX_BYTES", 500)
    with pytest.raises(ValidationError, match="larger than"):
        local.load(ZIPPED)


@pytest.mark.parametrize("frequency", ["DAILY", "MONTHLY", "YEARLY"])
def test_a_rule_that_never_matches_gives_only_its_start(local, frequency):
    local.load(calendar(f"{ONE}RRULE:FREQ={frequency};BYMONTH=2;BYMONTHDAY=30;COUNT=999999999"))
    assert local.query("2027-01-01", "2027-12-31")["event_count"] == 1


def test_rules_fall_on_the_days_that_dateutil_gives():
    chance = random.Random(6)
    extras = {
        "DAILY": ["", ";BYDAY=MO,FR", ";BYMONTH=1,6", ";BYMONTHDAY=-1,15"],
        "WEEKLY": ["", ";BYDAY=SU,TU", ";BYDAY=SU,MO;WKST=SU", ";BYMONTH=3"],
        "MONTHLY": ["", ";BYDAY=-1FR", ";BYMONTHDAY=31", ";BYDAY=MO,TU;BYSETPOS=2,-1", ";BYDAY=FR;BYMONTHDAY=13"],
        "YEARLY": ["", ";BYMONTH=5;BYDAY=2SU", ";BYYEARDAY=100", ";BYWEEKNO=20;BYDAY=MO", ";BYMONTH=1,7"],
    }
    for _ in range(300):
        frequency = chance.choice(list(extras))
        text = f"FREQ={frequency};INTERVAL={chance.choice([1, 2, 5])}{chance.choice(extras[frequency])}"
        start = rrulestr(text, dtstart=datetime.combine(date(2020, 1, 1) + timedelta(chance.randrange(999)), time()))[0]
        text += chance.choice(
            ["", ";COUNT=1", ";COUNT=2", ";COUNT=30", ";UNTIL=20240229"] if start.year < 2024 else [""]
        )
        since = start + timedelta(chance.randrange(-9, 700))
        until = since + timedelta(chance.randrange(500))
        expected = [each.date() for each in rrulestr(text, dtstart=start).between(since, until, inc=True)]
        rule = recurrence.read(vRecur.from_ical(text), start.date(), ZoneInfo("UTC"))
        assert list(rule.days(since.date(), until.date())) == expected, (text, start)
