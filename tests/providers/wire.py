"""Bytes as model servers send them, and a loopback server to send them from."""

import asyncio
import functools
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, ParamSpec

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from skillhub.providers import Client, Endpoint, Json, Prompt, Reply, UserMessage
from skillhub.providers.reader import ReplyReader

P = ParamSpec("P")
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

ENDPOINT = Endpoint("http://localhost:1/v1", "tiny")
HELLO = Prompt("Be brief.", [UserMessage("Hello")])
DONE = b"data: [DONE]\n\n"


def delta(finish: str | None = None, **fields: Any) -> Json:
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def call(name: str | None = None, arguments: object = None, **labels: Any) -> Json:
    return delta(tool_calls=[{**labels, "function": {"name": name, "arguments": arguments}}])


def events(*chunks: object) -> bytes:
    return b"".join(f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks)


def read(pieces: Iterable[bytes]) -> Reply:
    shown: list[str] = []
    reader = ReplyReader(ENDPOINT, shown.append, {})
    for piece in pieces:
        reader.feed(piece)
    reply = reader.close()
    assert reply.text == "".join(shown)
    assert all(shown)
    return reply


def assemble(*chunks: object) -> Reply:
    return read([events(*chunks), DONE])


def in_loop(test: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    @functools.wraps(test)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 30))

    return run


def answer(body: object, status: int = 200, headers: dict[str, str] | None = None) -> Handler:
    async def handle(_: web.BaseRequest) -> web.StreamResponse:
        return web.Response(body=body if isinstance(body, bytes) else json.dumps(body), status=status, headers=headers)

    return handle


def stream(body: bytes, then: Callable[[web.BaseRequest], Awaitable[object]] | None = None) -> Handler:
    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(body)
        if then:
            await then(request)
        return response

    return handle


async def hang(_: web.BaseRequest) -> web.StreamResponse:
    return await asyncio.Future()


async def hang_up(request: web.BaseRequest) -> web.StreamResponse:
    assert request.transport
    request.transport.close()
    return await hang(request)


def routes(bodies: Json) -> Handler:
    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        return await (answer(bodies[request.path]) if request.path in bodies else answer(b"", 404))(request)

    return handle


HI = stream(events(delta(content="Hi"), delta("stop")) + DONE)


@dataclass
class Served:
    client: Client
    url: str = ""
    requests: list[web.BaseRequest] = field(default_factory=list)
    bodies: list[Json] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.url, "tiny")

    async def complete(self, prompt: Prompt = HELLO, key: str = "") -> Reply:
        return await self.client.complete(Endpoint(self.url, "tiny", key), prompt, self.shown.append)


@asynccontextmanager
async def serving(*handlers: Handler, silence: float = 20) -> AsyncIterator[Served]:
    """Each request gets the next handler, and the last one repeats."""
    served = Served(Client(silence))

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        handler = handlers[min(len(served.requests), len(handlers) - 1)]
        served.requests.append(request)
        if request.method == "POST":
            served.bodies.append(await request.json())
        return await handler(request)

    async with RawTestServer(handle, host="127.0.0.1") as server, aclosing(served.client):
        served.url = str(server.make_url("/v1"))
        yield served
