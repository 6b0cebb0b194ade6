"""What a web process does besides answering requests."""

import asyncio
import gc

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore

from skillhub.chat.actions import purge_deleted_chats
from skillhub.chat.runner import Runner
from skillhub.chat.sweep import sweep
from skillhub.connectors.actions import restart_stalled_downloads
from skillhub.core import hints
from skillhub.core.background import every
from skillhub.core.database import in_database
from skillhub.library.actions import purge_deleted_skills
from skillhub.server.gate import Event, Receive, Send
from skillhub.server.worker import EmbeddedWorker
from skillhub.tools.actions import purge_deleted_tools

DRAIN_SECONDS = 8  # Docker kills a container after 10.


def _tidy() -> None:
    purge_deleted_chats()
    purge_deleted_skills()
    purge_deleted_tools()
    SessionStore.clear_expired()


async def lifespan(_: Event, receive: Receive, send: Send) -> None:
    await receive()
    hints.use_loop(asyncio.get_running_loop())
    runner, worker = Runner(), EmbeddedWorker() if settings.EMBEDDED_WORKER else None
    if worker:
        worker.start()

    async def recover() -> None:
        for turn_id in await in_database(sweep):
            runner.start(turn_id)

    chores = [
        asyncio.create_task(every(1, runner.listen)),
        asyncio.create_task(every(1, runner.save_drafts)),
        asyncio.create_task(every(2, recover)),
        asyncio.create_task(every(10, lambda: in_database(restart_stalled_downloads))),
        asyncio.create_task(every(3600, lambda: in_database(_tidy))),
    ]
    gc.freeze()  # Otherwise each full collection walks every imported module, and stalls all streams.
    await send({"type": "lifespan.startup.complete"})

    await receive()
    await runner.drain(DRAIN_SECONDS)
    if worker:
        await asyncio.to_thread(worker.stop)
    for chore in chores:
        chore.cancel()
    await send({"type": "lifespan.shutdown.complete"})
