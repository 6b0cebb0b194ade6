"""HTTP to model servers, with each network failure put in the user's words.

Requests go straight to the transport. An `httpx.AsyncClient` would add a cookie jar shared by every user, log each URL,
and wrap each token in two more generators.
"""

import asyncio
import urllib.request
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any, cast

import aiohttp
import httpx
from aiohttp.http import HttpProcessingError
from httpx_aiohttp import AiohttpTransport

from skillhub.core.words import gettext

from . import urls
from .diagnosis import CHECK_ADDRESS, from_response, not_an_api
from .errors import Interrupted, ProviderError, Transient, Unreachable
from .messages import Endpoint
from .values import parse

ANTHROPIC_VERSION, OLD_ANTHROPIC_VERSION = "2026-10-21", "2023-06-01"
CONNECT_SECONDS = 10
MAX_ERROR_BYTES = 64 * 2**10
MAX_JSON_BYTES = 16 * 2**20
BACKLOG_BYTES = 16 * 2**10  # After a read of this size, more is probably waiting.
# The default of 100 connections would make stream 101 wait for another to end.
_LIMITS = httpx.Limits(max_connections=None, keepalive_expiry=30)
# The transport translates only some of aiohttp's errors.
_NETWORK_ERRORS = (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, HttpProcessingError, ValueError)


Stream = tuple[Mapping[str, str], AsyncIterator[bytes]]  # A response's headers and body.
Pace = Callable[[], float]  # Asked after each read: for how many seconds to leave the connection unread.


def unpaced() -> float:
    return 0


class Connections:
    def __init__(self) -> None:
        self._proxies = urllib.request.getproxies()
        self._transports: dict[str, AiohttpTransport] = {}

    async def aclose(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    @asynccontextmanager
    async def open(
        self, endpoint: Endpoint, url: str, body: bytes | None = None, pace: Pace = unpaced
    ) -> AsyncIterator[Stream]:
        """The headers and body of a successful response; POSTs if there is a body. The caller sets the deadline."""
        response = await self._send(endpoint, url, body)
        try:
            async with aclosing(_chunks(response, url, pace)) as chunks:
                if not response.is_success:
                    raise from_response(endpoint, response.status_code, response.headers, await _error_body(chunks))
                yield response.headers, chunks
        finally:
            await response.aclose()

    async def get_json(self, endpoint: Endpoint, url: str, seconds: float, question: bytes | None = None) -> Any:
        """The parsed body, or None if it is not JSON."""
        body = bytearray()
        try:
            async with asyncio.timeout(seconds), self.open(endpoint, url, question) as (_, chunks):
                async for chunk in chunks:
                    body += chunk
                    if len(body) > MAX_JSON_BYTES:
                        raise not_an_api(url)
        except TimeoutError:
            raise timed_out(url, seconds) from None
        return parse(bytes(body))

    def proxy_for(self, url: httpx.URL) -> str:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or urls.is_local(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
            return ""
        return proxy if "://" in proxy else f"http://{proxy}"

    async def _send(self, endpoint: Endpoint, url: str, body: bytes | None) -> httpx.Response:
        headers = {"Accept-Encoding": "identity", "User-Agent": "Skillhub"}
        if body:
            headers["Content-Type"] = "application/json"
        if endpoint.api == "anthropic":
            headers["anthropic-version"] = anthropic_version(endpoint)
        if key := endpoint.key.strip():
            if not (key.isascii() and key.isprintable()):
                raise ProviderError(
                    gettext("The model's API key holds a character that cannot be sent. Paste it in again.")
                )
            headers["Authorization"] = f"Bearer {key}"
        try:
            timeout = {"timeout": {"connect": CONNECT_SECONDS}}
            request = httpx.Request("POST" if body else "GET", url, headers=headers, content=body, extensions=timeout)
            proxy = self.proxy_for(request.url)
            if proxy not in self._transports:
                self._transports[proxy] = AiohttpTransport(limits=_LIMITS, proxy=httpx.Proxy(proxy) if proxy else None)
            return await self._transports[proxy].handle_async_request(request)
        except _NETWORK_ERRORS as error:
            raise _unreachable(url, error) from None  # The original holds the request's URL and headers.


def anthropic_version(endpoint: Endpoint) -> str:
    """Anthropic asks for the current one. It refuses sampling options, and other servers may not know it."""
    samples = endpoint.options.keys() & {"temperature", "top_p", "top_k"}
    is_anthropic = urls.split(endpoint.url).hostname == "api.anthropic.com"
    return ANTHROPIC_VERSION if is_anthropic and not samples else OLD_ANTHROPIC_VERSION


def timed_out(url: str, seconds: float) -> Interrupted:
    return Interrupted(
        gettext(
            "%(server)s timed out: it was silent for %(seconds)s seconds. It may be overloaded or still "
            "loading the model, so try again."
        )
        % {"server": urls.server_name(url), "seconds": f"{seconds:g}"}
    )


async def _chunks(response: httpx.Response, url: str, pace: Pace) -> AsyncGenerator[bytes, None]:
    body: aiohttp.ClientResponse = cast(Any, response.stream)._aiohttp_response  # httpx cannot pause a socket.
    try:
        while chunk := await body.content.readany():
            yield chunk
            if (seconds := pace()) and len(chunk) < BACKLOG_BYTES and body.connection and body.connection.transport:
                await _leave_unread(body.connection.transport, seconds)
    except _NETWORK_ERRORS:
        raise Interrupted(
            gettext("%(server)s cut its answer off before the end. Try again.") % {"server": urls.server_name(url)}
        ) from None


async def _leave_unread(transport: asyncio.Transport, seconds: float) -> None:
    """Tokens gather in the kernel meanwhile. Waking for each one costs several times as much as parsing it."""
    transport.pause_reading()
    try:
        await asyncio.sleep(seconds)
    finally:
        if not transport.is_closing():
            transport.resume_reading()


async def _error_body(chunks: AsyncIterator[bytes]) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            while len(body) < MAX_ERROR_BYTES and (chunk := await anext(chunks, b"")):
                body += chunk
    except (Interrupted, TimeoutError):
        pass  # The status says enough.
    return body


def _unreachable(url: str, error: Exception) -> ProviderError:
    server, cause = urls.server_name(url), error.__cause__
    if isinstance(error, httpx.ProxyError):
        return Unreachable(
            gettext("%(server)s could not be reached through the proxy. Check HTTPS_PROXY and NO_PROXY.")
            % {"server": server}
        )
    if isinstance(error, httpx.TimeoutException):
        return Unreachable(
            gettext("%(server)s timed out while connecting. Check that it is running and can be reached.")
            % {"server": server}
        )
    if isinstance(cause, aiohttp.ClientSSLError):
        return Unreachable(
            gettext("%(server)s failed the secure connection. Check its certificate, and whether it is https.")
            % {"server": server}
        )
    if isinstance(cause, aiohttp.ClientConnectorDNSError):
        return Unreachable(
            gettext("%(server)s could not be found. Check its address and the network.") % {"server": server}
        )
    if isinstance(cause, aiohttp.ClientConnectorError):
        return Unreachable(
            gettext("%(server)s could not be reached. Check that it is running and that its address is right.")
            % {"server": server}
        )
    if isinstance(cause, aiohttp.ClientConnectionError):  # Most often a kept-alive connection that had gone stale.
        return Transient(
            gettext("%(server)s closed the connection without answering. Check that it is running.")
            % {"server": server},
            wait=0,
        )
    return ProviderError(
        gettext("%(server)s could not be spoken to over HTTP. %(advice)s")
        % {"server": server, "advice": gettext(CHECK_ADDRESS)}
    )
