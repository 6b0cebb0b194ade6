"""What a web process does besides answering requests."""

import asyncio
import gc
import time
from collections.abc import Callable
from functools import partial

from django.conf import settings

from skillhub.accounts.models import Instance
from skillhub.chat.runner import Runner
from skillhub.chat.sweep import sweep
from skillhub.core import hints
from skillhub.core.background import every, logged
from skillhub.core.database import drop_dead_connections, in_database
from skillhub.core.queue import stopping
from skillhub.server import chores
from skillhub.server.worker import EmbeddedWorker

REPRIEVE_SECONDS = 2


async def _do_each(work: list[Callable[[], object]]) -> None:
    """In turn, so that chats keep a database thread. One that fails does not stop the rest."""
    for chore in work:
        await logged(in_database(chore))


class Background:
    """Made on the event loop, before the first request."""

    def __init__(self) -> None:
        hints.use_loop(asyncio.get_running_loop())
        self._runner, self._worker = Runner(), EmbeddedWorker() if settings.EMBEDDED_WORKER else None
        self._after_outage = False
        self._chores = [
            asyncio.create_task(drop_dead_connections()),
            asyncio.create_task(every(1, self._runner.listen)),
            asyncio.create_task(every(1, self._runner.save_drafts)),
            asyncio.create_task(every(2, self._recover)),
            *(
                asyncio.create_task(every(seconds, partial(_do_each, work)))
                for seconds, work in chores.BY_SECONDS.items()
            ),
        ]
        gc.freeze()  # Otherwise each full collection walks every imported module, and stalls all streams.
        gc.set_threshold(20_000)  # Nearly all that a turn makes is freed by itself, given a moment.

    async def _recover(self) -> None:
        """While the database was away nobody could renew a lease or save a result, so the living go first."""
        began, wary, self._after_outage = time.monotonic(), self._after_outage, True
        await in_database(Instance.objects.exists)
        if wary or time.monotonic() - began > 1:
            await asyncio.sleep(REPRIEVE_SECONDS)
        for turn_id in await in_database(sweep, self._runner.leases):
            self._runner.start(turn_id)
        self._after_outage = False

    async def drain(self) -> None:
        """Turns first, because they may still need the worker."""
        await self._runner.drain()
        if self._worker:
            await self._worker.finish()

    async def close(self) -> None:
        stopping.set()
        await self._runner.close()
        for chore in self._chores:
            chore.cancel()
