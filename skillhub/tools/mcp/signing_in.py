"""The OAuth sign-in to a server, from the button to the callback. `browser` is the key of the user's session."""

import hashlib

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors.needs import connected
from skillhub.core import guarded
from skillhub.tools.mcp import access, catalogue
from skillhub.tools.mcp.errors import ServerFailed
from skillhub.tools.mcp.models import Server


def begin(server: Server, *, browser: str, callback_base: str, next_path: str) -> str:
    """The address to send the browser to."""
    from skillhub.tools.mcp.remote import oauth

    server.issuer, server.callback = oauth.find_issuer(server, callback_base)
    server.unless_changed().update(issuer=server.issuer, callback=server.callback)
    url, state = oauth.begin(server, callback_base, browser, next_path)
    if not guarded.origin(url):  # The page's script goes wherever it is told to.
        raise ServerFailed(_("The server names a sign-in address that is not an http or https URL."))
    server.unless_changed().update(awaited=_digest(state, browser))
    return url


def claim(user: User, *, browser: str, state: str) -> Server | None:
    """The server that awaits this callback. Only the first to ask gets it."""
    awaiting = access.own_servers(user).filter(awaited=_digest(state, browser))
    server = awaiting.first()
    return server if server and awaiting.update(awaited="") else None


def finish(server: Server, *, browser: str, callback_url: str) -> str:
    """Returns the `next_path` that the sign-in began with."""
    from skillhub.tools.mcp.remote import oauth

    next_path = oauth.finish(server, callback_url, browser)
    with transaction.atomic():
        server.unless_changed().update(uses_oauth=True, turned_away=False, challenge="", revision=F("revision") + 1)
        log.record(server.owner, "connection.connected", server.name)
    server.refresh_from_db()
    catalogue.refresh(server)
    connected.send(Server, user=server.owner)
    return next_path


def sign_out(server: Server) -> bool:
    """Says whether the sign-in service withdrew the tokens. Skillhub forgets them either way."""
    from skillhub.tools.mcp.remote import oauth

    server.unless_changed().update(turned_away=True, challenge="", awaited="", revision=F("revision") + 1)
    revoked = oauth.revoke(server)
    with transaction.atomic():
        server.oauth_records.all().delete()
        Server.objects.filter(pk=server.pk).update(uses_oauth=False)
        log.record(server.owner, "connection.disconnected", server.name)
    return revoked


def _digest(state: str, browser: str) -> str:
    return hashlib.sha256(f"{browser} {state}".encode()).hexdigest()
