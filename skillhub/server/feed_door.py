"""What happens to another agent's request before Django sees it."""

import asyncio
import re

from skillhub.feeds.models import SECRET_PREFIX
from skillhub.server.gate import Application, Event, Receive, Send

AT_ONCE = 2
_SECRET_PATH = re.compile(f"/feed/({SECRET_PREFIX}[^/]*)/?(.*)", re.DOTALL)


def with_feed_door(application: Application) -> Application:
    """The `skills` client asks for every archive at once, and Django would start a thread for each.

    They wait here instead, in a line of their own so that no listing stands behind them.
    """
    lines = {"feed": asyncio.Semaphore(AT_ONCE), "feed-files": asyncio.Semaphore(AT_ONCE)}

    async def door(scope: Event, receive: Receive, send: Send) -> None:
        if line := lines.get(scope["path"].removeprefix("/").partition("/")[0]):
            await _in_turn(line, application, _without_secret_path(scope), receive, send)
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


async def _in_turn(
    line: asyncio.Semaphore, application: Application, scope: Event, receive: Receive, send: Send
) -> None:
    """A turn begins once the request is all here and ends as the reply starts, so a slow client holds nobody up."""
    events = [await receive()]
    while events[-1].get("more_body"):
        events.append(await receive())
    events.reverse()
    await line.acquire()
    has_turn = True

    async def replayed() -> Event:
        return events.pop() if events else await receive()

    async def sent(event: Event) -> None:
        nonlocal has_turn
        if has_turn:
            has_turn = False
            line.release()
            headers = [each for each in event["headers"] if each[0].lower() != b"referrer-policy"]
            event = event | {"headers": [*headers, (b"referrer-policy", b"no-referrer")]}
        await send(event)

    try:
        await application(scope, replayed, sent)
    finally:
        if has_turn:
            line.release()
