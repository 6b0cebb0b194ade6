"""The Celery worker: inside the web process when embedded, or a process of its own."""

import asyncio
import threading

from celery.signals import task_postrun, worker_ready, worker_shutting_down
from celery.worker import state

from skillhub.core import hints
from skillhub.core.database import release_connection
from skillhub.core.queue import celery, stopping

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


def run_worker() -> None:
    hints.use_own_thread()
    worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    worker_ready.connect(lambda **_: print("The Skillhub worker is ready.", flush=True), weak=False)
    celery.worker_main(["--quiet", "worker", "--without-heartbeat", "--without-mingle", "--without-gossip"])
