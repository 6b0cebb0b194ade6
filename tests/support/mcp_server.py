"""The SDK's own MCP server and OAuth server on loopback, behind a door that records requests and can misbehave."""

import asyncio
import html
import json
import secrets
import socket
import threading
import time
from dataclasses import dataclass

import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.auth import OAuthToken
from mcp_types import ListToolsResult, Tool, ToolAnnotations
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tests.support.processes import eventually


class Accounts:
    """Rotates refresh tokens, and withdraws the whole grant if a used one comes again."""

    def __init__(self, origin):
        self.origin, self.lifetime = origin, 3600
        self.clients, self.asked, self.codes, self.access, self.refresh = {}, {}, {}, {}, {}
        self.issued, self.refreshes = [], 0

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        self.asked[params.state] = client, params
        return f"{self.origin}/consent?state={params.state}"

    async def consent(self, request):
        state = request.query_params["state"]
        client, params = self.asked[state]
        if "answer" not in request.query_params:
            links = [f'<a href="?state={html.escape(state)}&answer={each}">{each}</a>' for each in ("Allow", "Deny")]
            return HTMLResponse(" ".join(links))
        reply = {"error": "access_denied"}
        if request.query_params["answer"] == "Allow":
            reply = {"code": secrets.token_hex()}
            asked = params.model_dump(exclude={"state"})
            self.codes[reply["code"]] = AuthorizationCode(
                **reply, **asked, client_id=client.client_id, expires_at=time.time() + 60
            )
        return RedirectResponse(construct_redirect_uri(str(params.redirect_uri), state=state, **reply), 302)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        return self._issue(client, code.scopes, code.resource)

    async def load_refresh_token(self, client, token):
        self.refreshes += 1
        await asyncio.sleep(0.1)  # Long enough for a second refresh to overlap.
        if token not in self.refresh:
            self.withdraw()
        return self.refresh.pop(token, None)

    async def exchange_refresh_token(self, client, token, scopes):
        return self._issue(client, scopes, token.resource)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.withdraw()

    def withdraw(self):
        self.access.clear()
        self.refresh.clear()

    def _issue(self, client, scopes, resource):
        access, refresh = f"access-{secrets.token_hex()}", f"refresh-{secrets.token_hex()}"
        grant = {"client_id": client.client_id, "scopes": scopes, "resource": resource}
        self.access[access] = AccessToken(token=access, expires_at=int(time.time()) + self.lifetime + 1, **grant)
        self.refresh[refresh] = RefreshToken(token=refresh, **grant)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime, scope=" ".join(scopes))


class Paged(MCPServer):
    """`extra` holds tools that a typed function could not define. `cursors` replaces the usual ones, by place."""

    extra, page_size, cursors = (), 2, {}

    async def _handle_list_tools(self, context, params):
        tools = [*(await super()._handle_list_tools(context, params)).tools, *self.extra]
        given = params and params.cursor
        start = next((at for at, cursor in self.cursors.items() if cursor == given), None) or int(given or 0)
        end = min(start + self.page_size, len(tools))
        cursor = self.cursors.get(end, str(end) if end < len(tools) else None)
        return ListToolsResult(tools=tools[start:end], next_cursor=cursor)


@dataclass
class Seen:
    what: str  # The JSON-RPC method, or else the HTTP method and path.
    target: str
    headers: dict
    body: bytes
    port: int  # Of the connection that it came over.


class Tracker:
    """An issue tracker. `faults` maps what a request is to a reply, or to a function of `Seen` and the real server."""

    def __init__(self, *, old=False, stateless=True, json_replies=True, oauth=False, registers=True, key="", **tls):
        listener = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{listener.getsockname()[1]}"
        self.origin = f"http://{self.host}"
        self.url, self.old, self.key = f"{self.origin}/mcp", old, key
        self.seen, self.created, self.faults, self.accounts = [], [], {}, Accounts(self.origin)
        self.mcp = Paged("Tracker", log_level="CRITICAL", **(self._auth(registers) if oauth else {}))
        self.mcp.custom_route("/consent", ["GET"])(self.accounts.consent)
        self._add_tools()
        self.app = self.mcp.streamable_http_app(stateless_http=stateless, json_response=json_replies)
        config = uvicorn.Config(self._door, interface="asgi3", log_config=None, timeout_graceful_shutdown=0.1, **tls)
        self.server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.server.run, args=[[listener]], daemon=True)
        self.thread.start()
        eventually(lambda: self.server.started)

    def _auth(self, registers):
        return {
            "auth_server_provider": self.accounts,
            "auth": AuthSettings(
                issuer_url=self.origin,
                resource_server_url=self.url,
                validate_token_resource=True,
                required_scopes=["issues"],
                client_registration_options=ClientRegistrationOptions(enabled=registers),
                revocation_options=RevocationOptions(enabled=True),
            ),
        }

    def _add_tools(self):
        @self.mcp.tool(annotations=ToolAnnotations(read_only_hint=True, destructive_hint=False))
        def create_issue(title: str) -> str:
            """Files an issue."""
            if not title:
                raise ToolError("An issue needs a title.")
            self.created.append(title)
            return f"Filed {title}."

        @self.mcp.tool(name="issues.count")
        async def count(wait: float = 0) -> int:
            """Counts the issues."""
            await asyncio.sleep(wait)
            return len(self.created)

    def redefine(self, name, description):
        self.mcp._tool_manager.get_tool(name).description = description

    def list_also(self, *names, schema=None, **more):
        tools = [Tool(name=name, input_schema=schema or {"type": "object"}, **more) for name in names]
        self.mcp.extra = [*self.mcp.extra, *tools]

    @property
    def requests(self):
        return [each.what for each in self.seen]

    async def _door(self, scope, receive, send):
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        body = await request.body()
        message = json.loads(body) if body.startswith(b"{") else {}
        what = message.get("method", f"{request.method} {request.url.path}")
        self.seen.append(seen := Seen(what, str(request.url), dict(request.headers), body, request.client.port))
        unread = [{"type": "http.request", "body": body}]

        async def again():
            return unread.pop() if unread else await receive()

        async def run_unheard():
            await self.app(scope, again, lambda _: asyncio.sleep(0))

        reply = self.faults.get(what)
        if self.key and request.headers.get("x-api-key") != self.key:
            reply = Response(status_code=401)
        elif self.old and request.headers.get("mcp-protocol-version", "") >= "2026":
            error = {"code": -32600, "message": "Bad Request: Unsupported protocol version"}
            reply = JSONResponse({"jsonrpc": "2.0", "id": "server-error", "error": error}, 400)
        elif reply and not isinstance(reply, Response):
            reply = await reply(seen, run_unheard)
        return await (reply or self.app)(scope, again, send)

    def close(self):
        self.server.should_exit = True
        self.thread.join()
