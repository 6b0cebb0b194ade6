"""Requests through the official Anthropic and OpenAI SDKs. Importing this takes a while: do it in a thread.

An SDK writes the request, and Skillhub's own connections carry it. So the proxy rules, limits and error messages are
those of every model, and no key, organisation or header that an SDK finds in the environment is ever sent.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2

from skillhub.core.words import gettext as _

from . import urls
from .connections import Connections, Pace, Stream
from .diagnosis import CHECK_ADDRESS
from .errors import ProviderError
from .messages import Endpoint, Json
from .values import encodable

_NO_KEY = "unused"  # Given none, an SDK would look for one.
# The other fields go as `extra_body`, or they would be walked against the SDK's types, on the event loop.
_NAMED_FIELDS = {"anthropic": ("model", "max_tokens", "messages", "stream"), "responses": ("model", "stream")}


def load(endpoint: Endpoint) -> None:
    """An SDK imports its parts as they are reached."""
    _resource(endpoint, httpx2.AsyncBaseTransport())


@asynccontextmanager
async def open_stream(connections: Connections, endpoint: Endpoint, body: Json, pace: Pace) -> AsyncIterator[Stream]:
    """As bytes: the SDKs' own events hide the pings that show a server is alive, and have no limit on their size."""
    fields = dict(encodable(body))
    named = {name: fields.pop(name) for name in _NAMED_FIELDS[endpoint.api]}
    async with AsyncExitStack() as stack:
        resource = _resource(endpoint, _Carrier(connections, endpoint, stack, pace))
        try:
            response = await stack.enter_async_context(resource.create(**named, extra_body=fields))
        except Exception as error:
            if isinstance(error.__cause__, ProviderError):  # An SDK wraps whatever its transport raises.
                raise error.__cause__ from None
            raise
        yield response.headers, response.iter_bytes()


def _resource(endpoint: Endpoint, transport: httpx2.AsyncBaseTransport) -> Any:
    try:
        httpx2.URL(endpoint.url)
    except httpx2.InvalidURL:
        raise ProviderError(
            _("The model server's address is not valid. %(advice)s") % {"advice": _(CHECK_ADDRESS)}
        ) from None
    http = httpx2.AsyncClient(transport=transport, trust_env=False)
    common: Json = {"api_key": _NO_KEY, "http_client": http, "max_retries": 0}
    if endpoint.api == "anthropic":
        from anthropic import AsyncAnthropic

        sdk = AsyncAnthropic(base_url=urls.beside(endpoint.url, ""), open_telemetry=False, **common)
        return sdk.messages.with_streaming_response
    from openai import AsyncOpenAI

    return AsyncOpenAI(base_url=urls.below(endpoint.url, ""), **common).responses.with_streaming_response


class _Carrier(httpx2.AsyncBaseTransport):
    def __init__(self, connections: Connections, endpoint: Endpoint, stack: AsyncExitStack, pace: Pace) -> None:
        self._connections, self._endpoint, self._stack, self._pace = connections, endpoint, stack, pace

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        opening = self._connections.open(self._endpoint, str(request.url), await request.aread(), self._pace)
        headers, chunks = await self._stack.enter_async_context(opening)
        kind = {"content-type": headers.get("content-type", "")}
        return httpx2.Response(200, headers=kind, content=chunks)
