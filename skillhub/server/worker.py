"""The Celery worker: inside the web process when embedded, or a process of its own."""

import asyncio
import logging
import os
import threading
import time

from celery.signals import setup_logging, task_postrun, task_prerun, worker_ready, worker_shutdown, worker_shutting_down
from celery.worker import state
from django.conf import settings

from skillhub.chat.tasks import give_up_calls
from skillhub.core import hints, logs
from skillhub.core.database import drop_dead_connections, release_connection
from skillhub.core.queue import celery, stopping
from skillhub.monitoring import heartbeat
from skillhub.monitoring.models import Role

log = logging.getLogger(__name__)
setup_logging.connect(lambda **_: None, weak=False)  # With a receiver here, Celery leaves the log as it is.
task_prerun.connect(lambda task, args, **_: logs.about(task=task.name, row=args[0] if args else None), weak=False)
task_postrun.connect(lambda **_: release_connection(), weak=False)


class EmbeddedWorker:
    def __init__(self) -> None:
        self._controller = celery.WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True)
        threading.Thread(target=self._controller.start, name="worker", daemon=True).start()

    async def finish(self) -> None:
        """Returns once the calls that are running have ended, each within its own deadline."""
        stopping.set()
        state.should_stop = 0  # type: ignore[assignment]  # The exit code. Celery's loop looks here between polls.
        while state.active_requests:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def leave_the_rest() -> None:
    """Exits if tasks are still running. A thread cannot be killed, and Python would wait for it."""
    if state.active_requests:
        log.warning("Stopped before all work had finished.")
        try:
            give_up_calls()
            heartbeat.leave()
        finally:
            os._exit(0)


def _drain() -> None:
    """Celery itself takes no new task, and waits for the running ones without limit."""
    stopping.set()
    log.warning("Stopping. Running calls get %s s to finish.", settings.DRAIN_SECONDS)
    time.sleep(settings.DRAIN_SECONDS)
    leave_the_rest()


def run_worker() -> None:
    _upkeep = asyncio.run_coroutine_threadsafe(drop_dead_connections(), hints.use_own_thread())
    worker_shutting_down.connect(lambda **_: threading.Thread(target=_drain, daemon=True).start(), weak=False)
    worker_ready.connect(lambda **_: print("The Skillhub worker is ready.", flush=True), weak=False)
    worker_shutdown.connect(lambda **_: heartbeat.leave(), weak=False)
    heartbeat.arrive(Role.WORKER)
    celery.worker_main(["--quiet", "worker", "--without-heartbeat", "--without-mingle", "--without-gossip"])
