"""What went to a server and came back, which the SDK's errors do not tell."""

import time
from http import HTTPStatus

import httpx2
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from mcp import MCPError
from mcp.client.oauth import AuthorizationRequiredError, Challenge, OAuthError
from mcp_types import CONNECTION_CLOSED, INVALID_REQUEST, PARSE_ERROR
from pydantic import ValidationError

from skillhub.core.text import storable
from skillhub.tools import address
from skillhub.tools.mcp.errors import ServerFailed, SignInWanted
from skillhub.tools.mcp.models import Server
from skillhub.tools.mcp.remote import oauth
from skillhub.tools.mcp.remote.transport import GuardedTransport, NotSent

MAX_QUOTE = 500
# The SDK makes up errors with these codes when a reply is cut off or is not MCP.
_NO_ANSWER = (CONNECTION_CLOSED, INVALID_REQUEST, PARSE_ERROR)
_ADVICE = gettext_noop(
    "Check the address: it must be that of an MCP server's streamable HTTP endpoint, which often ends in /mcp."
)


class InputWanted(Exception):
    """The server put a question of its own to the user or the model."""


class Wire(GuardedTransport):
    def __init__(self, server: Server, seconds: float) -> None:
        super().__init__()
        self.calling = False  # Set once nothing but the tool call is left to send.
        self.has_begun = False  # The server took the call, whatever becomes of the requests that go on with it.
        self._status = 0
        self._server, self._seconds, self._deadline = server, seconds, time.monotonic() + seconds
        self._secrets = address.read_headers(server.headers)
        self._challenge: Challenge | None = None
        self._maybe_ran = False

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def may_be_another_protocol(self) -> bool:
        """Whether the last status is one that a server gives when it has moved to another version of MCP."""
        return self._status in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(HTTPStatus.METHOD_NOT_ALLOWED)  # A session this short needs no stream of news.
        if request.extensions.get("mcp.message_kind") != "request":  # It awaits no answer, or resumes one.
            return await super().handle_async_request(request)
        if self.seconds_left <= 0:  # The user has been told by now that the call was not sent.
            raise NotSent("It is too late.")
        if (token := request.headers.get("authorization")) and token not in self._secrets.values():
            self._secrets[f"{len(self._secrets)}-token"] = token
        self._maybe_ran, self._status, self._challenge = self.calling, 0, None
        try:
            response = await super().handle_async_request(request)
        except NotSent:
            self._maybe_ran = False
            raise
        self._status, self._challenge = response.status_code, Challenge.from_response(response, self._server.url)
        if response.is_redirect or response.is_client_error:
            self._maybe_ran = False
        return response

    def without_secrets(self, text: str) -> str:
        return address.without_secrets(text, self._server.url, self._secrets)

    def explained(self, error: Exception) -> ServerFailed:
        turned_away = isinstance(error, AuthorizationRequiredError) or (isinstance(error, MCPError) and self._challenge)
        maybe_ran = self._maybe_ran or self.has_begun
        if turned_away and not maybe_ran:
            return SignInWanted(self._challenge.model_dump_json() if self._challenge else "")
        answered = type(error) is MCPError and error.code not in _NO_ANSWER and self._status == HTTPStatus.OK
        cause = storable(self.without_secrets(self._cause(error))[:MAX_QUOTE])
        return ServerFailed(cause, maybe_ran=maybe_ran and not answered)

    def _cause(self, error: Exception) -> str:
        name = self._server.name
        if isinstance(error, TimeoutError) or self.seconds_left <= 0:
            return _("%(name)s did not answer within %(seconds)s seconds.") % {
                "name": name,
                "seconds": f"{self._seconds:g}",
            }
        if isinstance(error, InputWanted):
            return _("%(name)s asked for more input, which Skillhub cannot give.") % {"name": name}
        if isinstance(error, OAuthError):
            return oauth.explain(error)
        if self.failure:
            return self.failure
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            return _("%(name)s sent a reply that is not valid MCP. %(names)s: %(msg)s.") % {
                "name": name,
                "names": ".".join(map(str, first["loc"])),
                "msg": first["msg"],
            }
        if HTTPStatus.MULTIPLE_CHOICES <= self._status < HTTPStatus.BAD_REQUEST:
            return _("%(name)s answered with a redirect (HTTP %(status)s). Change its address to the new one.") % {
                "name": name,
                "status": self._status,
            }
        if self._status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED) and not self.calling:
            return _("%(name)s answered HTTP %(status)s. %(advice)s") % {
                "name": name,
                "status": self._status,
                "advice": _(_ADVICE),
            }
        if not isinstance(error, MCPError):
            return _("%(name)s answered in a way that Skillhub cannot follow (%(kind)s).") % {
                "name": name,
                "kind": type(error).__name__,
            }
        if self._status >= HTTPStatus.BAD_REQUEST:
            return _("%(name)s answered HTTP %(status)s: %(message)s") % {
                "name": name,
                "status": self._status,
                "message": error.message,
            }
        if error.code == CONNECTION_CLOSED:
            return _("The connection to %(name)s ended before its answer came.") % {"name": name}
        if error.code in _NO_ANSWER:  # The SDK's words here quote a part of the reply, so maybe a part of a secret.
            return (
                _("%(name)s sent a reply that is not MCP. %(advice)s")
                % {"name": name, "advice": "" if self.calling else _(_ADVICE)}
            ).strip()
        return _("%(name)s answered: %(message)s") % {"name": name, "message": error.message}
