"""The guard of `core.guarded`, for the SDK's httpx2 client."""

import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import anyio.to_thread
import httpx2
from django.conf import settings
from django.utils.translation import gettext

from skillhub.core import dialing

MAX_MEGABYTES = 10
DRAIN_SECONDS = 0.01


class Unreachable(httpx2.TransportError):
    """The message names the host, but never a path, a query or a header's value."""


class NotSent(Unreachable):
    pass


def guarded_client(transport: "GuardedTransport | None" = None) -> httpx2.AsyncClient:
    """It has no timeout, because httpx times each read by itself. `waiting.within` times the whole."""
    headers = {"User-Agent": "Skillhub", "Accept-Encoding": "gzip"}
    return httpx2.AsyncClient(transport=transport or GuardedTransport(), headers=headers, timeout=None, trust_env=False)


class GuardedTransport(httpx2.AsyncBaseTransport):
    """For one short exchange with one host: its connections are pooled by address, and its replies share a limit."""

    def __init__(self) -> None:
        self.failure = ""  # The SDK swallows an error that comes in the middle of an event stream.
        self._pool = httpx2.AsyncHTTPTransport(verify=dialing.ssl_context())
        self._checked: dict[tuple[str, int], list[str]] = {}
        self._draining = anyio.Lock()
        self._room = MAX_MEGABYTES * 2**20

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        name = request.url.netloc.decode()
        async with self._draining:  # The last reply's connection is about to be free.
            pass
        with self._explained(name):
            reply = await self._send(request, await self._addresses(request.url))
        headers = [each for each in reply.headers.raw if each[0].lower() != b"content-encoding"]
        body = _Body(self._inflated(reply, name), reply, self._draining)
        return httpx2.Response(reply.status_code, headers=headers, stream=body)

    async def _addresses(self, url: httpx2.URL) -> list[str]:
        place = url.raw_host.decode(), url.port or dialing.PORTS[url.scheme]
        if place not in self._checked:
            check = partial(dialing.checked_addresses, *place, settings.INTERNAL_HOSTS, settings.TOOL_SECONDS)
            self._checked[place] = await anyio.to_thread.run_sync(check, abandon_on_cancel=True)
        return self._checked[place]

    async def _send(self, request: httpx2.Request, checked: list[str]) -> httpx2.Response:
        async def attempt(address: str, connect_seconds: float | None) -> httpx2.Response:
            extensions = {
                "sni_hostname": request.url.raw_host.decode().removesuffix("."),
                "timeout": {"connect": connect_seconds},
            }
            url = request.url.copy_with(host=address)
            return await self._pool.handle_async_request(
                httpx2.Request(
                    request.method, url, headers=request.headers, stream=request.stream, extensions=extensions
                )
            )

        *others, last = checked
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):  # Both come before the first byte is sent.
                return await attempt(address, dialing.CONNECT_SECONDS)
            checked[:] = [each for each in checked if each != address]  # The next request need not wait for it.
        return await attempt(last, None)

    async def _inflated(self, reply: httpx2.Response, name: str) -> AsyncIterator[bytes]:
        with self._explained(name):
            async for piece in reply.aiter_bytes():  # Each is at most 1 MiB, however well it was compressed.
                self._room -= len(piece)
                if self._room < 0:
                    self.failure = gettext("%(name)s sent more than %(limit)s MB.") % {
                        "name": name,
                        "limit": MAX_MEGABYTES,
                    }
                    break
                yield piece
        if self._room < 0:
            raise Unreachable(self.failure)

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        """The causes are dropped because their text can quote a header."""
        try:
            yield
        except dialing.NotPublic as refusal:
            self.failure = refusal.explain(name)
            raise NotSent(self.failure) from None
        except (httpx2.ConnectError, socket.gaierror) as error:
            self.failure = dialing.why_not_connected(error, name)
            raise NotSent(self.failure) from None
        except (httpx2.RequestError, OSError):
            self.failure = gettext("The connection to %(name)s ended without a complete HTTP reply.") % {"name": name}
            raise Unreachable(self.failure) from None


class _Body(httpx2.AsyncByteStream):
    def __init__(self, pieces: AsyncIterator[bytes], reply: httpx2.Response, draining: anyio.Lock) -> None:
        self._pieces, self._reply, self._draining = pieces, reply, draining

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._pieces

    async def aclose(self) -> None:
        """The SDK stops just short of an event stream's end, which would cost each request a new TLS handshake."""
        try:
            with anyio.move_on_after(DRAIN_SECONDS), suppress(Unreachable):
                async with self._draining:
                    async for _ in self._pieces:
                        pass
        finally:
            await self._reply.aclose()
