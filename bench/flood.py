"""Times one user's first token while another floods a new instance, in one way after another.

    python -m bench.flood [KIND...]

The flood comes from a process of its own. Each kind gets a new instance.
"""

import asyncio
import io
import multiprocessing
import statistics
import sys
import time
import zipfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

import aiohttp
from aiohttp import web
from PIL import Image, ImageDraw

from bench import driver
from bench.instance import Instance, add_user, instance, reply

REPEATS, WARM_UP_SECONDS = 15, 8
SLOW_SCHEMA = {"properties": {"word": {"type": "string", "pattern": "^(a|aa|aaa)+$"}}}


class World:
    flooded = 0

    async def model(self, request: web.Request) -> web.Response:
        last = (await request.json())["messages"][-1]
        self.flooded += "first token" not in last["content"]
        if last["content"].endswith("hang"):
            return reply(calls=[("hang", {"n": str(n)}) for n in range(20)])
        if last["content"].endswith("match"):
            return reply(calls=[("match", {"word": "a" * (99 + n) + "!"}) for n in range(20)])
        return reply("Done.")

    async def hang(self, _: web.Request) -> web.Response:
        await asyncio.sleep(25)
        return web.Response()

    async def skills(self, _: web.Request) -> web.Response:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for n in range(300):
                archive.writestr(f"s{n}/SKILL.md", f"---\nname: s{n}\ndescription: Does {n}.\n---\n" + "Work.\n" * 200)
        return web.Response(body=buffer.getvalue())


class Flooder:
    def __init__(self, hub: Instance, cookies: driver.Cookies, token: str) -> None:
        self.hub, self.cookies, self.token = hub, cookies, token

    async def run(self, kind: str) -> None:
        headers, unlimited = {"Authorization": f"Bearer {self.token}"}, aiohttp.TCPConnector(limit=0)
        jar = aiohttp.CookieJar(unsafe=True)
        async with aiohttp.ClientSession(
            self.hub.url, headers=headers, cookies=self.cookies, cookie_jar=jar, connector=unlimited
        ) as self.session:
            at_once, work = KINDS[kind]
            await asyncio.gather(*(work(self) for _ in range(at_once)))

    async def post(self, path: str, **body: Any) -> Any:
        async with self.session.post(f"/api/v1/{path}", json=body) as response:
            return await response.json()

    async def turns(self) -> None:
        async with self.session.ws_connect(f"/chats/{uuid4()}/socket", origin=self.hub.url) as socket:
            while True:
                await socket.send_json({"action": "send", "id": uuid4().hex, "text": "Hello"})
                while (await socket.receive_json())["type"] != "reply":
                    pass

    async def pages(self) -> None:
        while True:
            async with self.session.get("/skills") as response:
                await response.read()

    async def calls(self, tool: str) -> None:
        schema = SLOW_SCHEMA if tool == "match" else {}
        await self.post("tools", name=tool, url=f"{self.hub.outside}/hang", parameters=schema)
        skill = await self.post("skills", text=f"---\nname: s{uuid4().hex}\nallowed-tools: {tool}\n---\nCall it.")
        await self.post(f"chats/{(await self.post('chats', skills=[skill['id']]))['id']}/messages", text=tool)

    async def imports(self) -> None:
        await self.post("skills/imports", address=f"{self.hub.outside}/skills.zip")

    async def scans(self) -> None:
        picture = Image.new("L", (1200, 1600), 255)
        ImageDraw.Draw(picture).text((50, 50), f"Invoice {uuid4()}\n" * 30, font_size=36)
        picture.save(scan := io.BytesIO(), "PDF")
        (form := aiohttp.FormData()).add_field("file", scan.getvalue(), filename=f"{uuid4()}.pdf")
        csrf = next(value for name, value in self.cookies.items() if "csrf" in name)
        await self.session.post("/attachments/upload", data=form, headers={"X-CSRFToken": csrf}, raise_for_status=True)


KINDS: dict[str, tuple[int, Callable[[Flooder], Awaitable[None]]]] = {
    "nothing": (0, Flooder.turns),
    "turns": (300, Flooder.turns),
    "pages": (300, Flooder.pages),
    "hung-calls": (50, lambda flooder: flooder.calls("hang")),
    "regexes": (10, lambda flooder: flooder.calls("match")),
    "imports": (20, Flooder.imports),
    "scans": (20, Flooder.scans),
}


def flood(flooder: Flooder, kind: str) -> None:
    with suppress(aiohttp.ClientConnectionError):
        asyncio.run(flooder.run(kind))


async def measure(kind: str) -> None:
    world = World()
    routes = web.get("/hang", world.hang), web.get("/skills.zip", world.skills)
    async with instance(web.post("/v1/chat/completions", world.model), *routes) as hub:
        user, flooder = await driver.new_user(hub.url), Flooder(hub, await driver.new_user(hub.url), "")
        flooder.token = add_user("flooder@example.com")
        async with driver.open_chat(hub.url, user) as chat:

            async def first_token() -> float:
                began = time.perf_counter()
                seen = [time.perf_counter() async for _ in chat.send("/token-counter first token")]
                return (seen[0] - began) * 1000

            await first_token()
            child = multiprocessing.get_context("spawn").Process(target=flood, args=(flooder, kind), daemon=True)
            child.start()
            await asyncio.sleep(WARM_UP_SECONDS)
            times = [await first_token() for _ in range(REPEATS)]
            assert not child.exitcode, "The flood failed."
            child.kill()
    figures = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    print(f"{kind}: {figures}; the flooder asked the model {world.flooded} times", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or KINDS:
        asyncio.run(measure(name))
