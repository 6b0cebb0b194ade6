"""Reads each content once, when its text is first wanted. The queue is the rows; a message only wakes a worker."""

import threading
import time
import uuid
from base64 import b64decode
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone
from django.utils.translation import get_language, to_locale

from skillhub.accounts.locale import speaking_to
from skillhub.core.database import release_connection
from skillhub.core.lease import MAX_LOST_WORKERS, silent_since
from skillhub.core.queue import enqueue_on_commit, stopping
from skillhub.core.text import storable
from skillhub.files import child, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Content, Extract, File, State

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Lane:
    slots: threading.Semaphore  # Children at once, in this process.
    share: int  # Of one user, so that their pile of files leaves a slot for the others.
    seconds: float
    memory: int
    ocr_seconds: float = 0


PARSING = Lane(threading.Semaphore(3), share=2, seconds=60, memory=2**30)
OCR = Lane(threading.Semaphore(2), share=1, seconds=240, memory=3 * 2**30, ocr_seconds=180)


class _Interrupted(Exception):
    pass


def request(content_id: int) -> None:
    if Content.objects.filter(pk=content_id, state=State.UNREAD).update(state=State.QUEUED, touched_at=timezone.now()):
        enqueue_on_commit("read_files", content_id)


def text_of(file: File, seconds: float) -> str:
    """Waits for it, so call this outside any transaction. What was left out is said first, where no clip loses it."""
    assert file.content_id
    content, end = Content.objects.filter(pk=file.content_id), time.monotonic() + seconds
    while found := content.values_list("pk", "state", "problem", "extract__notice", "extract__text").first():
        content_id, state, problem, notice, text = found
        if state == State.READ:
            return noted(notice, text)
        if state == State.FAILED:
            raise WorkspaceError(f"{file.name} cannot be read. {problem}")
        if state == State.UNREAD:
            request(content_id)
        release_connection()
        if time.monotonic() > end or stopping.wait(POLL_SECONDS):
            raise WorkspaceError(f"{file.name} is still being read. Try again in a minute or two.")
    raise WorkspaceError(f"{file.name} was deleted.")


def noted(notice: str, text: str) -> str:
    return f"[{notice}]\n{text}" if notice else text


def work() -> None:
    """Never waits for a slot, which would take a thread from the tool calls: whoever frees one looks again."""
    for lane in (PARSING, OCR):
        while not stopping.is_set() and (content_id := _next(lane)) and lane.slots.acquire(blocking=False):
            try:
                _read(content_id, lane)
            finally:
                lane.slots.release()


def _next(lane: Lane) -> int | None:
    contents = Content.objects.filter(needs_ocr=lane is OCR)
    reading = contents.filter(state=State.READING).order_by().values("owner").annotate(count=Count("pk"))
    waiting = contents.filter(state=State.QUEUED).exclude(
        owner__in=reading.filter(count__gte=lane.share).values("owner")
    )
    return waiting.order_by("touched_at").values_list("pk", flat=True).first()


def _read(content_id: int, lane: Lane) -> None:
    row, me = Content.objects.filter(pk=content_id, needs_ocr=lane is OCR), uuid.uuid4()
    if not row.filter(state=State.QUEUED).update(state=State.READING, worker=me, touched_at=timezone.now()):
        return
    mine = row.filter(state=State.READING, worker=me)
    try:
        if not (content := mine.select_related("owner").first()):
            return
        with speaking_to(content.owner):
            found = _in_child(workspace.bytes_of(content_id), lane, mine)
    except _Interrupted:
        mine.update(state=State.QUEUED)
    except child.Refused as error:
        mine.update(state=State.FAILED, problem=str(error))
    else:
        _store(content_id, found, mine)


def _in_child(data: bytes, lane: Lane, mine: QuerySet[Content]) -> child.Json:
    def heartbeat() -> None:
        if stopping.is_set() or not mine.update(touched_at=timezone.now()):
            raise _Interrupted
        release_connection()

    job = {"ocr_seconds": lane.ocr_seconds}
    language = to_locale(get_language() or "en")
    return child.run(
        "skillhub.files.readers",
        job,
        data,
        seconds=lane.seconds,
        memory=lane.memory,
        heartbeat=heartbeat,
        language=language,
    )


@transaction.atomic
def _store(content_id: int, found: child.Json, mine: QuerySet[Content]) -> None:
    if "needs_ocr" in found:
        if mine.update(state=State.QUEUED, needs_ocr=True):
            enqueue_on_commit("read_files", content_id)
    elif mine.update(state=State.READ):
        Extract.objects.create(
            content_id=content_id,
            text=storable(found["text"]),
            notice=found["notice"],
            image_type=found["image_type"],
            image=b64decode(found["image"]),
            thumbnail=b64decode(found["thumbnail"]),
        )


def sweep_files() -> None:
    """Picks up what a dead worker or a lost message left. Safe to repeat."""
    stalled = Content.objects.filter(state=State.READING, touched_at__lt=silent_since())
    if stalled.exists():  # Even an UPDATE of no rows waits for SQLite's lock.
        problem = f"The worker stopped {MAX_LOST_WORKERS} times while reading it. Try a smaller part of it."
        stalled.filter(lost_workers__gte=MAX_LOST_WORKERS - 1).update(state=State.FAILED, problem=problem)
        stalled.update(state=State.QUEUED, lost_workers=F("lost_workers") + 1)
    if content_id := _next(PARSING) or _next(OCR):
        enqueue_on_commit("read_files", content_id)
