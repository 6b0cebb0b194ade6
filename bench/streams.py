"""The server's CPU for streaming, on a new instance: as answers grow, and in team mode as a second web process joins.

python -m bench.streams
"""

import asyncio
import itertools
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack

import psutil
from aiohttp import web

from bench import driver
from bench.instance import COMMAND, free_port, instance, until_healthy

CHATS, TURNS = 100, 3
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


async def many_chats(urls: list[str], pids: list[int], users: list[driver.Cookies]) -> None:
    before, places = cpu_ms(pids), zip(users, itertools.cycle(urls))
    talks = (converse(url, user, 6 * at / len(users), TURNS, 300, 50) for at, (user, url) in enumerate(places))
    waits = [wait * 1000 for each in await asyncio.gather(*talks) for wait in each]
    shares = " + ".join(f"{(now - then) / len(waits):.1f}" for then, now in zip(before, cpu_ms(pids), strict=True))
    first = f"{statistics.median(waits):.0f} ms, p95 {statistics.quantiles(waits, n=20)[-1]:.0f} ms"
    print(f"{len(users)} chats on {len(urls)} web process(es): {shares} ms of CPU a turn; first token {first}")


async def second_process(stack: AsyncExitStack) -> tuple[str, int]:
    port = free_port()
    process = await asyncio.create_subprocess_exec(*COMMAND, "serve", "--port", str(port), stdout=subprocess.DEVNULL)
    stack.push_async_callback(process.wait)
    stack.callback(process.kill)
    await until_healthy(url := f"http://127.0.0.1:{port}")
    return url, process.pid


async def main() -> None:
    async with instance(web.post("/v1/chat/completions", model)) as hub, AsyncExitStack() as stack:
        users = [await driver.new_user(hub.url) for _ in range(CHATS)]
        await converse(hub.url, users[0], 0, 2, 100, 1000)
        await growing_answers(hub.url, hub.pids[0], users[:5])
        await many_chats([hub.url], hub.pids[:1], users)
        if "REDIS_URL" in os.environ:
            url, pid = await second_process(stack)
            await converse(url, users[0], 0, 2, 100, 1000)
            await many_chats([hub.url, url], [hub.pids[0], pid], users)


if __name__ == "__main__":
    asyncio.run(main())
