import pytest

from skillhub.accounts.models import User


def test_it_rings_once_at_its_time_and_not_again_for_a_new_title(agenda):
    it = agenda.add(due="3pm")
    assert agenda.rung_by("2027-03-10T14:59:59") == []
    assert agenda.rung_by("2027-03-10T15:00") == ["Call Bo"]
    agenda.run("update", **it, new_title="Call Cy")
    agenda.listed()
    assert agenda.rung_by("2027-03-10T15:01") == []
    agenda.run("update", id=it["id"], title="Call Cy", due="4pm")
    assert agenda.rung_by("2027-03-10T16:00") == ["Call Cy"]


def test_a_day_rings_in_the_morning_and_a_late_approval_at_once(agenda):
    agenda.add("Rent", due="tomorrow")
    assert agenda.plan("create", title="Tea", due="2027-03-10T11:55").look.facts["is_past"]
    agenda.add("Tea", due="2027-03-10T11:55")
    assert [agenda.rung_by(f"2027-03-{each}") for each in ("11T08:59", "11T09:00")] == [["Tea"], ["Rent"]]


def test_a_repeat_keeps_its_wall_time_and_missed_ones_ring_once(agenda):
    agenda.add(due="2027-03-20T08:00", repeat="daily")
    rung = [len(agenda.rung_by(f"2027-03-{each}")) for each in ("27T09:00", "28T07:59", "28T08:00", "29T07:59")]
    assert rung == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("given", "dues"),
    [
        ({"due": "2027-03-27T02:30", "repeat": "daily"}, ["Sun 28 Mar 2027, 03:30", "Mon 29 Mar 2027, 02:30"]),
        ({"due": "2028-01-31", "repeat": "monthly"}, ["Tue 29 Feb 2028", "Fri 31 Mar 2028"]),
        ({"due": "2027-03-12", "repeat": "weekly", "repeat_on": "weekdays"}, ["Mon 15 Mar 2027", "Tue 16 Mar 2027"]),
        ({"due": "2027-03-12", "repeat": "weekly", "repeat_every": 2}, ["Fri 26 Mar 2027", "Fri 9 Apr 2027"]),
        ({"due": "2027-03-12", "repeat": "daily", "repeat_count": 3}, ["Sat 13 Mar 2027", "Sun 14 Mar 2027", None]),
        ({"due": "3pm", "repeat": "daily", "repeat_until": "2027-03-11"}, ["Thu 11 Mar 2027, 15:00", None]),
    ],
)
def test_completing_a_series_moves_it_on_until_it_ends(agenda, given, dues):
    it = agenda.add(**given)
    for due in dues:
        agenda.run("complete", **it)
        assert agenda.dues() == ([due] if due else [])


def test_completing_late_skips_to_the_next_time_and_early_silences_this_one(agenda):
    it = agenda.add(due="3pm", repeat="daily")
    agenda.move_to("2027-03-14T16:00")
    assert agenda.run("complete", **it) == "Completed. It is next due Mon 15 Mar 2027, 15:00."
    agenda.run("complete", **it)
    assert [agenda.rung_by(f"2027-03-{day}T15:00") for day in (15, 16)] == [[], ["Call Bo"]]


def test_a_snooze_rings_again_and_leaves_the_series_as_it_was(agenda):
    it = agenda.add(due="3pm", repeat="daily")
    agenda.rung_by("2027-03-10T15:00")
    agenda.client.post(f"/reminders/{it['id']}/snooze", {"for": "10"})
    agenda.listed()
    rung = [len(agenda.rung_by(f"2027-03-{each}")) for each in ("10T15:09", "10T15:11", "11T14:59", "11T15:00")]
    assert rung == [0, 1, 0, 1]


def test_what_is_completed_deleted_or_a_removed_users_stays_silent(agenda):
    agenda.run("complete", **agenda.add(due="3pm"))
    agenda.run("delete", **agenda.add(due="3pm"))
    agenda.add(due="4pm")
    assert agenda.rung_by("2027-03-10T15:00") == []
    User.objects.update(is_active=False)
    assert agenda.rung_by("2027-03-10T16:00") == []


def test_an_idle_look_is_one_query_and_a_crowd_all_ring(local, django_assert_num_queries):
    for number in range(60):
        local.add(str(number), due="3pm")
    with django_assert_num_queries(4):  # Two looks, and the test's own two.
        local.rung_by("2027-03-10T14:00")
    assert sorted(map(int, local.rung_by("2027-03-10T15:00"))) == list(range(60))
