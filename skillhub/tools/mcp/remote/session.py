"""Listing a server's tools and calling one. Each opens a session of its own, so any process can do either."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation
from mcp_types import Tool as Listed
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from skillhub.engine.schema import Json
from skillhub.tools import address
from skillhub.tools.mcp.definitions import digest_of
from skillhub.tools.mcp.errors import SignInWanted
from skillhub.tools.mcp.models import RemoteTool, Server
from skillhub.tools.mcp.remote import oauth, results
from skillhub.tools.mcp.remote.transport import guarded_client
from skillhub.tools.mcp.remote.waiting import within
from skillhub.tools.mcp.remote.wire import Wire

T = TypeVar("T")
MAX_TOOLS, MAX_PAGES = 500, 250
_SKILLHUB = Implementation(name="Skillhub", version="1")


@dataclass(frozen=True)
class Listing:
    protocol: str
    definitions: dict[str, Json]  # By the server's own names.
    complete: bool


@dataclass(frozen=True)
class Answer:
    text: str
    is_error: bool


@dataclass(frozen=True)
class NotAsAccepted:
    definition: Json | None  # None if the tool is no longer listed.


def list_tools(server: Server, seconds: float) -> Listing:
    async def work(client: Client, wire: Wire) -> Listing:
        listed, complete = await _read_list(client)
        protocol = client.protocol_version if client.protocol_version in MODERN_PROTOCOL_VERSIONS else "legacy"
        return Listing(protocol, {name: _definition(tool, wire) for name, tool in listed.items()}, complete)

    return _in_session(server, "auto", seconds, work)


def call(tool: RemoteTool, arguments: Json, seconds: float) -> Answer | NotAsAccepted:
    """Calls the tool only if the server still defines it as the user accepted it."""

    async def work(client: Client, wire: Wire) -> Answer | NotAsAccepted:
        listed, _ = await _read_list(client, until=tool.remote_name)
        definition = _definition(listed[tool.remote_name], wire) if tool.remote_name in listed else None
        if definition is None or digest_of(definition) != tool.accepted_digest:
            return NotAsAccepted(definition)
        wire.calling = True
        # Not `client.call_tool`, which may send the call again after listing the tools by itself.
        result = await client.session.call_tool(tool.remote_name, arguments)
        return Answer(wire.without_secrets(results.as_text(result)), result.is_error)

    return _in_session(tool.server, tool.server.protocol, seconds, work)


def _in_session(server: Server, protocol: str, seconds: float, work: Callable[[Client, Wire], Awaitable[T]]) -> T:
    wire = Wire(server, seconds)
    try:
        return within(seconds, _connected(server, protocol, wire), lambda client: work(client, wire))
    except Exception as error:
        failure = wire.explained(error)
        if protocol == "auto" or wire.calling or not isinstance(error, MCPError) or isinstance(failure, SignInWanted):
            raise failure from None
    # The server may have moved to another version of the protocol since it was listed.
    return _in_session(server, "auto", round(wire.seconds_left, 1), work)


@asynccontextmanager
async def _connected(server: Server, protocol: str, wire: Wire) -> AsyncIterator[Client]:
    async with guarded_client(wire) as http:
        http.headers.update(address.read_headers(server.headers))
        if server.uses_oauth:
            http.auth = oauth.auth_for(server)
        transport = streamable_http_client(server.url, http_client=http, max_sse_event_size=None)
        # An output schema is the server's own, and checking a result against it has no time limit.
        async with Client(
            transport, mode=protocol, client_info=_SKILLHUB, cache=None, validate_tool_results=False
        ) as client:
            yield client


async def _read_list(client: Client, until: str | None = None) -> tuple[dict[str, Listed], bool]:
    listed, cursor = dict[str, Listed](), None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            if tool.name not in listed and len(listed) == MAX_TOOLS:
                return listed, False
            listed.setdefault(tool.name, tool)
        if not (cursor := page.next_cursor) or until in listed:
            break
    return listed, not cursor


def _definition(tool: Listed, wire: Wire) -> Json:
    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hidden(each) for key, each in value.items()}
        if isinstance(value, list):
            return [hidden(each) for each in value]
        return wire.without_secrets(value) if isinstance(value, str) else value

    claims = tool.annotations.model_dump(by_alias=True, exclude_none=True) if tool.annotations else {}
    return dict(hidden({"description": tool.description or "", "parameters": tool.input_schema, "claims": claims}))
