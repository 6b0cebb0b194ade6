"""Picks up imports whose worker or message was lost, and removes what was deleted. Safe to repeat."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from skillhub.core.database import delete_some
from skillhub.core.lease import MAX_LOST_WORKERS, silent_since
from skillhub.core.undo import UNDO_PERIOD
from skillhub.personal.health import access, actions
from skillhub.personal.health.models import Block, Chunk, Import, State

PURGE_SECONDS = 0.5  # The sweep borrows a thread from the chats.
ABANDONED_AFTER = timedelta(minutes=5)


def sweep_health() -> None:
    _recover()
    end = time.monotonic() + PURGE_SECONDS
    for _ in _purging():
        if time.monotonic() > end:
            return


def _recover() -> None:
    stalled = Import.objects.filter(state=State.WORKING, touched_at__lt=silent_since())
    for job in stalled.only("worker", "lost_workers").reverse():
        row, lost = stalled.filter(pk=job.pk), job.lost_workers + bool(job.worker)
        if lost >= MAX_LOST_WORKERS:
            row.update(state=State.FAILED, problem={"cause": "workers"}, worker=None)
        elif row.update(worker=None, lost_workers=lost, touched_at=timezone.now(), percent=0):
            actions.queue(job.pk)


def _purging() -> Iterator[None]:
    """Pauses after each short transaction."""
    now = timezone.now()
    expired = Import.objects.exclude(state=State.DISCARDED).filter(
        Q(deleted_at__lt=now - UNDO_PERIOD) | Q(state=State.RECEIVING, touched_at__lt=now - ABANDONED_AFTER)
    )
    if expired.exists():  # Even an UPDATE of no rows waits for SQLite's lock.
        expired.update(state=State.DISCARDED)
    while delete_some(Chunk.objects.exclude(job__state__in=[State.RECEIVING, State.WORKING]), 5):
        yield
    unwanted = Import.objects.filter(Q(state=State.DISCARDED) | Q(state=State.FAILED, blocks__isnull=False))
    for job in unwanted.only("owner", "state").distinct():
        while ids := list(job.blocks.values_list("pk", flat=True)[:200]):
            with access.locked(job.owner_id):  # Or an import could take up a block that is about to go.
                job.blocks.remove(*ids)
                Block.objects.filter(pk__in=ids, imports=None).only("pk").delete()
            yield
        if job.state == State.DISCARDED:
            job.delete()
