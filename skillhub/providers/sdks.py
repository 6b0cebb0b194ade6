"""Requests through the official Anthropic and OpenAI SDKs. Importing this takes a while: do it in a thread.

An SDK writes the request, and Skillhub's own connections carry it. So the proxy rules, limits and error messages are
those of every model, and no key, organisation or header that an SDK finds in the environment is ever sent.
"""

import importlib
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2

from . import urls
from .connections import Connections, Stream
from .errors import ProviderError
from .messages import Endpoint, Json
from .values import clean

_RESOURCES = {"anthropic": "anthropic.resources.messages", "responses": "openai.resources.responses"}
_NO_KEY = "unused"  # Given none, an SDK would look for one.


def load(api: str) -> None:
    importlib.import_module(_RESOURCES[api])


@asynccontextmanager
async def open_stream(connections: Connections, endpoint: Endpoint, body: Json) -> AsyncIterator[Stream]:
    """As bytes: the SDKs' own events hide the pings that show a server is alive, and have no limit on their size."""
    async with AsyncExitStack() as stack:
        http = httpx2.AsyncClient(transport=_Carrier(connections, endpoint, stack), trust_env=False)
        send = _to_anthropic if endpoint.api == "anthropic" else _to_openai
        try:
            response = await stack.enter_async_context(send(endpoint, http, clean(body)))
        except Exception as error:
            if isinstance(error.__cause__, ProviderError):  # An SDK wraps whatever its transport raises.
                raise error.__cause__ from None
            raise
        yield response.headers, response.iter_bytes()


def _to_anthropic(endpoint: Endpoint, http: httpx2.AsyncClient, body: Json) -> AbstractAsyncContextManager[Any]:
    from anthropic import AsyncAnthropic

    base = urls.beside(endpoint.url, "")
    sdk = AsyncAnthropic(api_key=_NO_KEY, base_url=base, http_client=http, max_retries=0, open_telemetry=False)
    required = {name: body.pop(name) for name in ("model", "max_tokens", "messages", "stream")}
    return sdk.messages.with_streaming_response.create(**required, extra_body=body)


def _to_openai(endpoint: Endpoint, http: httpx2.AsyncClient, body: Json) -> AbstractAsyncContextManager[Any]:
    from openai import AsyncOpenAI

    sdk = AsyncOpenAI(api_key=_NO_KEY, base_url=urls.below(endpoint.url, ""), http_client=http, max_retries=0)
    # As named arguments, the history would be walked against the SDK's types, on the event loop.
    return sdk.responses.with_streaming_response.create(stream=True, extra_body=body)


class _Carrier(httpx2.AsyncBaseTransport):
    def __init__(self, connections: Connections, endpoint: Endpoint, stack: AsyncExitStack) -> None:
        self._connections, self._endpoint, self._stack = connections, endpoint, stack

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        opening = self._connections.open(self._endpoint, str(request.url), await request.aread())
        headers, chunks = await self._stack.enter_async_context(opening)
        kind = {"content-type": headers.get("content-type", "")}
        return httpx2.Response(200, headers=kind, content=chunks)
