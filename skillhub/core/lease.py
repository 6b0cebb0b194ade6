"""A worker's hold on the row of a long job. Every write is conditional on it, so two workers never both go on."""

import uuid
from collections.abc import Callable
from concurrent.futures import wait
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation

from skillhub.core.database import release_connection
from skillhub.core.dialing import fresh_context
from skillhub.core.queue import stopping
from skillhub.core.threads import in_a_thread

RENEW_SECONDS = 0.5
MAX_LOST_WORKERS = 3  # A job that has outlived so many is likely what kills them.
T = TypeVar("T")


class LeaseLost(Exception):
    """The job was stopped, deleted or handed to another worker, or this worker is shutting down."""


def silent_since() -> datetime:
    """A job last touched before this has lost its worker, or its message."""
    return timezone.now() - timedelta(seconds=settings.LEASE_SECONDS)


class Hold:
    """`row` is the job for as long as it is to be worked on. It has the columns `worker` and `touched_at`."""

    def __init__(self, row: QuerySet[Any]) -> None:
        self._row, self._me = row, uuid.uuid4()
        self._mine = row.filter(worker=self._me)

    def take(self) -> None:
        if not self._row.filter(worker=None).update(worker=self._me, touched_at=timezone.now()):
            raise LeaseLost

    def renew(self, **changes: Any) -> None:
        if stopping.is_set() or not self._mine.update(touched_at=timezone.now(), **changes):
            raise LeaseLost

    def release(self) -> None:
        self._mine.update(worker=None)

    def held_during(self, work: Callable[[], T]) -> T:
        """For a download, which cannot be interrupted: it runs in a thread that can be left behind."""
        in_language = translation.override(translation.get_language())(work)
        result = in_a_thread("import", partial(fresh_context().run, in_language))
        while not wait([result], RENEW_SECONDS).done:
            self.renew()
            release_connection()
        return result.result()
