"""A worker's hold on an import. Every write is conditional on it, so two workers never both go on."""

import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from django.utils import timezone, translation

from skillhub.core.database import release_connection
from skillhub.core.dialing import fresh_context
from skillhub.core.queue import stopping
from skillhub.core.threads import in_a_thread
from skillhub.transfer.models import Import, State

RENEW_SECONDS = 0.5
AT_ONCE = 2  # For a user, in one worker. Reading is Python, and slows down all else in the process.
T = TypeVar("T")
_places: dict[int, threading.Semaphore] = {}


class LeaseLost(Exception):
    """The import was stopped, discarded or handed to another worker, or this worker is shutting down."""


class Lease:
    def __init__(self, import_id: str, state: State) -> None:
        me = uuid.uuid4()
        row = Import.objects.filter(pk=import_id, state=state)
        if not row.filter(worker=None).update(worker=me, touched_at=timezone.now()):
            raise LeaseLost
        self._mine = row.filter(worker=me)
        self.job = Import.objects.select_related("owner").get(pk=import_id)

    def renew(self, **changes: Any) -> None:
        if stopping.is_set() or not self._mine.update(touched_at=timezone.now(), **changes):
            raise LeaseLost

    def release(self) -> None:
        self._mine.update(worker=None)

    def end(self, state: State, problem: str = "") -> None:
        self._mine.update(state=state, problem=problem, worker=None, touched_at=timezone.now(), address="", listing=[])

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        places = _places.setdefault(self.job.owner_id, threading.Semaphore(AT_ONCE))
        while not places.acquire(timeout=RENEW_SECONDS):
            self.renew()
            release_connection()
        try:
            yield
        finally:
            places.release()

    def held_during(self, work: Callable[[], T]) -> T:
        """For a download, which cannot be interrupted: it runs in a thread that can be left behind."""
        in_language = translation.override(translation.get_language())(work)
        result = in_a_thread("import", partial(fresh_context().run, in_language))
        while not wait([result], RENEW_SECONDS).done:
            self.renew()
            release_connection()
        return result.result()
