"""Prints the server's memory over many turns, on a new instance.

    python -m bench.memory [TURNS]

Four users chat through the page's socket, in a new chat and on a new socket every ten turns. One turn in five calls a
tool, and every other chat is left in the middle of its last answer.
"""

import asyncio
import itertools
import sys
from collections.abc import Iterator
from contextlib import aclosing
from typing import Any

import psutil
from aiohttp import web

from bench import driver
from bench.instance import Instance, instance, reply

USERS, TURNS_A_CHAT, REPORTS = 4, 10, 10


async def model(request: web.Request) -> web.Response:
    last = (await request.json())["messages"][-1]
    if last["role"] == "tool":
        assert "Page" in last["content"], last["content"]
    elif " fetch " in last["content"]:
        return reply(calls=[("http_fetch", {"url": f"http://{request.host}/page/{last['content'].split()[-1]}"})])
    return reply(f"A **short** answer to `{last['content'][-20:]}`.\n\n- one\n- two")


async def page(request: web.Request) -> web.Response:
    return web.Response(text=f"Page {request.match_info['number']}. " * 100)


def report(hub: Instance, turns: int) -> None:
    for process in map(psutil.Process, hub.pids):
        figures = f"{process.memory_info().rss / 2**20:.1f} MiB, {process.num_threads()} threads"
        print(f"{turns:6} turns, {process.cmdline()[3]}: {figures}, {process.num_fds()} open files", flush=True)


async def converse(hub: Instance, user: driver.Cookies, numbers: Iterator[int], total: int) -> None:
    for leaves in itertools.cycle((False, True)):
        async with driver.open_chat(hub.url, user) as chat:
            for turn in range(1, TURNS_A_CHAT + 1):
                if (number := next(numbers)) > total:
                    return
                frames: Any = chat.send(f"/token-counter {'say' if number % 5 else 'fetch'} {number}")
                async with aclosing(frames):
                    async for _ in frames:
                        if leaves and turn == TURNS_A_CHAT:
                            break
                if number % (total // REPORTS) == 0:
                    report(hub, number)


async def main(total: int) -> None:
    async with instance(web.post("/v1/chat/completions", model), web.get("/page/{number}", page)) as hub:
        users, numbers = [await driver.new_user(hub.url) for _ in range(USERS)], itertools.count(1)
        report(hub, 0)
        await asyncio.gather(*(converse(hub, user, numbers, total) for user in users))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
