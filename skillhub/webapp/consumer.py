"""A signed-in page's socket. By itself it only says that a notification has come; the chat's adds to it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qs

import orjson
from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import Error

from skillhub.accounts.access import sockets_of, user_of_session
from skillhub.accounts.locale import speaking_to
from skillhub.accounts.models import User
from skillhub.core import hints, outages
from skillhub.core.background import every
from skillhub.core.database import in_database
from skillhub.core.rates import rates, too_often
from skillhub.core.text import whole_number

SIGNED_OUT, TRY_AGAIN_LATER = 4401, 1013
CHECK_SECONDS, REFUSAL_SECONDS = 15, 0.1
Hint = dict[str, Any]


class PageConsumer(AsyncWebsocketConsumer):
    channel_name = ""
    checker: asyncio.Task[None] | None = None
    joined: tuple[str, ...] = ()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        layer = hints.layer()
        self.scope, self.base_send, self.channel_layer = scope, send, layer
        self.channel_name = await layer.new_channel()
        try:
            await self._handle_in_turn(receive, partial(layer.receive, self.channel_name))
        except StopConsumer:
            pass
        except Error as error:
            if not outages.cause(error):
                raise
            await self.close(TRY_AGAIN_LATER)  # The page connects again, and catches up.
        finally:  # Channels skips `disconnect` when a handler raises.
            if self.checker:
                self.checker.cancel()
            for group in self.joined:
                await layer.group_discard(group, self.channel_name)
            await layer.forget(self.channel_name)

    async def _handle_in_turn(self, *sources: Callable[[], Awaitable[Hint]]) -> None:
        """Channels starts a task and hops to a thread for every message, which costs more than a frame itself."""
        turn = asyncio.Lock()

        async def handle(source: Callable[[], Awaitable[Hint]]) -> None:
            while True:
                message = await source()
                await turn.acquire()  # A handler that raises keeps it, so nothing is handled after that.
                await getattr(self, get_handler_name(message))(message)
                turn.release()

        tasks = [asyncio.create_task(handle(source)) for source in sources]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def connect(self) -> None:
        if user := await self._signed_in():
            await self._open(user)
        else:
            await self.close()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self._count_frame()

    async def _count_frame(self) -> str:
        """Why it is refused, if so. The socket is not read during the pause, so a flood backs up at its sender."""
        if not (seconds := await rates().spend(f"frame {self.reader.pk}", settings.FRAME_RATE)):
            return ""
        await asyncio.sleep(REFUSAL_SECONDS)
        with speaking_to(self.reader):
            return too_often(settings.FRAME_RATE, seconds)

    async def _signed_in(self) -> User | None:
        scope: Any = self.scope
        return await in_database(user_of_session, scope["cookies"].get(settings.SESSION_COOKIE_NAME))

    def _given(self, name: str) -> int | None:
        return whole_number(parse_qs(self.scope["query_string"].decode("latin-1")).get(name, [""])[0])

    async def _open(self, user: User, *groups: str) -> None:
        self.reader, self.joined = user, (*groups, sockets_of(user.pk))
        for group in self.joined:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        self.checker = asyncio.create_task(self._check_now_and_then())
        known = self._given("notified")  # The newest notification that the page knows of.
        if known is not None and await in_database(user.notifications.filter(read=False, pk__gt=known).exists):
            await self.notified({})

    async def _check_now_and_then(self) -> None:
        # Through the layer, so that a check takes its turn with the other handlers, and a dead layer is noticed.
        await asyncio.sleep(CHECK_SECONDS)
        await every(CHECK_SECONDS, lambda: self.channel_layer.send(self.channel_name, {"type": "check"}))

    async def _user(self) -> User:
        if not (user := await self._signed_in()):
            await self.close(SIGNED_OUT)
            raise StopConsumer
        return user

    async def _send(self, frame: dict[str, Any]) -> None:
        await self.send(orjson.dumps(frame).decode())

    async def check(self, _: Hint) -> None:
        await self._user()
        await self._send({"type": "alive"})

    async def notified(self, _: Hint) -> None:
        await self._send({"type": "notified"})
