"""Lost messages, dead workers, stopping and purging."""

from datetime import timedelta

import pytest
from django.utils import timezone

from skillhub.core.lease import LeaseLost
from skillhub.library import actions
from skillhub.transfer import applying, planning, sweep, tasks
from skillhub.transfer.lease import Lease
from skillhub.transfer.models import BundledFile, Chunk, Import, Item, State
from tests.transfer.samples import skill
from tests.transfer.steps import library, upload, words

THREE = {f"all/{name}/{path}": skill(name) for name in "abc" for path in ("SKILL.md", "terms.md")}


class Death(BaseException):
    pass


@pytest.fixture(autouse=True)
def _one_at_a_time(monkeypatch):
    monkeypatch.setattr(applying, "TRANSACTION_SECONDS", 0)
    monkeypatch.setattr(planning, "BATCH_ITEMS", 1)


@pytest.fixture
def before_second(monkeypatch):
    """Makes something happen just before a function's second call."""

    def arrange(owner, name, happening):
        real, calls = getattr(owner, name), []

        def wrapped(*arguments, **options):
            calls.append(arguments)
            if len(calls) == 2:
                happening()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, wrapped)

    return arrange


def die():
    raise Death


def sweep_after(**time):
    Import.objects.update(touched_at=timezone.now() - timedelta(**time))
    sweep.sweep_imports()


def test_a_lost_message_is_sent_again_and_a_repeated_one_does_nothing(ada, queue):
    queue.held = True
    visit = upload(ada, THREE)
    assert "Waiting for a worker" in visit.read()
    queue.waiting.clear()
    sweep_after(seconds=1)
    assert queue.waiting == []
    for _ in range(5):
        sweep_after(minutes=1)
    queue.run()
    assert visit.column("name") == ["a", "b", "c"]
    assert visit.get("/progress", state="reading")["HX-Refresh"] == "true"


def test_reading_starts_again_after_a_worker_dies(ada, queue, before_second):
    queue.held = True
    visit = upload(ada, THREE)
    before_second(planning.Planner, "_plan", die)
    with pytest.raises(Death):
        queue.run()
    assert words(visit.get("/progress", state="reading")) == "Reading: 1 of 3"
    sweep_after(minutes=1)
    queue.run()
    assert visit.column("name") == ["a", "b", "c"]


def test_importing_goes_on_from_where_a_worker_died(ada, queue, before_second):
    visit, queue.held = upload(ada, THREE), True
    before_second(actions, "create_skill", die)
    visit.confirm()
    with pytest.raises(Death):
        queue.run()
    assert list(library(ada)) == ["a"]
    sweep_after(minutes=1)
    queue.run()
    assert visit.column("outcome") == ["added"] * 3


def test_an_import_that_keeps_killing_workers_is_reported_and_they_write_no_more(ada, queue):
    queue.held = True
    visit = upload(ada, THREE)
    for _ in range(3):
        lease = Lease(visit.job.pk, State.READING)
        sweep_after(minutes=1)
        with pytest.raises(LeaseLost):
            lease.renew()
    assert "The worker stopped 3 times" in visit.read()


def test_a_fault_is_reported_with_what_was_done_before_it(ada, before_second):
    before_second(actions, "create_skill", lambda: 1 / 0)
    page = upload(ada, THREE).confirm().read()
    assert all(part in page for part in ("stopped early", "went wrong", "1 added, 2 skipped."))


def test_stopping_keeps_what_is_done_and_importing_again_adds_the_rest(ada, queue, before_second):
    visit, queue.held = upload(ada, THREE), True
    before_second(tasks.time, "sleep", lambda: visit.post("/stop"))
    assert visit.confirm().post("/discard")["Location"] == visit.url
    queue.held = False
    queue.run()
    assert "2 added, 1 skipped." in visit.read()
    assert "1 added, 2 unchanged." in upload(ada, THREE).confirm().read()


def test_a_slug_taken_in_the_middle_of_an_import_keeps_both(ada, before_second):
    before_second(tasks.time, "sleep", lambda: actions.create_skill(skill("c", "Mine."), actor=ada))
    upload(ada, THREE).confirm()
    assert list(library(ada)) == ["a", "b", "c", "c-2"]


def test_what_is_no_longer_needed_is_purged(ada):
    def left():
        return [model.objects.count() for model in (Chunk, BundledFile, Item, Import)]

    visit = upload(ada, THREE)
    upload(ada, THREE).post("/discard")
    sweep_after(hours=23)
    assert left() == [0, 3, 3, 1]
    visit.confirm()
    sweep_after(hours=23)
    assert left() == [0, 0, 3, 1]
    sweep_after(hours=25)
    assert left() == [0, 0, 0, 0]
    assert len(library(ada)) == 3


def test_a_third_import_of_one_user_waits_and_can_be_stopped_meanwhile(ada, join, queue):
    queue.held = True
    first, second, third = (Lease(upload(ada, THREE).job.pk, State.READING) for _ in range(3))
    with first.in_turn(), second.in_turn():
        with Lease(upload(join("bo"), THREE).job.pk, State.READING).in_turn():
            Import.objects.filter(pk=third.job.pk).update(state=State.DISCARDED)
        with pytest.raises(LeaseLost), third.in_turn():
            pass
