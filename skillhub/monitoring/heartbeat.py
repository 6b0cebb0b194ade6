"""Each process writes down that it lives, and what it has counted. So any of them can answer for all."""

import json
import logging
import os
import shutil
import socket
import threading
import time
from contextlib import suppress
from datetime import timedelta
from importlib import metadata

import psutil
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from skillhub.core import logs, metrics
from skillhub.core.background import report
from skillhub.core.database import release_connection
from skillhub.library import embedding
from skillhub.monitoring.models import Failure, Process, Role, Total

log = logging.getLogger(__name__)
SECONDS, LEAVING_SECONDS = 5, 2
SILENT_AFTER, FORGOTTEN_AFTER, FAILURES_KEPT = timedelta(seconds=30), timedelta(hours=1), timedelta(days=1)
VERSION = metadata.version("skillhub")
_ADD_TOTAL = """INSERT INTO monitoring_total (series, value) VALUES (%s, %s)
ON CONFLICT (series) DO UPDATE SET value = monitoring_total.value + excluded.value"""
_ADD_FAILURE = """INSERT INTO monitoring_failure (hour, cause, count, last_at) VALUES (%s, %s, %s, %s)
ON CONFLICT (hour, cause) DO UPDATE SET count = monitoring_failure.count + excluded.count, last_at = excluded.last_at"""

this_process = Process(pk=logs.PROCESS, role=Role.WEB, host=socket.gethostname(), pid=os.getpid(), version=VERSION)
_one_at_a_time, _has_left = threading.Lock(), threading.Event()


def beat() -> None:
    disk = shutil.disk_usage(settings.DATA_DIR)
    this_process.embedding = embedding.model().status().state
    with _one_at_a_time, metrics.saving() as counts, transaction.atomic():
        this_process.seen_at, this_process.disk_free, this_process.disk_size = timezone.now(), disk.free, disk.total
        this_process.memory, this_process.cpu_seconds = psutil.Process().memory_info().rss, time.process_time()
        if _has_left.is_set():
            Process.objects.filter(pk=this_process.pk).delete()
        else:
            this_process.save()
        _add(counts)


def _add(counts: dict[metrics.Series, float]) -> None:
    now, adapt = timezone.now(), connection.ops.adapt_datetimefield_value
    hour = adapt(now.replace(minute=0, second=0, microsecond=0))
    ordered = sorted(counts.items())  # Processes that lock rows in one order cannot deadlock.
    with connection.cursor() as cursor:
        cursor.executemany(_ADD_TOTAL, [(json.dumps(series), amount) for series, amount in ordered])
        failures = [(series[1], int(amount)) for series, amount in ordered if series[0] == metrics.FAILURES.name]
        cursor.executemany(_ADD_FAILURE, [(hour, cause, count, adapt(now)) for cause, count in failures])


def catch_up() -> None:
    """Makes this process's part of a reading fresh. A full disk must not hide the page that tells of it."""
    with suppress(DatabaseError):
        beat()


def totals() -> dict[metrics.Series, float]:
    return {tuple(json.loads(series)): value for series, value in Total.objects.values_list("series", "value")}


def _try_to_beat() -> None:
    try:
        beat()
    except Exception as error:
        report(error)
    finally:
        release_connection()


def _keep_beating() -> None:
    while not _has_left.wait(SECONDS):
        _try_to_beat()
    _try_to_beat()


# A thread of its own, so that a busy process is not taken for a dead one.
_heart = threading.Thread(target=_keep_beating, name="heartbeat", daemon=True)


def arrive(role: Role) -> None:
    this_process.role = role
    logs.event(log, "process.started", role=role, host=this_process.host, pid=this_process.pid, version=VERSION)
    _try_to_beat()
    _heart.start()


def leave() -> None:
    """Saves the last counts, unless the database keeps it waiting."""
    if not _has_left.is_set():
        _has_left.set()
        _heart.join(LEAVING_SECONDS)
        logs.event(log, "process.stopped")


def purge_old_signs() -> None:
    Process.objects.filter(seen_at__lt=timezone.now() - FORGOTTEN_AFTER).delete()
    Failure.objects.filter(last_at__lt=timezone.now() - FAILURES_KEPT).delete()
