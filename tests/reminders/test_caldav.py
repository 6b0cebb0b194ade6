"""What the user's other programs do to the list."""

import uuid

import pytest

from skillhub.connectors.dav.models import Place
from skillhub.personal.reminders import copying
from skillhub.tools.base import ToolError
from tests.reminders.samples import calendar


def task(uid, due, more="STATUS:NEEDS-ACTION"):
    return calendar(f"UID:{uid}|SUMMARY:{uid}|DUE;TZID=Europe/Berlin:202703{due}00|{more}")


@pytest.fixture
def sweep(remote, monkeypatch):
    monkeypatch.setattr(copying, "enqueue_on_commit", lambda _task, user_id: copying.refresh_unasked(user_id))

    def sweep(local):
        remote.move_to(local)
        copying.sweep_task_lists()
        return remote.rung_by(local)

    return sweep


def test_a_reminder_is_a_task_on_the_server(remote, dav):
    it = remote.add(due="3pm")
    (text,) = dav.items("reminders").values()
    assert "DUE;TZID=Europe/Berlin:20270310T150000" in text
    remote.run("complete", **it)
    assert "STATUS:COMPLETED" in str(dav.items("reminders"))
    remote.run("delete", **it)
    assert dav.items("reminders") == {}


def test_tasks_from_elsewhere_ring_without_anyone_looking(dav, sweep):
    for uid, due in {"old": "01T0900", "kept": "10T1500", "done": "10T1500", "gone": "10T1500"}.items():
        dav.put("reminders", f"{uid}.ics", task(uid, due))
    assert sweep("2027-03-10T12:00") == []
    dav.put("reminders", "soon.ics", task("soon", "10T1201"))
    dav.put("reminders", "done.ics", task("done", "10T1500", "STATUS:COMPLETED"))
    dav.delete("reminders", "gone.ics")
    assert [sweep(f"2027-03-10T{each}") for each in ("12:03", "15:00", "15:05")] == [["soon"], ["kept"], []]


def test_a_change_made_elsewhere_meanwhile_is_kept(remote, dav):
    dav.put("reminders", "a.ics", task("a", "11T0900"))
    (it,) = remote.listed()
    dav.put("reminders", "a.ics", task("a", "11T0900", "PRIORITY:1"))
    remote.run("update", id=it["id"], title="a", notes="Soon")
    assert {"PRIORITY:1", "DESCRIPTION:Soon"} <= set(dav.items("reminders")["a.ics"].splitlines())
    dav.delete("reminders", "a.ics")
    with pytest.raises(ToolError, match="has been deleted"):
        remote.run("complete", id=it["id"], title="a")


def test_a_task_that_cannot_be_read_is_named_and_hides_no_other(remote, dav):
    dav.put("reminders", "a.ics", task("a", "11T0900"))
    dav.put("reminders", "b.ics", task("water", "11T0900", "RRULE:FREQ=HOURLY;COUNT=3"))
    assert "could not be read" in remote.run("list")
    assert len(remote.listed()) == 1
    assert "“water” cannot be read" in remote.client.get("/reminders").text


def test_with_a_refused_password_the_copy_still_rings_and_typed_text_is_kept(remote, dav, sweep):
    remote.add(due="3pm")
    dav.change_password("another")
    assert sweep("2027-03-10T15:00") == ["Call Bo"]
    page = remote.client.post("/reminders", {"key": uuid.uuid4(), "title": "Tea"}).text
    assert ("refused the password" in page, 'value="Tea"' in page) == (True, True)


def test_skillhubs_own_stay_when_a_list_is_chosen_and_its_tasks_go_with_it(local, dav):
    local.add("Own", due="3pm")
    dav.connect(local.user, "reminders")
    local.add("Theirs", due="3pm")
    assert (len(local.listed()), len(dav.items("reminders"))) == (2, 1)
    Place.objects.update(is_chosen=False)
    assert (len(local.listed()), local.rung_by("2027-03-10T15:00")) == (1, ["Own"])
