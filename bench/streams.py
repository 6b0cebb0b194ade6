"""The server's CPU for streaming, on a new instance: as answers grow, and in team mode as a second web process joins.

python -m bench.streams
"""

import asyncio
import itertools
import json
import os
import re
import statistics
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack

import psutil
from aiohttp import web

from bench import driver
from bench.instance import instance, start_web_process

CHATS, TURNS = 100, 3  # Chats on each web process.
SHARED_SERVERS = ("postgres", "redis-server")
SECTION = """## A heading

Some **bold** words, a [link](https://example.com) and `code`, in a paragraph that goes on for a line or two.

- One item of a list
- Another, with *stress*

```python
def double(number):
    return 2 * number
```

"""


async def model(request: web.Request) -> web.StreamResponse:
    count, rate = map(int, (await request.json())["messages"][-1]["content"].split()[-3:-1])
    response, began = web.StreamResponse(headers={"Content-Type": "text/event-stream"}), time.monotonic()
    await response.prepare(request)
    for number, token in zip(range(count), itertools.cycle(re.findall(r"\s*\S+|\s+", SECTION))):
        await asyncio.sleep(began + number / rate - time.monotonic())
        await response.write(f"data: {json.dumps({'choices': [{'delta': {'content': token}}]})}\n\n".encode())
    await response.write_eof(b"data: [DONE]\n\n")
    return response


async def converse(url: str, user: driver.Cookies, delay: float, turns: int, tokens: int, rate: int) -> list[float]:
    """The seconds to each turn's first token."""
    waits = []
    async with driver.open_chat(url, user) as chat:
        await asyncio.sleep(delay)
        for _ in range(turns):
            began, frames = time.monotonic(), chat.send(f"Count tokens at a rate: {tokens} {rate}")
            await anext(frames)
            waits.append(time.monotonic() - began)
            async for _ in frames:
                pass
    return waits


def cpu_ms(pids: Sequence[int]) -> list[float]:
    return [sum(psutil.Process(pid).cpu_times()[:2]) * 1000 for pid in pids]


async def growing_answers(url: str, pid: int, users: list[driver.Cookies]) -> None:
    for tokens in (2000, 20_000):
        [before] = cpu_ms([pid])
        await asyncio.gather(*(converse(url, user, 0, 20_000 // tokens, tokens, 1000) for user in users))
        each = (cpu_ms([pid])[0] - before) * 1000 / 20_000 / len(users)
        print(f"Answers of {tokens:,} tokens: {each:.0f} µs a token")


def shared_cpu_ms() -> float:
    """Of this machine's PostgreSQL and Redis, which a second web process does not relieve."""
    found = psutil.process_iter(["name", "cpu_times"])
    return sum(sum(each.info["cpu_times"][:4]) for each in found if each.info["name"] in SHARED_SERVERS) * 1000.0


async def many_chats(urls: list[str], pids: list[int], users: list[driver.Cookies]) -> None:
    before, shared, places = sum(cpu_ms(pids)), shared_cpu_ms(), zip(users, itertools.cycle(urls))
    talks = (converse(url, user, 6 * at / len(users), TURNS, 300, 50) for at, (user, url) in enumerate(places))
    waits = [wait * 1000 for each in await asyncio.gather(*talks) for wait in each]
    own, shared = (sum(cpu_ms(pids)) - before) / len(waits), (shared_cpu_ms() - shared) / len(waits)
    first = f"{statistics.median(waits):.0f} ms, p95 {statistics.quantiles(waits, n=20)[-1]:.0f} ms"
    print(f"{len(users)} chats on {len(urls)} web process(es): {own:.1f} ms of their CPU a turn", end=", ")
    print(f"and {shared:.1f} ms of PostgreSQL's and Redis's; first token {first}")


async def main() -> None:
    async with instance(web.post("/v1/chat/completions", model)) as hub, AsyncExitStack() as stack:
        users = [await driver.new_user(hub.url) for _ in range(2 * CHATS)]
        await converse(hub.url, users[0], 0, 2, 100, 1000)
        await growing_answers(hub.url, hub.pids[0], users[:5])
        await many_chats([hub.url], hub.pids[:1], users[:CHATS])
        if "REDIS_URL" in os.environ:
            url, pid = await start_web_process(stack)
            await converse(url, users[0], 0, 2, 100, 1000)
            await many_chats([hub.url, url], [hub.pids[0], pid], users)


if __name__ == "__main__":
    asyncio.run(main())
