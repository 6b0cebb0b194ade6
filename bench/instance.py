"""A new instance for a benchmark. With DATABASE_URL and REDIS_URL set, a worker starts too."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp import web

COMMAND = (sys.executable, "-m", "skillhub")


@dataclass
class Instance:
    url: str
    outside: str  # The origin of the benchmark's own routes, among them the model's.
    pids: list[int]


def reply(text: str = "", calls: Iterable[tuple[str, dict[str, Any]]] = ()) -> web.Response:
    """A model's whole answer."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
    asked = [{"index": at, "id": f"c{at}", "function": function} for at, function in enumerate(functions)]
    chunk = {"choices": [{"index": 0, "delta": {"content": text, "tool_calls": asked}, "finish_reason": "stop"}]}
    return web.Response(text=f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", content_type="text/event-stream")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def add_user(email: str) -> str:
    subprocess.run([*COMMAND, "adduser", email], check=True, capture_output=True)
    return subprocess.check_output([*COMMAND, "token", email], text=True).strip()


@asynccontextmanager
async def surroundings(*routes: web.RouteDef) -> AsyncIterator[str]:
    """Serves the routes, and sets this process's environment for a new instance that uses them. Gives their origin."""
    async with AsyncExitStack() as stack:
        (app := web.Application()).add_routes(routes)
        await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=0.1)).setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        host = f"127.0.0.1:{runner.addresses[0][1]}"
        os.environ.update(
            SKILLHUB_DATA_DIR=stack.enter_context(tempfile.TemporaryDirectory()),
            SKILLHUB_MODEL_URL=f"http://{host}/v1",
            SKILLHUB_MODEL="bench",
            SKILLHUB_MODEL_SEARCH="",
            SKILLHUB_LOG_LEVEL="warning",
            SKILLHUB_INTERNAL_HOSTS=host,
            SKILLHUB_PASSWORD="a long bench password",
        )
        yield f"http://{host}"


@asynccontextmanager
async def instance(*routes: web.RouteDef) -> AsyncIterator[Instance]:
    async with AsyncExitStack() as stack:
        outside = await stack.enter_async_context(surroundings(*routes))
        workers = [await start(stack, "worker")] if "REDIS_URL" in os.environ else []
        url, pid = await start_web_process(stack)
        yield Instance(url, outside, [pid, *workers])


async def start(stack: AsyncExitStack, *arguments: str) -> int:
    process = await asyncio.create_subprocess_exec(*COMMAND, *arguments, stdout=subprocess.DEVNULL)
    stack.push_async_callback(process.wait)
    stack.callback(process.kill)
    return process.pid


async def start_web_process(stack: AsyncExitStack) -> tuple[str, int]:
    port = free_port()
    pid = await start(stack, "serve", "--port", str(port))
    await until_healthy(url := f"http://127.0.0.1:{port}")
    return url, pid


async def until_healthy(url: str) -> None:
    async with aiohttp.ClientSession(raise_for_status=True) as session, asyncio.timeout(300):
        while True:
            with suppress(aiohttp.ClientError):
                await session.head(f"{url}/healthz")
                return
            await asyncio.sleep(0.2)
