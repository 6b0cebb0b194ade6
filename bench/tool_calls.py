"""Times what Skillhub adds to tool calls, on a new instance. Prints one line for each figure.

    python bench/tool_calls.py

A model and a service in this process note when they are reached. A call's time runs from the model's request for it
until the model gets its result. With DATABASE_URL and REDIS_URL set, a worker starts too.
"""

import asyncio
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import Any

import httpx
from aiohttp import web

COMMAND = (sys.executable, "-m", "skillhub")
SKILL = "---\nname: waiter\ndescription: Waits.\nallowed-tools: wait\n---\nCall wait."
REPEATS, OTHER_USERS = 50, 5


class World:
    """The message "/waiter 0 1" makes the model call the service twice, to wait no time and one second."""

    def __init__(self) -> None:
        self.asked_at = 0.0
        self.rounds: asyncio.Queue[float] = asyncio.Queue()

    async def model(self, request: web.Request) -> web.Response:
        last = (await request.json())["messages"][-1]
        delta: dict[str, Any] = {"content": "Done."}
        if last["role"] == "tool":
            assert last["content"].startswith("HTTP 200"), last["content"]
            self.rounds.put_nowait(time.perf_counter() - self.asked_at)
        else:
            arguments = [{"seconds": each, "n": str(at)} for at, each in enumerate(last["content"].split()[1:])]
            functions = [{"name": "wait", "arguments": json.dumps(each)} for each in arguments]
            delta = {"tool_calls": [{"index": at, "id": f"c{at}", "function": f} for at, f in enumerate(functions)]}
            self.asked_at = time.perf_counter()
        chunk = json.dumps({"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]})
        return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    async def wait(self, request: web.Request) -> web.Response:
        await asyncio.sleep(float(request.query["seconds"]))
        return web.Response(text="Waited.")


async def join(api: httpx.AsyncClient, token: str, origin: str) -> Callable[..., Awaitable[None]]:
    """Gives a function that starts a chat of this user's, with one call for each number of seconds."""

    async def post(path: str, **body: Any) -> Any:
        reply = await api.post(path, json=body, headers={"Authorization": f"Bearer {token}"})
        return reply.raise_for_status().json()

    async def start(*seconds: float) -> None:
        chat = (await post("chats", skills=[skill]))["id"]
        await post(f"chats/{chat}/messages", text=" ".join(["/waiter", *map(str, seconds)]))

    await post("tools", name="wait", method="GET", url=origin + "/wait?seconds={seconds}&n={n}")
    skill = (await post("skills", text=SKILL))["id"]
    return start


async def measure(world: World, start: Callable[..., Awaitable[None]], *others: Callable[..., Awaitable[None]]) -> None:
    async def report(label: str, repeats: int, *seconds: float) -> None:
        times = []
        for _ in range(repeats):
            await start(*seconds)
            times.append(await asyncio.wait_for(world.rounds.get(), 20) * 1000)
            await asyncio.sleep(0.1)
        print(f"{label}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms", flush=True)

    await report("the first call", 1, 0)
    await report("a call that takes no time", REPEATS, 0)
    await report("five one-second calls at once", 5, 1, 1, 1, 1, 1)
    for start_other in others * 2:
        await start_other(*[3600] * 20)
    await asyncio.sleep(4)
    await report(f"a call that takes no time, while {OTHER_USERS * 40} calls of other users hang", REPEATS, 0)


async def bench(port: int, listener: socket.socket, tokens: list[str]) -> None:
    world, app = World(), web.Application()
    app.add_routes([web.post("/v1/chat/completions", world.model), web.get("/wait", world.wait)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}/api/v1/") as api:
        for _ in range(300):
            with suppress(httpx.TransportError):
                await api.get("models")
                break
            await asyncio.sleep(0.1)
        await asyncio.sleep(3)  # A separate worker has no address to ask.
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        await measure(world, *[await join(api, token, origin) for token in tokens])


def add_user(email: str) -> str:
    subprocess.run([*COMMAND, "adduser", email], check=True, capture_output=True)
    return subprocess.check_output([*COMMAND, "token", email], text=True).strip()


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        os.environ.update(
            SKILLHUB_DATA_DIR=stack.enter_context(tempfile.TemporaryDirectory()),
            SKILLHUB_MODEL_URL=f"http://{host}/v1",
            SKILLHUB_MODEL="bench",
            SKILLHUB_INTERNAL_HOSTS=host,
            SKILLHUB_PASSWORD="a long bench password",
        )
        tokens = [add_user(f"bench{number}@example.com") for number in range(1 + OTHER_USERS)]
        for arguments in [["serve", "--port", str(port)]] + [["worker"]] * ("REDIS_URL" in os.environ):
            process = stack.enter_context(subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
        asyncio.run(bench(port, listener, tokens))


if __name__ == "__main__":
    main()
