"""A pool of threads that no one user can fill."""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
# Whom the current task works for. Upkeep that serves everyone has nobody.
caller: ContextVar[str] = ContextVar("caller", default="")


def user_key(user_id: int) -> str:
    return f"user {user_id}"


class SharedPool:
    """A caller's work waits in a line of its own, so a newcomer stands behind a few jobs and not behind a flood."""

    def __init__(self, threads: int, name: str) -> None:
        self._pool, self._share = ThreadPoolExecutor(threads, thread_name_prefix=name), max(threads - 1, 1)
        self._lock = threading.Lock()
        self._running = Counter[str]()
        self._lines = defaultdict[str, deque[tuple[Future[Any], Callable[[], Any]]]](deque)

    def submit(self, work: Callable[[], T]) -> Future[T]:
        if not (who := caller.get()):
            return self._pool.submit(work)
        result = Future[T]()
        with self._lock:
            if self._running[who] >= self._share:
                self._lines[who].append((result, work))
                return result
            self._running[who] += 1
        self._pool.submit(self._do, who, result, work)
        return result

    def _do(self, who: str, result: Future[T], work: Callable[[], T]) -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)
        with self._lock:
            if line := self._lines[who]:
                result, work = line.popleft()
                self._pool.submit(self._do, who, result, work)
                return
            self._running[who] -= 1
            if not self._running[who]:
                del self._running[who], self._lines[who]
