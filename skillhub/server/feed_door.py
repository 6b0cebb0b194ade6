"""What happens to another agent's request before Django sees it."""

import asyncio
import re

from skillhub.feeds.models import SECRET_PREFIX
from skillhub.server.gate import Application, Event, Receive, Send
from skillhub.server.lines import Place

AT_ONCE = 2
_SECRET_PATH = re.compile(f"/feed/({SECRET_PREFIX}[^/]*)/?(.*)", re.DOTALL)


def with_feed_door(application: Application) -> Application:
    """The `skills` client asks for every archive at once, and Django would start a thread for each.

    They wait here instead, in a line of their own so that no listing stands behind them.
    """
    lines = {"feed": asyncio.Semaphore(AT_ONCE), "feed-files": asyncio.Semaphore(AT_ONCE)}

    async def door(scope: Event, receive: Receive, send: Send) -> None:
        if line := lines.get(scope["path"].removeprefix("/").partition("/")[0]):
            place = Place(receive, _without_referrer(send), line)
            try:
                await application(_without_secret_path(scope), place.receive, place.send)
            finally:
                place.leave()
        else:
            await application(scope, receive, send)

    return door


def _without_secret_path(scope: Event) -> Event:
    """Django writes a request's path into logs, error pages and redirects, but never its Authorization header."""
    if not (found := _SECRET_PATH.fullmatch(scope["path"])):
        return scope
    others = [(name, value) for name, value in scope["headers"] if name != b"authorization"]
    headers = [*others, (b"authorization", f"Bearer {found[1]}".encode())]
    return scope | {"path": f"/feed/{found[2]}", "raw_path": None, "headers": headers}


def _without_referrer(send: Send) -> Send:
    async def sent(event: Event) -> None:
        if event["type"] == "http.response.start":
            headers = [each for each in event["headers"] if each[0].lower() != b"referrer-policy"]
            event = event | {"headers": [*headers, (b"referrer-policy", b"no-referrer")]}
        await send(event)

    return sent
