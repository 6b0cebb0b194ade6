"""Hands one Django request to the SDK. No state outlives it, so any process can take the next."""

from collections.abc import Callable
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.http import HttpRequest, HttpResponse
from mcp.extensions.skills.types import EXTENSION_ID, GET_SKILL, LIST_SKILLS
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp_types import INTERNAL_ERROR
from starlette.types import Message

from skillhub.core.navigation import site_origin
from skillhub.feeds.mcp import prompts, resources, tools
from skillhub.feeds.models import Feed
from skillhub.feeds.tasks import NotReady

INSTRUCTIONS = (
    "A team's approved skills: instructions for particular tasks. Find one with search_skills, then load it with "
    "read_skill and follow it. The tools that a skill names are not served here."
)


def answer(request: HttpRequest, feed: Feed) -> HttpResponse:
    # The gate has checked the host.
    security = TransportSecuritySettings(validate_host=False, allowed_origins=[site_origin(request)])
    manager = StreamableHTTPSessionManager(
        _server(feed), json_response=True, stateless=True, security_settings=security
    )
    # On a loop of its own, so that encoding a large reply stalls no chat.
    start, *parts = async_to_sync(_exchange, force_new_loop=True)(manager, request)
    headers = {name.decode(): value.decode() for name, value in start["headers"]}
    return HttpResponse([part.get("body", b"") for part in parts], status=start["status"], headers=headers)


async def _exchange(manager: StreamableHTTPSessionManager, request: HttpRequest) -> list[Message]:
    headers = [(name.lower().encode(), value.encode("latin-1", "replace")) for name, value in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    sent: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": request.body}

    async def send(message: Message) -> None:
        sent.append(message)

    async with manager.run():
        await manager.handle_request(scope, receive, send)
    return sent


def _server(feed: Feed) -> Server[Any]:
    def served(handler: Callable[[Feed, Any], Any]) -> Any:
        async def handle(_: object, params: Any) -> Any:
            try:
                return await sync_to_async(handler)(feed, params)
            except NotReady as error:
                raise MCPError(INTERNAL_ERROR, str(error)) from None

        return handle

    server: Server[Any] = Server(
        feed.label,
        version="1",
        title=feed.team.name,
        instructions=INSTRUCTIONS,
        on_list_resources=served(resources.list_resources),
        on_read_resource=served(resources.read_resource),
        on_list_tools=served(tools.list_tools),
        on_call_tool=served(tools.call_tool),
        on_list_prompts=served(prompts.list_prompts),
        on_get_prompt=served(prompts.get_prompt),
    )
    server.extensions[EXTENSION_ID] = {}
    server.add_method(LIST_SKILLS, served(resources.list_skills))
    server.add_method(GET_SKILL, served(resources.get_skill))
    return server
