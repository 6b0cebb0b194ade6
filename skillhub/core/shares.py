"""A pool of threads that no one user can fill."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import chain
from typing import Any, TypeVar

T = TypeVar("T")
_Job = tuple[str, Future[Any], Callable[[], Any]]
# Whom the current task works for. Upkeep that serves everyone has nobody.
caller: ContextVar[str] = ContextVar("caller", default="")


def user_key(user_id: int) -> str:
    return f"user {user_id}"


class SharedPool:
    """Each caller's work waits in a line of its own, and the lines take turns. Upkeep goes first.

    One caller may use all the threads. A spare one then serves the others, however long that caller's jobs take.
    """

    def __init__(self, threads: int, name: str) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads + 1, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._running = Counter[str]()
        self._lines: dict[str, deque[tuple[Future[Any], Callable[[], Any]]]] = {}  # The next to be served first.

    def submit(self, work: Callable[[], T]) -> Future[T]:
        result = Future[T]()
        with self._lock:
            self._lines.setdefault(caller.get(), deque()).append((result, work))
            self._fill()
        return result

    def _fill(self) -> None:
        while job := self._take():
            self._pool.submit(self._serve, job)

    def _take(self) -> _Job | None:
        if self._running.total() >= self._threads + (len(self._running) == 1):
            return None
        waiting = (each for each in chain([""], self._lines) if each in self._lines)
        if (who := next((each for each in waiting if self._running[each] < self._threads), None)) is None:
            return None
        line = self._lines.pop(who)
        self._running[who] += 1
        if len(line) > 1:
            self._lines[who] = line
        return who, *line.popleft()

    def _serve(self, job: _Job | None) -> None:
        """Goes on with the next job itself, which is cheaper than waking another thread."""
        while job:
            who, result, work = job
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(work())
                except BaseException as error:
                    result.set_exception(error)
            with self._lock:
                self._running -= Counter([who])
                job = self._take()
                self._fill()
