"""Drives Skillhub's chat page for a load generator: the same sign-in, forms and socket that a browser uses.

Users are made with `skillhub adduser`, so run this with the server's SKILLHUB_DATA_DIR (and DATABASE_URL).
Every chat has Tools on and a skill active.
"""

import asyncio
import json
import os
import re
import secrets
import shutil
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


def _command() -> list[str]:
    in_checkout = Path(__file__).resolve().parent.parent / ".venv" / "bin" / "skillhub"
    installed = shutil.which("skillhub") or shutil.which(in_checkout)
    return [installed] if installed else [sys.executable, "-m", "skillhub"]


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
    async with session.post(path, data={**fields, "csrfmiddlewaretoken": token}) as reply:
        if reply.url.path == "/sign-in":
            raise RuntimeError("Signing in failed. Does this process have the server's SKILLHUB_DATA_DIR?")


async def new_user(url: str) -> Cookies:
    email, password = f"bench-{secrets.token_hex(6)}@example.com", secrets.token_urlsafe()
    environment = {**os.environ, "SKILLHUB_PASSWORD": password}
    adding = await asyncio.create_subprocess_exec(
        *_command(), "adduser", email, env=environment, stdout=asyncio.subprocess.DEVNULL
    )
    if await adding.wait():
        raise RuntimeError("skillhub adduser failed")
    async with _session(url, {}) as session:
        await _submit(session, "/sign-in", username=email, password=password)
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
