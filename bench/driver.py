"""Drives Skillhub's chat page for a load generator: the same sign-in, forms and socket that a browser uses.

Users are made in the database, so run this with the server's SKILLHUB_DATA_DIR (and DATABASE_URL).
SKILLHUB_PYTHON names a Python that has Skillhub, if this one has not. Every chat has Tools on and a skill active.
"""

import asyncio
import json
import os
import re
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import aiohttp

MESSAGE_BOX = "#message"
SKILL = """---
name: Token counter
description: Streams a given number of tokens at a given rate.
allowed-tools: http_fetch
---
Write as many tokens as the user asks for, at the rate that they ask for.
"""
Cookies = dict[str, str]
_unused: dict[str, list[Cookies]] = {}  # By instance.


def _session(url: str, cookies: Cookies) -> aiohttp.ClientSession:
    jar = aiohttp.CookieJar(unsafe=True)  # Otherwise it keeps no cookies for a bare IP address.
    return aiohttp.ClientSession(url, cookies=cookies, cookie_jar=jar, headers={"Origin": url}, raise_for_status=True)


async def _find(session: aiohttp.ClientSession, path: str, pattern: str) -> str:
    async with session.get(path) as page:
        if not (found := re.search(pattern, await page.text())):
            raise RuntimeError(f"{path} is not the page that was expected")
    return found[1]


async def _submit(session: aiohttp.ClientSession, path: str, **fields: str) -> None:
    token = await _find(session, "/account", r'name="csrfmiddlewaretoken" value="(\w+)"')
    async with session.post(path, data={**fields, "csrfmiddlewaretoken": token}):
        pass


async def _signed_in(url: str) -> Cookies:
    if not _unused.get(url):
        command = os.environ.get("SKILLHUB_PYTHON", sys.executable), Path(__file__).with_name("sessions.py"), "50"
        making = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        _unused[url] = list(map(json.loads, (await making.communicate())[0].splitlines()))
    return _unused[url].pop()


async def new_user(url: str) -> Cookies:
    async with _session(url, await _signed_in(url)) as session:
        save = await _find(session, "/skills/new", r'hx-post="([^"]+/save)"')
        await _submit(session, save, pane="source", text=SKILL)
        return {cookie.key: cookie.value for cookie in session.cookie_jar}


@dataclass
class Chat:
    session: aiohttp.ClientSession
    socket: aiohttp.ClientWebSocketResponse
    path: str
    frames: asyncio.Queue[dict[str, Any]]

    async def listen(self) -> None:
        """Always reading, as a browser is: that is what answers the server's pings."""
        async for message in self.socket:
            self.frames.put_nowait(json.loads(message.data))
        self.frames.put_nowait({"type": "reply", "error": "the socket closed"})

    async def send(self, text: str) -> AsyncIterator[str]:
        text += f" {secrets.randbelow(10**6)}"  # Or the router would remember the message's vector.
        await self.socket.send_json({"action": "send", "id": uuid4().hex, "text": text, "tools": True})
        while True:
            match await self.frames.get():
                case {"type": "reply", "error": error} if error:
                    raise RuntimeError(error)
                case {"type": "text", "done": done, "tail": tail, "text": plain}:
                    yield done + (tail or "") + plain
                case {"type": "state", "turns": [*_, turn]} if 'data-status="running"' not in turn:
                    if 'data-status="idle"' not in turn or "Token counter" not in turn:
                        raise RuntimeError("the turn failed, or its skill was not active")
                    yield turn
                    return

    async def saved(self) -> str:
        async with self.session.get(self.path) as page:
            return "\n".join(re.findall(r'class="prose answer"[^>]*>(.*?)</div>', await page.text(), re.DOTALL))


@asynccontextmanager
async def open_chat(url: str, user: Cookies) -> AsyncIterator[Chat]:
    async with _session(url, user) as session:
        path = await _find(session, "/", r'<chat-page data-url="([^"]+)"')
        async with session.ws_connect(f"{path}/socket", compress=15) as socket:
            chat = Chat(session, socket, path, asyncio.Queue())
            listener = asyncio.create_task(chat.listen())
            try:
                yield chat
            finally:
                listener.cancel()


async def browser_page(url: str, user: Cookies) -> tuple[str, dict[str, Any]]:
    return "/", {"cookies": [{"name": name, "value": value, "url": url} for name, value in user.items()], "origins": []}
