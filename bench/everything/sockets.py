"""Times what a page does on its socket. The model answers at once."""

import uuid
from collections import defaultdict
from functools import partial
from typing import Any

import aiohttp

from bench.everything.asks import OTHER_CHATS
from bench.everything.crowd import Ids
from bench.everything.figures import Figure, Figures, middle
from bench.everything.routes import REPEATS
from bench.everything.server import measuring as _measuring

measuring = partial(_measuring, is_socket=True)
TIMED = {"chats/<uuid:chat_id>/socket", "notifications/socket", "send", "configure"}


async def time_sockets(port: int, headers: dict[str, str], ids: Ids) -> Figures:
    url, figures = f"http://127.0.0.1:{port}", defaultdict[str, list[Figure]](list)
    async with aiohttp.ClientSession(url, headers=headers | {"Origin": url}) as session:
        for _ in range(REPEATS + 1):
            with measuring(figures["SOCKET open a page's"]):
                page = await session.ws_connect("/notifications/socket")
            await page.close()
            for what, chat in {
                "new chat": uuid.uuid4(),
                **{what: ids[key] for what, key in OTHER_CHATS.items()},
            }.items():
                is_new = what == "new chat"
                with measuring(figures[f"SOCKET open ({what})"]):
                    socket = await session.ws_connect(f"/chats/{chat}/socket?revision={0 if is_new else 10**6}")
                    if not is_new:
                        await socket.receive_json()
                async with socket:
                    with measuring(figures[f"SOCKET send, until it is answered and shown ({what})"]):
                        await _ask(socket, "send", 'data-status="idle"', text="Write the report, please.")
                    with measuring(figures[f"SOCKET configure ({what})"]):
                        await _ask(socket, "configure", "", tools=bool(len(figures[f"SOCKET configure ({what})"]) % 2))
    return {label: middle(each[1:]) for label, each in figures.items()}


async def _ask(socket: aiohttp.ClientWebSocketResponse, action: str, awaited: str, **more: Any) -> None:
    await socket.send_json({"action": action, "id": uuid.uuid4().hex, **more})
    is_taken, is_shown = False, not awaited
    while not (is_taken and is_shown):
        frame = await socket.receive_json(timeout=120)
        assert not frame.get("error"), frame
        is_taken |= frame["type"] == "reply"
        is_shown |= awaited in "".join(frame.get("turns", [])[-1:])
