"""Uvicorn's protocols, with limits. As they come, they wait for ever on a client, and keep all the headers it sends."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

import orjson
from django.conf import settings
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

MAX_HEAD_BYTES = 64 * 2**10
MIN_BYTES_A_SECOND = 100
MAX_PIPELINED, MAX_FRAGMENTS = 32, 10_000
_HEAD_TOO_LARGE = b"HTTP/1.1 431 Request Header Fields Too Large", "The address and headers can be 64 KiB at most."
_TOO_SLOW = b"HTTP/1.1 408 Request Timeout", "The request came too slowly. Check the connection, then try again."


class _Watch:
    """Looks at a connection once a period, and drops it if it has taken nothing since the last look.

    Closing is not enough: a closed transport waits until all that it holds has been taken.
    """

    def __init__(self, transport: asyncio.Transport, also: Callable[[], None] = lambda: None) -> None:
        self._transport, self._also = transport, also
        self.unsent = 0  # At the last look. Cleared when the client catches up.
        self._wait()

    def _wait(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(settings.CLIENT_SECONDS, self._look)

    def _look(self) -> None:
        before, self.unsent = self.unsent, self._transport.get_write_buffer_size()
        self._wait()
        if before and self.unsent and before - self.unsent < MIN_BYTES_A_SECOND * settings.CLIENT_SECONDS:
            self._transport.abort()
        elif not self._transport.is_closing():
            self._also()

    def stop(self) -> None:
        self._timer.cancel()


class HttpConnection(HttpToolsProtocol):
    _room = MAX_HEAD_BYTES  # For bytes that are not a body's: a head, or a chunked body's trailers.
    _in_head = _in_body = _was_awaited = _is_upgraded = False
    _body_bytes = 0  # Since the last look.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch = _Watch(transport, self._check_progress)
        self._earlier: deque[RequestResponseCycle] = deque(maxlen=MAX_PIPELINED)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.stop()
        for cycle in self._earlier:  # Uvicorn tells only the newest request, and the others would write on.
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._is_upgraded = True
        self._watch.stop()
        super().handle_websocket_upgrade()

    def resume_writing(self) -> None:
        self._watch.unsent = 0
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        while data and not self._is_upgraded and not self.transport.is_closing():
            piece, data = data[: self._room], data[self._room :]
            self._room -= len(piece)
            super().data_received(piece)
            if not self._room and not self._is_upgraded:
                self._refuse(*_HEAD_TOO_LARGE)

    def on_message_begin(self) -> None:
        self._in_head = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_head, self._in_body, self._was_awaited, self._room = False, True, False, MAX_HEAD_BYTES
        if not self._is_idle:
            if len(self.pipeline) >= MAX_PIPELINED:
                raise OverflowError  # The parser stops, and Uvicorn answers 400 and closes.
            self._earlier.append(self.cycle)
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._body_bytes, self._room = self._body_bytes + len(body), MAX_HEAD_BYTES
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._in_body, self._was_awaited, self._room = False, False, MAX_HEAD_BYTES
        super().on_message_complete()

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _check_progress(self) -> None:
        is_awaited = (self._in_body or self._is_idle) and not self.flow.read_paused
        is_moving = self._in_body and self._body_bytes >= MIN_BYTES_A_SECOND * settings.CLIENT_SECONDS
        if is_awaited and self._was_awaited and not is_moving:
            self._refuse(*_TOO_SLOW)
        self._was_awaited, self._body_bytes = is_awaited, 0

    def _refuse(self, status: bytes, detail: str) -> None:
        """Answers only where the answer can be taken for no other request's."""
        if (self._in_head and self._is_idle) or (self._in_body and not self.cycle.response_started):
            body = orjson.dumps({"detail": detail})
            headers = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close" % len(body)
            self.transport.write(b"\r\n".join([status, headers, b"", body]))
        self.transport.close()


class SocketConnection(WebSocketsSansIOProtocol):
    """A page that says nothing is fine for as long as it answers Uvicorn's pings."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._watch = _Watch(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.stop()
        super().connection_lost(exc)

    def resume_writing(self) -> None:
        self._watch.unsent = 0
        super().resume_writing()

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:  # Pongs would pile up for a client that pings and never reads.
            self.conn.data_to_send()

    def handle_cont(self, event: Frame) -> None:
        if len(self.frames) < MAX_FRAGMENTS:
            super().handle_cont(event)
        else:  # Empty ones never reach the limit on size.
            self.transport.abort()
