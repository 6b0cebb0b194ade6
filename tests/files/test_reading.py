"""The queue of files to read."""

import dataclasses
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from skillhub.files import child, reading, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Content, Extract, State

LONG_AGO = timezone.now() - timedelta(hours=1)


def content(user, **facts):
    row = Content.objects.filter(pk=workspace.save(user, "a.txt", b"Hello").content_id)
    row.update(**{"state": State.QUEUED} | facts)
    return row


def test_a_file_is_read_once_even_through_a_copy(ada, run, monkeypatch):
    workspace.save(ada, "a.txt", b"Hello")
    assert run("read_file", path="a.txt") == "Hello"
    monkeypatch.delattr(child, "run")
    run("copy_path", **{"from": "a.txt", "to": "b.txt"})
    assert run("read_file", path="b.txt") == "Hello"


def test_the_sweep_recovers_a_lost_message_and_a_dead_worker_but_not_for_ever(ada, worker):
    lost, alive = content(ada), content(ada, state=State.READING)
    dead, cursed = (content(ada, state=State.READING, touched_at=LONG_AGO, lost_workers=count) for count in (1, 2))
    reading.sweep_files()
    assert [row.get().state for row in (lost, alive, dead, cursed)] == ["read", "reading", "read", "failed"]


def test_a_worker_that_lost_its_hold_stores_nothing(ada, monkeypatch):
    row, real = content(ada), child.run
    monkeypatch.setattr(child, "run", lambda *args, **more: row.update(worker=None) and real(*args, **more))
    reading.work()
    assert not Extract.objects.exists()


def test_full_ocr_slots_hold_up_neither_the_thread_nor_other_files(ada, monkeypatch):
    monkeypatch.setattr(reading, "OCR", dataclasses.replace(reading.OCR, slots=threading.Semaphore(0)))
    scan, text = content(ada, needs_ocr=True), content(ada)
    reading.work()
    assert (scan.get().state, text.get().state) == ("queued", "read")


@pytest.mark.parametrize(("needs_ocr", "share"), [(True, 1), (False, 2)])
def test_one_persons_files_leave_a_slot_for_another(ada, join, needs_ocr, share):
    for _ in range(share):
        content(ada, needs_ocr=needs_ocr, state=State.READING)
    hers, his = content(ada, needs_ocr=needs_ocr), content(join("bo"), needs_ocr=needs_ocr)
    reading.work()
    assert (hers.get().state, his.get().state) == ("queued", "read")


@pytest.mark.parametrize(
    ("limit", "cause"), [({"seconds": 0.01}, "more than 0.01 seconds"), ({"memory": 2**20}, "large")]
)
def test_a_child_is_held_to_its_limits(text_of, monkeypatch, limit, cause):
    monkeypatch.setattr(reading, "PARSING", dataclasses.replace(reading.PARSING, **limit))
    with pytest.raises(WorkspaceError, match=cause):
        text_of(b"Hello " * 500_000)


def test_waiting_for_a_file_ends_at_the_deadline(ada):
    with pytest.raises(WorkspaceError, match="still being read"):
        reading.text_of(workspace.save(ada, "a.txt", b"Hello"), 0.1)
