"""Listing a server's tools and calling one. Each opens a session of its own, so any process can do either."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

import anyio
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult, Implementation
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from skillhub.engine.schema import Json
from skillhub.tools import address
from skillhub.tools.mcp.definitions import digest_of
from skillhub.tools.mcp.models import RemoteTool, Server
from skillhub.tools.mcp.remote import oauth, results
from skillhub.tools.mcp.remote.listing import Lister
from skillhub.tools.mcp.remote.transport import guarded_client
from skillhub.tools.mcp.remote.waiting import within
from skillhub.tools.mcp.remote.wire import InputWanted, Wire

T = TypeVar("T")
RESUME_SECONDS = 0.25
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
    async def work(client: Client, lister: Lister, wire: Wire) -> Listing:
        complete = await lister.read(client)
        protocol = client.protocol_version if client.protocol_version in MODERN_PROTOCOL_VERSIONS else "legacy"
        return Listing(protocol, {name: lister.definition(name, wire) for name in lister.found}, complete)

    return _in_session(server, None, "auto", seconds, work)


def call(tool: RemoteTool, arguments: Json, seconds: float) -> Answer | NotAsAccepted:
    """Calls the tool only if the server still defines it as the user accepted it."""

    async def work(client: Client, lister: Lister, wire: Wire) -> Answer | NotAsAccepted:
        await lister.read(client)
        definition = lister.definition(tool.remote_name, wire) if tool.remote_name in lister.found else None
        if definition is None or digest_of(definition) != tool.accepted_digest:
            return NotAsAccepted(definition)
        wire.calling = True
        result = await _result(client, wire, tool.remote_name, arguments)
        return Answer(wire.without_secrets(results.as_text(result)), result.is_error)

    return _in_session(tool.server, tool, tool.server.protocol, seconds, work)


async def _result(client: Client, wire: Wire, name: str, arguments: Json) -> CallToolResult:
    """A server may answer "not yet", with a state by which the same call goes on."""
    state = None
    while True:
        # Not `client.call_tool`, which may send the call again after listing the tools by itself.
        result = await client.session.call_tool(name, arguments, request_state=state, allow_input_required=True)
        if isinstance(result, CallToolResult):
            return result
        wire.has_begun = True
        if result.input_requests or (state := result.request_state) is None:
            raise InputWanted  # The client declared that it gives no input.
        await anyio.sleep(RESUME_SECONDS)


def _in_session(
    server: Server,
    tool: RemoteTool | None,
    protocol: str,
    seconds: float,
    work: Callable[[Client, Lister, Wire], Awaitable[T]],
) -> T:
    lister, wire = Lister(tool), Wire(server, seconds)
    try:
        return within(seconds, _connected(server, protocol, lister, wire), lambda client: work(client, lister, wire))
    except Exception as error:
        failure = wire.explained(error)
        if protocol == "auto" or wire.calling or not (isinstance(error, MCPError) and wire.may_be_another_protocol):
            raise failure from None
    return _in_session(server, tool, "auto", round(wire.seconds_left, 1), work)


@asynccontextmanager
async def _connected(server: Server, protocol: str, lister: Lister, wire: Wire) -> AsyncIterator[Client]:
    async with guarded_client(wire) as http:
        http.headers.update(address.read_headers(server.headers))
        if server.uses_oauth:
            http.auth = oauth.auth_for(server)
        transport = streamable_http_client(server.url, http_client=http, max_sse_event_size=None)
        # An output schema is the server's own, and checking a result against it has no time limit.
        async with Client(
            transport,
            mode=protocol,
            client_info=_SKILLHUB,
            middleware=[lister],
            cache=None,
            validate_tool_results=False,
        ) as client:
            yield client
