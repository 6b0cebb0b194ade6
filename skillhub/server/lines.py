"""Waiting in line before Django starts a thread for a request."""

import asyncio

from skillhub.server.gate import Event, Receive, Send


class Place:
    """Held from when the request is all here until the reply starts, so a slow client holds nobody up.

    It is taken in each of `lines`, in order. After `seconds`, the one in the last line is given up early.
    """

    def __init__(self, receive: Receive, send: Send, *lines: asyncio.Semaphore, seconds: float | None = None) -> None:
        self._receive, self._send, self._lines, self._seconds = receive, send, lines, seconds
        self._held: list[asyncio.Semaphore] = []
        self._timer: asyncio.TimerHandle | None = None

    async def receive(self) -> Event:
        event = await self._receive()
        if event["type"] == "http.request" and not event.get("more_body"):
            for line in self._lines:
                await line.acquire()
                self._held.append(line)
            if self._seconds:
                self._timer = asyncio.get_running_loop().call_later(self._seconds, lambda: self._held.pop().release())
        return event

    async def send(self, event: Event) -> None:
        self.leave()
        await self._send(event)

    def leave(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._held:
            self._held.pop().release()
