"""A model, for a thread that waits for its replies."""

import asyncio
import atexit
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import wait
from functools import cache
from typing import TypeVar

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.models import ChatModel
from skillhub.connectors.servers import ModelServers, shared_servers
from skillhub.core import hints
from skillhub.core.threads import loop_in_a_thread
from skillhub.metering.meter import Meter
from skillhub.metering.models import Purpose
from skillhub.providers import Prompt, ProviderError, Reply

BEAT_SECONDS, REPLY_SECONDS = 0.5, 600
T = TypeVar("T")


@cache
def _of_a_command() -> tuple[asyncio.AbstractEventLoop, ModelServers]:
    loop, servers = loop_in_a_thread("models"), ModelServers()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(servers.client.aclose(), loop).result(5))
    return loop, servers


class Speaker:
    """It talks on the process's own loop, so tests and chats share one built-in model. `beat` may raise, to stop."""

    def __init__(self, model: ChatModel, beat: Callable[[], None] = lambda: None, user: User | None = None) -> None:
        self.model, self._beat, self._meter = model, beat, Meter(user, Purpose.TEST)
        self._loop, self._servers = (loop, shared_servers()) if (loop := hints.loop()) else _of_a_command()

    def window(self) -> int | None:
        reported = self._wait_for(self._window())  # Always asked, as in a chat.
        return self.model.window or reported

    def reply_to(self, prompt: Prompt) -> tuple[Reply, str]:
        """With who made it."""
        endpoint = self._wait_for(self._servers.endpoint(self.model))
        return self._meter.wait_for_reply(self._wait_for, self._servers.client, endpoint, prompt), endpoint.identity

    async def _window(self) -> int | None:
        return await self._servers.client.window(await self._servers.endpoint(self.model))

    def _wait_for(self, work: Coroutine[None, None, T]) -> T:
        future, deadline = asyncio.run_coroutine_threadsafe(work, self._loop), time.monotonic() + REPLY_SECONDS
        try:
            self._beat()
            while not wait([future], BEAT_SECONDS).done:
                self._beat()
                if time.monotonic() > deadline:
                    raise ProviderError(_("The model was still writing after ten minutes."))
            return future.result()
        finally:
            future.cancel()
