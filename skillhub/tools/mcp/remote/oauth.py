"""Signing in to a server. The SDK does discovery, registration, PKCE and refresh, all through the guard."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from mcp.client.oauth import (
    Challenge,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    UserAuth,
    issuer_hash,
)

from skillhub.core import addresses, dialing
from skillhub.tools.mcp.errors import ClientWanted, ServerFailed
from skillhub.tools.mcp.models import Server
from skillhub.tools.mcp.remote.store import Store
from skillhub.tools.mcp.remote.transport import Unreachable, guarded_client
from skillhub.tools.mcp.remote.waiting import within

T = TypeVar("T")
REVOKE_SECONDS = 5
# For the SDK's errors whose own words are meant for a programmer.
_CAUSES = {
    "access_denied": gettext_noop("The sign-in was declined."),
    "metadata_not_found": gettext_noop("The server offers no OAuth sign-in. If it gave you a key, add it as a header."),
    "insecure_server_url": gettext_noop("Signing in needs an https address."),
    "invalid_url": gettext_noop("The server names a sign-in address that is not an http or https URL."),
    "resource_mismatch": gettext_noop(
        "The server's sign-in is meant for another address. Check the address under Edit."
    ),
    "pkce_not_advertised": gettext_noop(
        "The server's sign-in service does not offer PKCE, so signing in would not be safe."
    ),
    "client_rejected": gettext_noop(
        "The sign-in service does not know this client id and secret. Check them under Edit."
    ),
    "issuer_not_listed": gettext_noop(
        "The server now names another sign-in service. Enter a client for that one under Edit."
    ),
}


def auth_for(server: Server, callback_base: str = "") -> UserAuth:
    client = None
    if server.client_id and server.issuer:
        secret = server.client_secret or None
        client = RegisteredClient(issuer=server.issuer, client_id=server.client_id, client_secret=secret)
    parts = urlsplit(server.origin)
    port = parts.port or dialing.PORTS[parts.scheme]
    is_internal = addresses.is_internal_host(parts.hostname or "", port, settings.INTERNAL_HOSTS)
    chosen = ServerSettings(
        client=client,
        # An address for each sign-in service keeps one from passing off another's code as its own (RFC 9700).
        redirect_uri=callback_base + "{issuer_hash}" if callback_base else None,
        # For an https server this loosens only the address of Skillhub itself, which may be on a local network.
        allow_insecure_http=is_internal or parts.scheme == "https",
    )
    app = OAuthApp(
        "Skillhub", store=Store(server.pk), server_settings={server.url: chosen}, http_client_factory=guarded_client
    )
    return app.auth(server.url, user_id=str(server.owner_id))


def find_issuer(server: Server, callback_base: str) -> tuple[str, str]:
    """The server's sign-in service, and the address that it must send the browser back to."""
    issuer = _wait(auth_for(server), lambda auth: auth.discover()).authorization_server.issuer
    return issuer, callback_base + issuer_hash(issuer)


def begin(server: Server, callback_base: str, browser: str, next_path: str) -> tuple[str, str]:
    """The address to send the browser to, and the state that it will come back with."""
    challenge = Challenge.model_validate_json(server.challenge) if server.challenge else None
    request = _wait(
        auth_for(server, callback_base),
        lambda auth: auth.start_authorization(challenge, session_id=browser, data={"next": next_path}),
    )
    return request.url, request.state


def finish(server: Server, callback_url: str, browser: str) -> str:
    """Returns the `next_path` that the sign-in began with."""
    result = _wait(auth_for(server), lambda auth: auth.finish_authorization(callback_url, session_id=browser))
    return str(result.data["next"])


def revoke(server: Server) -> bool:
    """Forgets the tokens, and says whether the sign-in service withdrew them too."""
    try:
        return _wait(auth_for(server), lambda auth: auth.delete_tokens(), REVOKE_SECONDS)
    except ServerFailed:
        return False


def explain(error: OAuthError) -> str:
    cause = error.__cause__
    while isinstance(cause, OAuthError):
        cause = cause.__cause__
    if isinstance(cause, Unreachable):
        return str(cause)
    if error.reason in _CAUSES:
        return _(_CAUSES[error.reason])
    return _("Signing in did not work. %(error)s.") % {"error": str(error).rstrip(".")}


def _wait(auth: UserAuth, step: Callable[[UserAuth], Awaitable[T]], seconds: float | None = None) -> T:
    seconds = seconds or settings.TOOL_SECONDS
    try:
        return within(seconds, nullcontext(auth), step)
    except TimeoutError:
        raise ServerFailed(
            _("The sign-in service did not answer within %(seconds)s seconds.") % {"seconds": f"{seconds:g}"}
        ) from None
    except PreRegistrationRequiredError:
        raise ClientWanted(_("This server takes only OAuth clients that are registered by hand.")) from None
    except OAuthError as error:
        raise ServerFailed(explain(error)) from None
