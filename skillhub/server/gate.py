"""What is checked before Django or Channels sees a request: its host, its origin and its size."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import orjson
from django.conf import settings
from django.db import Error
from django.http import parse_cookie
from django.http.request import split_domain_port
from django.utils.translation import gettext_lazy

from skillhub.accounts.access import live_token, user_of_session
from skillhub.core import outages
from skillhub.core.addresses import as_ip
from skillhub.core.database import in_database
from skillhub.server.health import draining

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Application = Callable[[Event, Receive, Send], Awaitable[None]]
FEED_PATHS = ("/feed/", "/feed-files/")
MAX_FEED_REQUEST_BYTES = 2**20  # These wait their turn in memory.
STOPPED = gettext_lazy("The server is stopping, so this may not have been saved. Try again in a moment.")
UNKNOWN_HOST = "Skillhub does not know this host name. Set SKILLHUB_URL to the address that people open."


@cache
def _own_names() -> set[str | None]:
    machine = socket.gethostname().lower()
    return {"localhost", machine, f"{machine}.local", urlsplit(settings.PUBLIC_ORIGIN).hostname}


def host_allowed(host: str) -> bool:
    """Any site can point a name of its own at this machine (DNS rebinding), but not a bare address."""
    name, _ = split_domain_port(host)
    return bool(as_ip(name.strip("[]"))) or name in _own_names()


def origin_allowed(origin: str, host: str) -> bool:
    """Sockets have no CSRF token. The port counts: another program on localhost is another site."""
    return bool(origin) and origin.lower() in (
        f"http://{host.lower()}",
        f"https://{host.lower()}",
        settings.PUBLIC_ORIGIN,
    )


def headers_of(scope: Event) -> dict[bytes, str]:
    return {name: value.decode("latin-1") for name, value in scope["headers"]}


def token_in(headers: dict[bytes, str]) -> str:
    return headers.get(b"authorization", "").partition(" ")[2].strip()


def session_key_in(headers: dict[bytes, str]) -> str:
    return parse_cookie(headers.get(b"cookie", "")).get(settings.SESSION_COOKIE_NAME, "")


class _TooLarge(Exception):
    pass


def gated(application: Application) -> Application:
    async def gate(scope: Event, receive: Receive, send: Send) -> None:
        headers = headers_of(scope)
        host = headers.get(b"host", "")
        if scope["type"] == "websocket":
            if host_allowed(host) and origin_allowed(headers.get(b"origin", ""), host):
                await application(scope, receive, send)
            else:
                await send({"type": "websocket.close"})
        elif not host_allowed(host):
            await _refuse(send, HTTPStatus.BAD_REQUEST, UNKNOWN_HOST)
        else:
            if settings.SECURE_SSL_REDIRECT:  # The proxy took it over TLS, unless the proxy itself says otherwise.
                scope["scheme"] = "http" if headers.get(b"x-forwarded-proto") == "http" else "https"
            try:
                limit = await _size_limit(scope["path"], headers)
                await application(scope, _limited(receive, limit, int(headers.get(b"content-length", 0))), send)
            except _TooLarge:
                detail = f"This request can be {limit // 2**20} MiB at most."
                await _refuse(send, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
            except (Error, OSError) as error:  # Before any view: checking the sender, or spooling the body to disk.
                if not (cause := outages.cause(error)):
                    raise
                await _refuse(send, HTTPStatus.SERVICE_UNAVAILABLE, cause)
            except asyncio.CancelledError:
                if not draining.is_set():
                    raise
                with suppress(RuntimeError):  # Its reply had begun.
                    await _refuse(send, HTTPStatus.SERVICE_UNAVAILABLE, str(STOPPED))

    return gate


async def _size_limit(path: str, headers: dict[bytes, str]) -> int:
    if path.startswith(FEED_PATHS):
        return MAX_FEED_REQUEST_BYTES
    if path == "/api/v1/health/upload":
        token = await in_database(live_token, token_in(headers))
        return settings.MAX_HEALTH_UPLOAD_BYTES if token else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    session_key = session_key_in(headers) if path.endswith("/upload") else ""
    is_upload = bool(session_key) and bool(await in_database(user_of_session, session_key))
    if is_upload and path == "/health/upload":
        return settings.MAX_HEALTH_UPLOAD_BYTES
    return settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def _limited(receive: Receive, room: int, announced: int) -> Receive:
    """Django spools a whole body to disk before any view, or any sign-in check, runs."""
    if announced > room:
        raise _TooLarge

    async def counted() -> Event:
        nonlocal room
        event = await receive()
        if (room := room - len(event.get("body", b""))) < 0:
            raise _TooLarge
        return event

    return counted


async def _refuse(send: Send, status: HTTPStatus, detail: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": orjson.dumps({"detail": detail})})
