"""A worker's hold on an import."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from skillhub.core.database import release_connection
from skillhub.core.lease import RENEW_SECONDS, Hold
from skillhub.transfer.models import Import, State

AT_ONCE = 2  # For a user, in one worker. Reading is Python, and slows down all else in the process.
_places: dict[int, threading.Semaphore] = {}


class Lease(Hold):
    def __init__(self, import_id: str, state: State) -> None:
        super().__init__(Import.objects.filter(pk=import_id, state=state))
        self.take()
        self.job = Import.objects.select_related("owner").get(pk=import_id)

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
