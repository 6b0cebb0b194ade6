"""What a tool uses of a connected account. Tokens never leave this package."""

import time
from collections.abc import Collection, Mapping
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.connectors.models import Grant
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.connectors.oauth import access, refreshing
from skillhub.connectors.oauth.providers import PROVIDERS, Provider
from skillhub.core import guarded, services
from skillhub.core.database import release_connection

# The page says no more than "just now" within this time, so a burst of requests needs one write.
LAST_USE_STEP = timedelta(minutes=1)


def need(user: User, provider: str, scopes: Collection[str]) -> Need | None:
    """What stands between the user and a request with these scopes. One query, and no network."""
    service = PROVIDERS[provider]
    title, found = service.title, access.connection(user, service)
    features = service.features_for(scopes)
    what = " and ".join(feature.title.lower() for feature in features) or "account"
    path = f"{service.path('connect')}?{urlencode([('also', feature.name) for feature in features])}"
    if not found.is_set_up:
        if user.is_admin:
            return Need("Not set up", f"Skillhub has yet to be registered with {title}.", f"Set up {title}", path)
        return Need("Not set up", f"An administrator has yet to set up {title}, under Connections.")
    if not found.account:
        return Need("Not connected", f"This needs your {title} {what}.", f"Connect {title}", path)
    if found.has_ended:
        why = f"The connection to {found.account} has ended. Reconnect to go on."
        return Need("Reconnect", why, f"Reconnect {title}", path)
    if not found.scopes.issuperset(scopes):
        why = f"{found.account} is connected, but without the access to your {what} that this needs."
        return Need("Not granted", why, f"Allow {what} access", path)
    return None


def account_of(user: User, provider: str) -> str:
    """The connected account's address, or "" if there is none."""
    return access.connection(user, PROVIDERS[provider]).account


def request(
    user: User,
    provider: str,
    scopes: Collection[str],
    method: str,
    url: str,
    *,
    seconds: float = 30,
    secret_headers: Mapping[str, str] = {},
    **options: Any,
) -> guarded.Response:
    """As `guarded.request`, as the user, with any refresh inside `seconds`. Only a first 401 is tried again."""
    service, deadline = PROVIDERS[provider], time.monotonic() + seconds
    if not services.address(url).startswith(services.address(f"{service.api_origin}/")):
        raise guarded.RequestFailed(f"That address is not part of {service.title}'s API.")

    def send(grant: Grant) -> guarded.Response:
        _note_use(grant)
        release_connection()
        secret = {**secret_headers, "authorization": f"Bearer {grant.access_token}"}
        return services.request(method, url, secret_headers=secret, seconds=_left(service, deadline), **options)

    grant = _usable_grant(user, service, scopes, deadline)
    response = send(grant)
    if response.status == HTTPStatus.UNAUTHORIZED:
        return send(_usable_grant(user, service, scopes, deadline, spent=grant.edition))
    return response


def _usable_grant(
    user: User, provider: Provider, scopes: Collection[str], deadline: float, spent: UUID | None = None
) -> Grant:
    while True:
        if missing := need(user, provider.name, scopes):
            raise NeedsConnection(missing)
        grant = Grant.objects.select_related("client").filter(user=user, client=provider.name).first()
        if grant is None or grant.has_ended:
            continue  # It went between the two queries.
        # Tokens that came while this call waited are used however soon they expire, or it could refresh for ever.
        if (grant.edition != spent) if spent else (grant.expires_at > timezone.now()):
            return grant
        spent = grant.edition
        refreshing.refresh_or_wait(provider, grant, _left(provider, deadline))


def _left(provider: Provider, deadline: float) -> float:
    if (seconds := round(deadline - time.monotonic(), 1)) <= 0:
        raise guarded.RequestFailed(f"The time ran out before the request could be sent to {provider.title}.")
    return seconds


def _note_use(grant: Grant) -> None:
    now = timezone.now()
    if not grant.last_used_at or now - grant.last_used_at >= LAST_USE_STEP:
        Grant.objects.filter(pk=grant.pk).update(last_used_at=now)
