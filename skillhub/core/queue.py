"""The Celery application."""

import threading

from celery import Celery
from django.db import transaction

# Celery's Django fix-up would set Django up again, and reopen SQLite for every task.
celery = Celery("skillhub", fixups=[])
celery.config_from_object("django.conf:settings", namespace="CELERY")
# Set at shutdown. A long task watches it, because a thread cannot be killed and the process waits for it.
stopping = threading.Event()


def enqueue_on_commit(task: str, row_id: int | str) -> None:
    """A task is told only which row to look at. If the message is lost, the sweep sends another."""
    transaction.on_commit(lambda: celery.send_task(task, [row_id], ignore_result=True, retry=False), robust=True)
