"""Times what Skillhub adds to tool calls, on a new instance. Prints one line for each figure.

    python -m bench.tool_calls

A model and a service in this process note when they are reached. A call's time runs from the model's request for it
until the model gets its result. With DATABASE_URL and REDIS_URL set, a worker starts too.
"""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from typing import Any

import httpx
from aiohttp import web

from bench.instance import add_user, instance, reply

SKILL = "---\nname: waiter\ndescription: Waits.\nallowed-tools: wait\n---\nCall wait."
REPEATS, OTHER_USERS = 50, 5


class World:
    """The message "/waiter 0 1" makes the model call the service twice, to wait no time and one second."""

    def __init__(self) -> None:
        self.asked_at = 0.0
        self.rounds: asyncio.Queue[float] = asyncio.Queue()

    async def model(self, request: web.Request) -> web.Response:
        last = (await request.json())["messages"][-1]
        if last["role"] == "tool":
            assert last["content"].startswith("HTTP 200"), last["content"]
            self.rounds.put_nowait(time.perf_counter() - self.asked_at)
            return reply("Done.")
        self.asked_at, waits = time.perf_counter(), last["content"].split()[1:]
        return reply(calls=[("wait", {"seconds": each, "n": str(at)}) for at, each in enumerate(waits)])

    async def wait(self, request: web.Request) -> web.Response:
        await asyncio.sleep(float(request.query["seconds"]))
        return web.Response(text="Waited.")


async def join(api: httpx.AsyncClient, token: str, origin: str) -> Callable[..., Awaitable[None]]:
    """Gives a function that starts a chat of this user's, with one call for each number of seconds."""

    async def post(path: str, **body: Any) -> Any:
        response = await api.post(path, json=body, headers={"Authorization": f"Bearer {token}"})
        return response.raise_for_status().json()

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


async def main() -> None:
    world = World()
    async with instance(web.post("/v1/chat/completions", world.model), web.get("/wait", world.wait)) as hub:
        tokens = [add_user(f"bench{number}@example.com") for number in range(1 + OTHER_USERS)]
        async with httpx.AsyncClient(base_url=f"{hub.url}/api/v1/") as api:
            await measure(world, *[await join(api, token, hub.outside) for token in tokens])


if __name__ == "__main__":
    asyncio.run(main())
