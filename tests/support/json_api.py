"""What the stand-ins for Google Calendar and Microsoft Graph share: tokens, pages, shapes and mishaps."""

import asyncio
import re
from collections import deque
from datetime import UTC, date, datetime, time
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from aiohttp import web

from tests.support.servers import LoopbackServer, Received

EMAIL = re.compile(r"[^@\s<>,]+@[^@\s<>,]+").fullmatch
OWNER = "ada@example.org"


class Rejected(Exception):
    def __init__(self, status, code, message="", headers=None, **more):
        self.status, self.code, self.message, self.headers, self.more = status, code, message or code, headers, more


def misfit(value, shape, path="body"):
    """Where a value departs from a shape: a dict, a list of one shape, a type, a set of values or a predicate."""
    if isinstance(shape, dict):
        if not isinstance(value, dict) or value.keys() - shape.keys():
            return path
        parts = [misfit(each, shape[name], f"{path}.{name}") for name, each in value.items() if each is not None]
        return next(filter(None, parts), "")
    if isinstance(shape, list):
        return next(filter(None, (misfit(each, shape[0], path) for each in value)), "") if type(value) is list else path
    fits = (
        type(value) is shape if isinstance(shape, type) else value in shape if isinstance(shape, set) else shape(value)
    )
    return "" if fits else path


def as_instant(moment, zone=UTC):
    return moment.astimezone(UTC) if isinstance(moment, datetime) else datetime.combine(moment, time(), zone)


def read_moment(text):
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


class JsonApi(LoopbackServer):
    """`told` has one address for each invitation, update, cancellation or mail that went out."""

    def __init__(self, accounts):
        self.accounts = accounts
        super().__init__()
        self.service_urls = {self.documented_origin: self.origin}
        self.reset()

    def reset(self):
        self.received, self.told, self.events, self.mishaps = [], [], {}, deque()
        self.page_size, self.has_empty_pages, self.zone = 2, False, ZoneInfo("UTC")

    def will_fail(self, status, code, *, on="", after=0, headers=None):
        """Turns away a request whose method starts with `on`, once `after` such requests have passed."""
        self.mishaps.extend([(on, None)] * after + [(on, Rejected(status, code, headers=headers))])

    def will_commit_then(self, mishap):
        """The next write happens. Then comes "drop" (no reply), "hang", or an error with this status."""
        self.mishaps.append((("POST", "PATCH", "DELETE"), mishap))

    @property
    def writes(self):
        return [each for each in self.received if each.method != "GET"]

    def page(self, items, token):
        """Some of the items, and the token of the next page if there is one."""
        at, is_empty = int((token or "0").removesuffix("+=")), self.has_empty_pages and not token.endswith("+=")
        if is_empty:
            return [], f"{at}+="
        end = at + self.page_size
        return items[at:end], str(end) if end < len(items) else ""

    async def handle(self, request):
        has_json = request.body_exists and request.content_type == "application/json"
        body = await request.json() if has_json else None
        self.received.append(Received(request.method, request.raw_path, request.headers, body))
        is_due = self.mishaps and request.method.startswith(self.mishaps[0][0])
        mishap = self.mishaps.popleft()[1] if is_due else None
        try:
            if isinstance(mishap, Rejected):
                raise mishap
            status, reply = self._route(request, body)
            if isinstance(mishap, int):
                raise Rejected(mishap, "backendError")
        except Rejected as error:
            return web.json_response({"error": self.error_body(error)}, status=error.status, headers=error.headers)
        if mishap == "drop":
            request.transport.abort()
        if mishap == "hang":
            await asyncio.Event().wait()
        return web.Response(status=status) if reply is None else web.json_response(reply, status=status)

    def _route(self, request, body):
        granted = self.accounts.scopes_of(request.headers.get("Authorization", ""))
        if granted is None:
            raise Rejected(401, self.bad_token)
        for pattern, (scopes, handler) in self.routes().items():
            if found := re.fullmatch(pattern, f"{request.method} {request.rel_url.raw_path}"):
                if not granted & scopes:
                    raise Rejected(403, self.bad_scope)
                return handler(request, body, *map(unquote, found.groups()))
        raise Rejected(400, "noSuchRoute")

    def check(self, value, shape, required=()):
        place = misfit(value, shape) or next((name for name in required if not value.get(name)), "")
        if place:
            raise Rejected(400, self.bad_request, f"Invalid or missing: {place}")
