"""Celery's broker in embedded mode. Kombu's own looks at its queue again and again, which idle servers pay for."""

import threading
from queue import Empty
from typing import Any

from kombu.transport import memory

_posted = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _posted.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        while True:
            _posted.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)  # type: ignore[union-attr]
                return
            except Empty:
                if not _posted.wait(timeout):
                    raise TimeoutError from None
