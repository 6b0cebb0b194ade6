"""Each caller's share of this process: how often they may ask, how much they may hold open, and how much runs at once.

A caller is a user, with all their sessions and tokens, or else an address. It is settled before Django starts a thread.
"""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

import orjson
from django.conf import settings
from django.db import Error
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext

from skillhub.accounts import locale
from skillhub.accounts.access import live_token, user_of_session
from skillhub.accounts.limits import network_of
from skillhub.core import shares
from skillhub.core.database import in_database
from skillhub.core.rates import rates, too_often
from skillhub.server.gate import FEED_PATHS, Application, Event, Receive, Send, headers_of, session_key_in, token_in
from skillhub.server.lines import Place

# Python runs one thread at a time, so more would serve their caller no sooner, and everyone else later.
BUSY_AT_ONCE = 2
# A request that takes longer is probably waiting on a service. It lets the next one start, up to this many.
BUSY_SECONDS, RUNNING_AT_ONCE = 0.5, 12
REMEMBERED_SECONDS, FULL_SECONDS = 60, 5


@dataclass
class _Share:
    open: Counter[str] = field(default_factory=Counter)  # By protocol.
    busy: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(BUSY_AT_ONCE))
    running: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(RUNNING_AT_ONCE))


class Admission:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._shares: dict[str, _Share] = {}
        # Only for counting: Django checks each credential again.
        self._users: dict[tuple[bool, str], str] = {}
        self._forget_at = 0.0

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        # Feeds have an allowance and a door of their own.
        if scope["path"] == "/healthz" or scope["path"].startswith((settings.STATIC_URL, *FEED_PATHS)):
            await self._application(scope, receive, send)
            return
        headers = headers_of(scope)
        protocol, is_api = scope["type"], scope["path"].startswith("/api/")
        address = network_of((scope.get("client") or [""])[0])
        shares.caller.set(address)
        shares.caller.set(who := await self._user(headers, is_api) or address)

        rate = settings.API_RATE if is_api else settings.PAGE_RATE
        if seconds := await rates().spend(f"{'api' if is_api else 'page'} {who}", rate):
            with _speaking_to(headers):
                reply = _refusal(protocol, headers, too_often(rate, seconds), seconds)
        elif (share := self._shares.setdefault(who, _Share())).open[protocol] >= _most(protocol):
            with _speaking_to(headers):
                reply = _refusal(protocol, headers, _too_many(protocol), FULL_SECONDS)
        else:
            await self._let_in(who, share, scope, receive, send)
            return
        for event in reply:
            await send(event)

    async def _user(self, headers: dict[bytes, str], is_api: bool) -> str:
        secret = token_in(headers) if is_api else session_key_in(headers)
        if (now := time.monotonic()) > self._forget_at:
            self._users, self._forget_at = {}, now + REMEMBERED_SECONDS
        if secret and (is_api, secret) not in self._users:
            with suppress(Error):  # Django meets the same outage, and explains it.
                if user_id := await in_database(_user_id, secret, is_api):
                    self._users[is_api, secret] = shares.user_key(user_id)
        return self._users.get((is_api, secret), "")

    async def _let_in(self, who: str, share: _Share, scope: Event, receive: Receive, send: Send) -> None:
        place = Place(receive, send, share.running, share.busy, seconds=BUSY_SECONDS)
        share.open[scope["type"]] += 1
        try:
            ends = (place.receive, place.send) if scope["type"] == "http" else (receive, send)
            await self._application(scope, *ends)
        finally:
            place.leave()
            share.open[scope["type"]] -= 1
            if not share.open.total():
                del self._shares[who]


def _user_id(secret: str, is_token: bool) -> int | None:
    if is_token:
        return token.user_id if (token := live_token(secret)) else None
    return user.pk if (user := user_of_session(secret)) else None


def _most(protocol: str) -> int:
    return settings.REQUESTS_A_USER if protocol == "http" else settings.SOCKETS_A_USER


def _too_many(protocol: str) -> str:
    if protocol == "http":
        text = gettext("You have %(limit)s requests under way, which is the limit. Wait for some to end.")
    else:
        text = gettext("You have %(limit)s pages open, which is the limit. Close some.")
    return text % {"limit": f"{_most(protocol):,}"}


def _speaking_to(headers: dict[bytes, str]) -> translation.override:
    language = locale.first_language(headers.get(b"accept-language", ""))
    return translation.override(locale.interface_language(language or "en"))


def _refusal(protocol: str, headers: dict[bytes, str], cause: str, seconds: int) -> list[Event]:
    if "text/html" in headers.get(b"accept", ""):
        kind, body = b"text/html; charset=utf-8", render_to_string("503.html", {"cause": cause}).encode()
    else:
        kind, body = b"application/json", orjson.dumps({"detail": cause})
    prefix = "http.response" if protocol == "http" else "websocket.http.response"
    sent = [(b"content-type", kind), (b"retry-after", b"%d" % seconds), (b"cache-control", b"no-store")]
    return [
        {"type": f"{prefix}.start", "status": HTTPStatus.TOO_MANY_REQUESTS.value, "headers": sent},
        {"type": f"{prefix}.body", "body": body},
    ]
