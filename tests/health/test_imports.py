from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.personal.health import actions, summaries, sweep, tasks
from skillhub.personal.health.models import Block, Chunk, Import, Summary
from tests.support.files import zipped
from tests.support.health import days, export, record, sleep, steps, upload, workout

OLD = [record("BodyMass", 70, "kg", "01 07:00"), steps(100, "07 08:00"), steps(9999, "08 08:00"), steps(30, "09 08:00")]
FIRST = export(*OLD, made="09 09:00")
# The wrong count was deleted on the phone, and the 9th went on.
SECOND = export(*OLD[:2], OLD[3], steps(70, "09 23:30"), steps(5, "10 08:00"))


def swept():
    for _ in sweep._purging():
        pass
    return [model.objects.count() for model in (Import, Chunk, Block, Summary)]


def age(**how_much):
    then = timezone.now() - timedelta(**how_much)
    Import.objects.update(touched_at=then)
    Import.objects.exclude(deleted_at=None).update(deleted_at=then)


def test_a_second_import_adds_only_what_is_new_and_says_so(ada):
    first = upload(ada, zipped({"apple_health_export/export.xml": FIRST}))
    assert (first["state"], first["percent"], first["new_days"], Chunk.objects.count()) == ("done", 100, 4, 0)
    again = upload(ada, FIRST)
    assert (again["new_days"], again["changed_days"], Block.objects.count()) == (0, 0, 2)
    second = upload(ada, SECOND)
    assert (second["new_days"], second["changed_days"], Block.objects.count()) == (1, 2, 3)
    assert days(ada, "steps") == {7: 100, 9: 100, 10: 5}
    page = " ".join(ada.client.get("/health").text.split())
    assert ("It held nothing new." in page, "Added data for 1 day. Updated 2 days." in page) == (True, True)


def test_an_older_export_does_not_undo_a_newer_and_each_can_be_deleted(ada):
    second = upload(ada, SECOND)
    assert upload(ada, FIRST)["changed_days"] == 0
    assert ada.api("delete", f"health/imports/{second['id']}").status_code == 204
    assert swept() == [1, 0, 2, 0]
    assert (days(ada, "steps"), days(ada, "weight")) == ({7: 100, 8: 9999, 9: 30}, {1: 70})


def test_a_table_beside_an_export_is_not_added_to_it_and_can_be_corrected(ada):
    upload(ada, SECOND)
    upload(ada, "date,steps\n2020-03-05,1\n2020-03-06,2\n2020-03-07,90\n2020-03-09,120\n")
    upload(ada, "date,steps\n2020-03-05,0\n2020-03-07,90\n")
    assert days(ada, "steps") == {5: 0, 6: 2, 7: 100, 9: 120, 10: 5}


def test_another_zone_moves_samples_and_leaves_a_tables_dates(ada):
    upload(ada, SECOND)
    upload(ada, "date,steps\n2020-03-05,1\n")
    User.objects.update(time_zone="Asia/Kolkata")
    assert days(ada, "steps") == {5: 1, 7: 100, 9: 30, 10: 75}
    User.objects.update(time_zone="America/Anchorage")
    assert days(ada, "steps") == {5: 1, 6: 100, 9: 100, 10: 5}  # The clocks went forward on the 8th.


def test_a_broken_export_changes_nothing(ada):
    upload(ada, FIRST)
    broken = upload(ada, SECOND[:-20], name="<b>.xml")
    assert (broken["state"], "cut short" in broken["problem"]) == ("failed", True)
    assert (days(ada, "steps"), swept()) == ({7: 100, 8: 9999, 9: 30}, [2, 0, 2, 1])
    page = ada.client.get("/health").text
    assert ("cut short" in page, "<b>" in page) == (True, False)
    assert "could not be imported" in ada.notifications.first().text


def test_deleting_can_be_undone_until_it_is_erased_or_a_day_old(ada):
    job = upload(ada, FIRST)
    ada.client.post("/health/delete")
    assert (ada.api("get", "health").json()["metrics"], swept()) == ({}, [1, 0, 2, 0])
    ada.client.post("/health/deleted/bring-back")
    assert days(ada, "weight") == {1: 70}
    ada.client.post(f"/health/imports/{job['id']}/delete")
    age(hours=25)
    assert swept() == [0, 0, 0, 0]
    upload(ada, FIRST)
    ada.client.post("/health/delete")
    ada.client.post("/health/deleted/erase")
    assert swept() == [0, 0, 0, 0]


def test_users_share_nothing(ada, join):
    upload(ada, FIRST)
    bo = join("bo")
    assert days(bo, "steps") == {}
    upload(bo, FIRST)
    bo.api("delete", "health")
    assert (swept(), days(ada, "weight")) == ([1, 0, 2, 1], {1: 70})


def test_a_cancel_at_the_last_moment_leaves_nothing(ada, monkeypatch):
    def cancelling(*sides):
        ada.api("delete", "health")
        return {}

    monkeypatch.setattr(summaries, "difference", cancelling)
    ada.client.post("/health/upload", {"file": SimpleUploadedFile("export.xml", FIRST)})
    assert (days(ada, "steps"), swept()) == ({}, [0, 0, 0, 0])


@pytest.mark.parametrize(("crashes", "state", "found"), [(1, "done", {1: 70}), (3, "failed", {})])
def test_a_lost_worker_is_replaced_but_not_for_ever(ada, queue, monkeypatch, crashes, state, found):
    queue.held = True
    upload(ada, FIRST)
    for _ in range(crashes):
        with monkeypatch.context() as patched:
            patched.setattr(tasks._Work, "_finish", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                queue.run()
        assert days(ada, "weight") == {}
        age(minutes=1)
        sweep.sweep_health()
    queue.run()
    assert (Import.objects.get().state, days(ada, "weight"), swept()[1:3]) == (state, found, [0, 2 * len(found)])


def test_refused_uploads(ada, queue):
    queue.held = True
    assert "empty" in ada.client.post("/health/upload", {"file": SimpleUploadedFile("a.csv", b"")}).text
    assert ada.client.post("/api/v1/health/upload", {"other": "1"}).status_code == 422
    replies = [ada.client.post("/api/v1/health/upload", {"file": SimpleUploadedFile("a", b"a")}) for _ in range(6)]
    assert [reply.status_code for reply in replies] == [202] * actions.MAX_UNFINISHED + [409]


def test_the_download_imports_to_the_same_days(ada, join):
    more = [sleep("Asleep", "08 23:00", "09 06:00"), record("DistanceWalkingRunning", 1.234, "km", "09 08:00")]
    upload(ada, export(*OLD, *more, workout("Running", 30, "09 07:00"), workout("Running", 30, "09 19:00")))
    assert upload(bo := join("bo"), ada.client.get("/health/download").content)["state"] == "done"
    metrics = ["steps", "weight", "sleep", "distance", "workout"]
    assert [days(bo, metric) for metric in metrics] == [days(ada, metric) for metric in metrics]
    assert (days(bo, "workout"), days(bo, "distance")) == ({9: 60}, {9: 1.234})
