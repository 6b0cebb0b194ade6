from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.urls import path
from servestatic import ServeStaticASGI

from skillhub.chat.consumer import ChatConsumer
from skillhub.server.admission import Admission
from skillhub.server.feed_door import with_feed_door
from skillhub.server.gate import Event, Receive, Send, gated
from skillhub.server.observing import observed, observed_socket
from skillhub.webapp.consumer import PageConsumer

CONSUMERS: dict[str, Any] = {
    "chats/<uuid:chat_id>/socket": ChatConsumer.as_asgi(),
    "notifications/socket": PageConsumer.as_asgi(),
}


async def _refuse(_: Event, __: Receive, send: Send) -> None:
    await send({"type": "websocket.close"})


def sockets() -> Any:
    consumers: dict[str, Any] = {route: observed_socket(route, each) for route, each in CONSUMERS.items()}
    consumers |= {"": _refuse, "<path:_>": _refuse}
    routes: Any = [path(route, consumer) for route, consumer in consumers.items()]
    router: Any = CookieMiddleware(URLRouter(routes))
    return gated(router)


def application() -> Any:
    # The files' addresses change with their content, so they can be cached for ever.
    pages = ServeStaticASGI(ASGIHandler(), settings.STATIC_ROOT, prefix=settings.STATIC_URL, immutable_file_test=".")
    http = observed(Admission(gated(with_feed_door(pages))))
    return ProtocolTypeRouter({"http": http, "websocket": Admission(sockets())})
