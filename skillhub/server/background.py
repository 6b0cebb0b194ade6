"""What a web process does besides answering requests."""

import asyncio
import gc
from collections.abc import Callable
from functools import partial

from django.conf import settings

from skillhub.chat.runner import Runner
from skillhub.chat.sweep import sweep
from skillhub.core import hints
from skillhub.core.background import every, logged
from skillhub.core.database import in_database
from skillhub.server import chores
from skillhub.server.worker import EmbeddedWorker

DRAIN_SECONDS = 7  # Docker kills a container after 10.


async def _do_each(work: list[Callable[[], object]]) -> None:
    """In turn, so that chats keep a database thread. One that fails does not stop the rest."""
    for chore in work:
        await logged(in_database(chore))


class Background:
    """Made on the event loop, before the first request."""

    def __init__(self) -> None:
        hints.use_loop(asyncio.get_running_loop())
        self._runner, self._worker = Runner(), EmbeddedWorker() if settings.EMBEDDED_WORKER else None
        self._chores = [
            asyncio.create_task(every(1, self._runner.listen)),
            asyncio.create_task(every(1, self._runner.save_drafts)),
            asyncio.create_task(every(2, self._recover)),
            *(
                asyncio.create_task(every(seconds, partial(_do_each, work)))
                for seconds, work in chores.BY_SECONDS.items()
            ),
        ]
        gc.freeze()  # Otherwise each full collection walks every imported module, and stalls all streams.

    async def _recover(self) -> None:
        for turn_id in await in_database(sweep):
            self._runner.start(turn_id)

    async def finish(self) -> None:
        await asyncio.gather(self._runner.drain(DRAIN_SECONDS), *([self._worker.finish()] if self._worker else []))
        for chore in self._chores:
            chore.cancel()
