"""How things stand at this moment. Each reading goes by an index or by a small table."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min
from django.utils import timezone
from kombu.exceptions import KombuError
from redis import RedisError

from skillhub.chat.models import UNANSWERED, CallState, ToolCall, Turn, TurnState
from skillhub.core.queue import celery
from skillhub.monitoring.heartbeat import SILENT_AFTER
from skillhub.monitoring.models import Process

# Only what has not ended has a `due_at`. SQLite uses its index for a range, but not for IS NOT NULL.
_OPEN = {"due_at__gt": datetime(2000, 1, 1, tzinfo=UTC)}
_PATIENCE = {"socket_timeout": 2, "socket_connect_timeout": 2}


@dataclass(frozen=True)
class Work:
    turns: dict[str, int]
    calls: dict[str, int]
    oldest_seconds: float  # Of the approved calls that no worker has started.


@dataclass(frozen=True)
class Database:
    name: str
    version: str
    size: int


@dataclass(frozen=True)
class Queue:
    answers: bool
    length: int = 0
    version: str = ""  # These two are Redis's, if it tells.
    memory: int = 0


@dataclass(frozen=True)
class Processes:
    live: list[Process]
    silent: list[Process]


def work() -> Work:
    calls = ToolCall.objects.filter(**_OPEN).order_by()
    turns = dict(Turn.objects.filter(**_OPEN).order_by().values_list("state").annotate(Count("pk")))
    turns[TurnState.WAITING] = Turn.objects.filter(pk__in=calls.values("turn"), state=TurnState.WAITING).count()
    by_state = {row[0]: row[1:] for row in calls.values_list("state").annotate(Count("pk"), Min("queued_at"))}
    queued = by_state.get(CallState.APPROVED)
    return Work(
        {state.value: turns.get(state, 0) for state in (TurnState.RUNNABLE, TurnState.LEASED, TurnState.WAITING)},
        {state.value: by_state.get(state, [0])[0] for state in UNANSWERED},
        max((timezone.now() - queued[1]).total_seconds(), 0) if queued else 0,
    )


def database() -> Database:
    version = ".".join(map(str, connection.get_database_version()))
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute("SELECT pg_database_size(current_database())")
        return Database(connection.display_name, version, cursor.fetchone()[0])


def queue() -> Queue:
    try:
        with celery.connection_for_write(transport_options=_PATIENCE) as broker:
            broker.ensure_connection(max_retries=0)
            channel, facts = broker.default_channel, {}
            length = channel.queue_declare(celery.conf.task_default_queue).message_count  # type: ignore[attr-defined]
            if not settings.EMBEDDED_WORKER:
                with suppress(RedisError):  # A hosted Redis may not allow INFO.
                    facts = channel.client.info()  # type: ignore[attr-defined]
    except (KombuError, RedisError):
        return Queue(answers=False)
    return Queue(True, length, str(facts.get("redis_version", "")), facts.get("used_memory", 0))


def processes() -> Processes:
    known, since = list(Process.objects.all()), timezone.now() - SILENT_AFTER
    return Processes(
        [each for each in known if each.seen_at >= since], [each for each in known if each.seen_at < since]
    )
