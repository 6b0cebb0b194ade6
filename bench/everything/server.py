"""The real server, on a thread of this process, where its CPU time and its queries can be counted."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.backends.signals import connection_created
from django.http import HttpRequest, HttpResponse

from bench.everything.figures import Figure
from skillhub.core import logs
from skillhub.core.middleware import Handler
from skillhub.server.serve import serve

TAKE_BACK = "X-Take-Back"
_queries: list[bool] = []  # For each, whether a request made it, rather than a chore or a socket.


def taking_back(get_response: Handler) -> Handler:
    """So that a write can be timed again, and each finds the same rows. Its commit is therefore not in its time."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if TAKE_BACK not in request.headers:
            return get_response(request)
        with transaction.atomic():
            response = get_response(request)
            transaction.set_rollback(True)
        return response

    return middleware


def _count(run: Callable[..., Any], sql: str, *rest: Any) -> Any:
    if "SAVEPOINT" not in sql[:30] and sql[:5] != "BEGIN":
        _queries.append("request" in logs.subject())
    return run(sql, *rest)


def _watch(connection: Any, **_: Any) -> None:
    connection.execute_wrappers[:] = [_count]


@contextmanager
def measuring(figures: list[Figure], *, is_socket: bool = False) -> Iterator[None]:
    """The CPU time is that of all threads but the one that asks. A socket's queries cannot be told from a chore's."""
    _queries.clear()
    began, cpu = time.perf_counter(), time.process_time() - time.thread_time()
    yield
    seconds, cpu = time.perf_counter() - began, time.process_time() - time.thread_time() - cpu
    figures.append(Figure(seconds * 1000, cpu * 1000, len(_queries) if is_socket else sum(_queries)))


def start() -> int:
    """Its port. It ends with the process."""
    settings.MIDDLEWARE.insert(0, f"{__name__}.taking_back")
    connection_created.connect(_watch)
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=serve, args=[listener], daemon=True).start()
    return int(listener.getsockname()[1])
