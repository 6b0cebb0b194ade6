"""Database work that must not hold up chats."""

import asyncio
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet

from skillhub.core import outages
from skillhub.core.background import every
from skillhub.core.shares import SharedPool

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _threads() -> SharedPool:
    return SharedPool(settings.DATABASE_THREADS, "database")


def release_connection() -> None:
    """Hands this thread's connection back to the pool. Call it before a long wait. A transaction keeps it."""
    if not (settings.KEEP_THREAD_CONNECTIONS or connection.in_atomic_block):
        connection.close()


def _run(work: Callable[[], T]) -> T:
    try:
        return work()
    finally:
        release_connection()


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Unlike `database_sync_to_async`, this neither reopens SQLite each time nor queues all chats on one thread."""
    return await asyncio.wrap_future(_threads().submit(partial(_run, partial(function, *args, **kwargs))))


async def once_it_answers(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`in_database`, waiting out an outage. A commit can land unacknowledged, so the work must be safe to repeat."""
    while True:
        try:
            return await in_database(function, *args, **kwargs)
        except Error as error:
            if not outages.cause(error):
                raise
        await asyncio.sleep(outages.RETRY_SECONDS)


def insist(write: Callable[[], None]) -> None:
    """The same for a worker's thread."""
    while True:
        try:
            return _run(write)
        except Error as error:
            if not outages.cause(error):
                raise
        time.sleep(outages.RETRY_SECONDS)


async def drop_dead_connections() -> None:
    """For ever. The pool pauses longer after each dead one that it meets, and five of them time a request out."""
    if pool := getattr(connection, "pool", None):
        await every(2, lambda: asyncio.to_thread(pool.check))


def let_others_write() -> None:
    """Between transactions. SQLite keeps no queue: those who wait try again every 100 ms, and must find it free."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(0.11)


def delete_some(rows: QuerySet[Any], at_once: int) -> bool:
    """A few at a time, because SQLite has one writer and chats are waiting for it."""
    ids = list(rows.order_by().values_list("pk", flat=True)[:at_once])
    if ids:
        rows.model.objects.filter(pk__in=ids).only("pk").delete()
    return bool(ids)


def compact_index(table: str) -> None:
    """FTS5 only marks a row as deleted. Its words stay in the file until the index is merged."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
