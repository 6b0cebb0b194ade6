import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.reminders.samples import calendar

GOOD = "UID:good|SUMMARY:Tea"


def post(agenda, path="", **fields):
    return agenda.client.post(f"/reminders{path}", {"key": uuid.uuid4()} | fields, follow=True).text


def test_a_refused_form_keeps_what_was_typed(local):
    page = post(local, title="<b>Tea", due="31 April")
    assert ('value="&lt;b&gt;Tea"' in page, 'value="31 April"' in page, local.listed()) == (True, True, [])


def test_a_second_click_does_not_skip_a_time_and_undo_brings_it_back(agenda):
    post(agenda, title="Pill", due="3pm", repeat="daily")
    path = f"/{agenda.listed()[0]['id']}"
    post(agenda, f"{path}/complete", due="2027-03-10T14:00:00+00:00")
    assert "in the meantime" in post(agenda, f"{path}/complete", due="2027-03-10T14:00:00+00:00")
    assert agenda.dues() == ["Thu 11 Mar 2027, 15:00"]
    post(agenda, f"{path}/reopen")
    assert agenda.rung_by("2027-03-10T15:00") == ["Pill"]


@pytest.mark.parametrize(("do", "undo"), [("delete", "restore"), ("complete", "reopen")])
def test_one_that_is_brought_back_rings(agenda, do, undo):
    path = f"/{agenda.add(due='3pm')['id']}"
    assert f"/reminders{path}/{undo}" in post(agenda, f"{path}/{do}")
    assert agenda.listed() == []
    post(agenda, f"{path}/{undo}")
    assert (agenda.dues(), agenda.rung_by("2027-03-10T15:00")) == (["Wed 10 Mar 2027, 15:00"], ["Call Bo"])


def test_an_edit_keeps_all_that_the_form_does_not_show(agenda):
    times = "DTSTART;TZID=Asia/Tokyo:20260105T090000|DUE;TZID=Asia/Tokyo:20260105T170000|RRULE:FREQ=MONTHLY;BYDAY=1MO"
    agenda.upload(calendar(f"UID:a|SUMMARY:Report|PRIORITY:1|{times}"))
    post(agenda, f"/{agenda.listed()[0]['id']}", title="Figures", due="2026-01-05 09:00", repeat="keep")
    exported = agenda.client.get("/reminders/export").text
    assert [line for line in f"SUMMARY:Figures|PRIORITY:1|{times}".split("|") if line not in exported] == []


def test_the_list_takes_the_same_queries_however_long_it_is(local):
    counts = []
    for more in (1, 30):
        local.upload(calendar(*(f"UID:{number}|SUMMARY:Tea|DUE:20270301T090000Z" for number in range(more))))
        with CaptureQueriesContext(connection) as queries:
            local.client.get("/reminders")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_file_is_imported_once_and_only_what_is_to_come_rings(agenda):
    file = calendar(
        "UID:1|SUMMARY:Old|DUE:20270101T090000Z",
        "UID:2|SUMMARY:Floating|DUE:20270311T100000",
        "UID:3|SUMMARY:Windows|DUE;TZID=Eastern Standard Time:20270311T100000",
        "UID:4|SUMMARY:Lasting|DTSTART:20270312T100000Z|DURATION:PT2H",
        "UID:5|SUMMARY:Done|DUE;VALUE=DATE:20270311|STATUS:COMPLETED",
        "SUMMARY:No id",
    )
    assert "New: 6." in agenda.upload(file)
    assert "New: 0. Updated: 0. Already there: 6." in agenda.upload(file)
    assert "Already there: 6." in agenda.upload(agenda.client.get("/reminders/export").text)
    days = ["Fri 1 Jan 2027, 10:00", "Thu 11 Mar 2027, 10:00", "Thu 11 Mar 2027, 16:00", "Fri 12 Mar 2027, 13:00"]
    assert agenda.dues() == [*days, None]
    assert "Updated: 1." in agenda.upload(calendar("UID:4|SUMMARY:Later|LAST-MODIFIED:20270201T000000Z"))
    assert agenda.rung_by("2027-03-13T00:00") == ["Floating", "Windows"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("Tea, 3pm", "no BEGIN:VCALENDAR"),
        (calendar(), "holds no reminders"),
        (calendar(GOOD, GOOD)[:-30], "cut short"),
        (calendar(GOOD, "UID:b|SUMMARY:Rent|DUE:20270230T090000Z"), "“Rent” cannot be read"),
        (calendar(GOOD, "UID:b|DUE;TZID=Mars:20270330T090000"), "Mars"),
        (calendar(GOOD, "UID:b|DUE:20270330T090000Z|RRULE:FREQ=SECONDLY"), "within a day"),
        (calendar(GOOD, "UID:b|DTSTART:20270330T090000Z|DURATION:P9999999D"), "cannot be read"),
        (calendar(GOOD, "UID:b|DUE:PT1H"), "cannot be read"),
    ],
    ids=range(8),
)
def test_a_broken_file_names_the_cause_and_changes_nothing(local, file, cause):
    assert cause in local.upload(file)
    assert local.listed() == []
