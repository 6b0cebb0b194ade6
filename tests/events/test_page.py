import re
import uuid
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.events.samples import GOOGLE

SPRING = ("2027-03-20", "2027-05-31")


def add(diary, **fields):
    given = {"key": uuid.uuid4(), "title": "Tea", "day": "2027-03-22", "zone": "Europe/Berlin"}
    return diary.client.post("/calendar/new", given | fields, follow=True)


def save(diary, event_id, **edits):
    form = diary.client.get("/calendar/event", {"id": event_id}).context["form"]
    shown = {field.name: field.value() or "" for field in form}
    return diary.client.post(f"/calendar/event?id={event_id}", shown | edits, follow=True)


def test_an_event_is_added_found_and_corrected_and_stays_text(diary):
    page = add(diary, title="<b>Tea</b> Ärger", start="23:00", last_day="2027-03-23", end="01:00").text
    assert ("&lt;b&gt;Tea" in page, "<b>" in page, "23:00–…" in page, "…–01:00" in page) == (True, False, True, True)
    assert [len(diary.client.get("/calendar", {"q": q}).context["rows"]) for q in ("ärger TEA", "%", "\0")] == [1, 0, 0]
    save(diary, diary.id_on("2027-03-22"), title="Trip", start="", end="")
    assert diary.lines(*SPRING) == ["Trip: Mon 22 Mar 2027 to Tue 23 Mar 2027, all day"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"day": "2027-02-30"}, "valid date"),
        ({"day": "2027-03-28", "start": "02:30"}, "clocks go forward"),
        ({"start": "10:00", "end": "09:00"}, "later than the start"),
        ({"guests": "bo"}, "not a mail address"),
        ({"repeat": "daily", "until": "2027-01-01"}, "end before"),
        ({"repeat": "daily", "last_day": "2030-01-01"}, "more than a year"),
    ],
)
def test_a_mistake_is_named_and_the_text_is_kept(local, fields, cause):
    page = add(local, notes="Long thoughts", **fields).text
    assert (cause in page, "Long thoughts" in page, local.lines(*SPRING)) == (True, True, [])


@pytest.mark.parametrize(("day", "whole"), [("22", False), ("23", False), ("30", False), ("22", True)])
def test_a_deletion_can_be_undone(diary, day, whole):
    diary.load(GOOGLE)
    before, event_id = diary.lines(*SPRING), diary.id_on(f"2027-03-{day}")
    page = diary.client.post(f"/calendar/event/delete?id={event_id.split('~')[0] if whole else event_id}", follow=True)
    assert len(diary.lines(*SPRING)) == (1 if whole else 3)
    diary.client.post(unescape(re.search(r'action="(/calendar/deleted/[^"]+)', page.text)[1]))
    assert diary.lines(*SPRING) == before


def test_a_series_is_ended_moved_and_made_single(diary):
    diary.load(GOOGLE)
    series = diary.id_on("2027-03-22").split("~")[0]
    save(diary, series, until="2027-03-25")
    assert len(diary.lines(*SPRING)) == 2
    assert "choose again" in save(diary, series, day="2027-03-24").text
    save(diary, series, day="2027-03-24", repeat="daily")
    assert [line[9:15] for line in diary.lines("2027-03-24", SPRING[1])] == ["Wed 24", "Thu 25"]
    save(diary, series, repeat="")
    assert diary.lines("2027-03-24", SPRING[1]) == ["Standup: Wed 24 Mar 2027, 09:00–09:15"]


def test_an_upload_says_what_it_did(local):
    def upload(text):
        return local.client.post("/calendar/upload", {"file": SimpleUploadedFile("a.ics", text.encode())}, follow=True)

    assert "Nothing was imported from this file. It is cut short" in upload(GOOGLE[:-50]).text
    assert "New: 2. Updated: 0. Already there: 0." in upload(GOOGLE).text
