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
from skillhub.files.reading import sweep_files
from skillhub.files.trash import purge_deleted_files
from skillhub.library.actions import purge_deleted_skills
from skillhub.library.drafts import purge_old_drafts
from skillhub.server.worker import EmbeddedWorker
from skillhub.teams.invitations import purge_old_invitations
from skillhub.teams.notifications import purge_old_notifications
from skillhub.tools.actions import purge_deleted_tools
from skillhub.tools.mcp.actions import purge_deleted_servers
from skillhub.tools.sandbox.actions import purge_deleted_shell_tools
from skillhub.transfer.sweep import sweep_imports

DRAIN_SECONDS = 7  # Docker kills a container after 10.


def _tidy() -> None:
    purge_deleted_chats()
    purge_deleted_skills()
    purge_deleted_tools()
    purge_deleted_shell_tools()
    purge_deleted_servers()
    purge_deleted_files()
    purge_old_drafts()
    purge_old_invitations()
    purge_old_notifications()
    SessionStore.clear_expired()


class Background:
    """Made on the event loop, before the first request."""

    def __init__(self) -> None:
        hints.use_loop(asyncio.get_running_loop())
        self._runner, self._worker = Runner(), EmbeddedWorker() if settings.EMBEDDED_WORKER else None
        self._chores = [
            asyncio.create_task(every(1, self._runner.listen)),
            asyncio.create_task(every(1, self._runner.save_drafts)),
            asyncio.create_task(every(2, self._recover)),
            asyncio.create_task(every(10, lambda: in_database(restart_stalled_downloads))),
            asyncio.create_task(every(10, lambda: in_database(sweep_imports))),
            asyncio.create_task(every(10, lambda: in_database(sweep_files))),
            asyncio.create_task(every(3600, lambda: in_database(_tidy))),
        ]
        gc.freeze()  # Otherwise each full collection walks every imported module, and stalls all streams.

    async def _recover(self) -> None:
        for turn_id in await in_database(sweep):
            self._runner.start(turn_id)

    async def finish(self) -> None:
        await asyncio.gather(self._runner.drain(DRAIN_SECONDS), *([self._worker.finish()] if self._worker else []))
        for chore in self._chores:
            chore.cancel()
