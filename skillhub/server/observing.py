"""A log line and a count for each request and socket. Paths and queries hold secrets, so only the route is named."""

import logging
import secrets
from http import HTTPMethod, HTTPStatus
from time import monotonic

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from skillhub.core import logs, metrics
from skillhub.core.middleware import Handler
from skillhub.monitoring import heartbeat
from skillhub.server.gate import Application, Event, Receive, Send

log = logging.getLogger(__name__)
UNMATCHED, STATIC = "unmatched", "/static"
CLIENT_LEFT = 499  # As nginx has it.
_ROUTINE = (STATIC, "/healthz", "/metrics")
_METHODS = frozenset(map(str, HTTPMethod))


def name_the_route(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.resolver_match:
            user = getattr(request, "auth", None) or request.user
            logs.subject().update(route=logs.route_name(request.resolver_match.route), user=getattr(user, "pk", None))
        return response

    return middleware


def observed(application: Application) -> Application:
    async def observe(scope: Event, receive: Receive, send: Send) -> None:
        request_id, began, status, seconds = secrets.token_hex(8), monotonic(), 0, None
        ids = logs.about(request=request_id)

        async def sent(event: Event) -> None:
            nonlocal status, seconds
            if event["type"] == "http.response.start":
                status, seconds = int(event["status"]), monotonic() - began
                event = event | {"headers": [*event["headers"], (b"x-request-id", request_id.encode())]}
            await send(event)

        try:
            await application(scope, receive, sent)
        except Exception:
            status = status or HTTPStatus.INTERNAL_SERVER_ERROR.value
            raise
        finally:
            route = str(ids.get("route") or (STATIC if scope["path"].startswith(settings.STATIC_URL) else UNMATCHED))
            if seconds is not None:
                metrics.REQUEST_TIME.add(route, seconds=seconds)
            _note(scope["method"] if scope["method"] in _METHODS else "OTHER", route, status or CLIENT_LEFT, began)

    return observe


def observed_socket(route: str, consumer: Application) -> Application:
    async def observe(scope: Event, receive: Receive, send: Send) -> None:
        began, is_open = monotonic(), False
        logs.about(request=secrets.token_hex(8), chat=scope["url_route"]["kwargs"].get("chat_id"))

        async def sent(event: Event) -> None:
            nonlocal is_open
            if event["type"] == "websocket.accept":
                is_open = True
                heartbeat.this_process.sockets += 1
            await send(event)

        try:
            await consumer(scope, receive, sent)
        finally:
            heartbeat.this_process.sockets -= is_open
            status = HTTPStatus.SWITCHING_PROTOCOLS if is_open else HTTPStatus.FORBIDDEN
            _note("SOCKET", logs.route_name(route), status.value, began)

    return observe


def _note(method: str, route: str, status: int, began: float) -> None:
    metrics.REQUESTS.add(method, route, str(status))
    level = logging.DEBUG if route in _ROUTINE and status < HTTPStatus.BAD_REQUEST else logging.INFO
    logs.event(log, "request", level, method=method, route=route, status=status, seconds=round(monotonic() - began, 3))
