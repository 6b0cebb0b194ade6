"""The channel layer for one process."""

import asyncio
import secrets
from typing import Any

from channels.layers import BaseChannelLayer

Message = dict[str, Any]
MAX_HINTS = 1000


class Hints(asyncio.Queue[Any]):
    """Drops what does not fit: a reader that misses a hint notices, and reads the rows again."""

    def __init__(self) -> None:
        super().__init__(MAX_HINTS)

    def put_nowait(self, item: Any) -> None:
        if not self.full():
            super().put_nowait(item)


class LocalLayer(BaseChannelLayer):
    """Channels' own in-memory layer scans every channel on each send, and collapses near 150 chats.

    This one has no expiry to scan for: a channel lives until its reader has it forgotten.
    """

    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self.queues: dict[str, asyncio.Queue[Message]] = {}
        self.groups: dict[str, set[str]] = {}

    async def new_channel(self) -> str:
        return f"local.{secrets.token_hex(8)}"

    def _queue(self, channel: str) -> asyncio.Queue[Message]:
        if channel not in self.queues:
            self.queues[channel] = Hints()
        return self.queues[channel]

    async def send(self, channel: str, message: Message) -> None:
        self._queue(channel).put_nowait(message)

    async def receive(self, channel: str) -> Message:
        return await self._queue(channel).get()

    async def forget(self, channel: str) -> None:
        self.queues.pop(channel, None)

    async def group_add(self, group: str, channel: str) -> None:
        self.groups.setdefault(group, set()).add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        members = self.groups.get(group, set())
        members.discard(channel)
        if not members:
            self.groups.pop(group, None)

    async def group_send(self, group: str, message: Message) -> None:
        self.send_here(group, message)

    def send_here(self, group: str, message: Message) -> bool:
        members = self.groups.get(group, ())
        for channel in members:
            self._queue(channel).put_nowait(message)
        return bool(members)

    async def is_heard_elsewhere(self, group: str) -> bool:
        return False
