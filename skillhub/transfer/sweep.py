"""Picks up imports whose worker or message was lost, and removes what is no longer needed. Safe to repeat."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.core.database import delete_some
from skillhub.core.lease import MAX_LOST_WORKERS, silent_since
from skillhub.transfer.actions import queue
from skillhub.transfer.models import WORKING, BundledFile, Chunk, Import, Item, State

KEPT_FOR = timedelta(days=1)
PURGE_SECONDS = 0.5  # The sweep borrows a thread from the chats.


def sweep_imports() -> None:
    _recover()
    _purge()


def _recover() -> None:
    stalled = Import.objects.filter(state__in=WORKING, touched_at__lt=silent_since())
    for job in stalled.only("state", "worker", "lost_workers", "owner"):
        row, lost = stalled.filter(pk=job.pk), job.lost_workers + bool(job.worker)
        if lost >= MAX_LOST_WORKERS:
            with speaking_to(job.owner):
                problem = _(
                    "The worker stopped %(lost)s times on this import. Try again with a smaller part of it."
                ) % {"lost": lost}
            row.update(state=State.FAILED, problem=problem, worker=None, address="", listing=[])
        elif row.update(worker=None, lost_workers=lost, touched_at=timezone.now()):
            queue(job.pk, job.state)


def _purge() -> None:
    expired = Import.objects.filter(touched_at__lt=timezone.now() - KEPT_FOR).exclude(state=State.DISCARDED)
    if expired.exists():  # Even an UPDATE of no rows waits for SQLite's lock.
        expired.update(state=State.DISCARDED)
    ended = [State.DONE, State.FAILED, State.DISCARDED]
    leftovers: list[tuple[QuerySet[Any], int]] = [
        (Chunk.objects.exclude(job__state__in=[State.RECEIVING, State.READING]), 10),
        (BundledFile.objects.filter(item__job__in=Import.objects.filter(state__in=ended)), 50),
        (Item.objects.filter(job__state=State.DISCARDED), 200),
        (Import.objects.filter(state=State.DISCARDED), 200),
    ]
    end = time.monotonic() + PURGE_SECONDS
    for rows, at_once in leftovers:
        while delete_some(rows, at_once):
            if time.monotonic() > end:
                return
