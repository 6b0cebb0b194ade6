"""What a tool uses of a connected account. Tokens never leave this package."""

import time
from collections.abc import Collection, Mapping
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from skillhub.accounts.models import User
from skillhub.connectors.models import Grant
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.connectors.oauth import access, refreshing
from skillhub.connectors.oauth.providers import PROVIDERS, Provider, features_in_words
from skillhub.core import guarded, services
from skillhub.core.database import release_connection

# The page says no more than "just now" within this time, so a burst of requests needs one write.
LAST_USE_STEP = timedelta(minutes=1)


def need(user: User, provider: str, scopes: Collection[str]) -> Need | None:
    """What stands between the user and a request with these scopes. One query, and no network."""
    service = PROVIDERS[provider]
    title, found = service.title, access.connection(user, service)
    features = service.features_for(scopes)
    what = features_in_words(features) or pgettext("connected service", "account")
    path = f"{service.path('connect')}?{urlencode([('also', feature.name) for feature in features])}"
    if not found.is_set_up:
        if user.is_admin:
            return Need(
                _("Not set up"),
                _("Skillhub has yet to be registered with %(title)s.") % {"title": title},
                _("Set up %(title)s") % {"title": title},
                path,
            )
        return Need(
            _("Not set up"), _("An administrator has yet to set up %(title)s, under Connections.") % {"title": title}
        )
    if not found.account:
        return Need(
            _("Not connected"),
            _("This needs your %(title)s %(what)s.") % {"title": title, "what": what},
            _("Connect %(title)s") % {"title": title},
            path,
        )
    if found.has_ended:
        why = _("The connection to %(account)s has ended. Reconnect to go on.") % {"account": found.account}
        return Need(_("Reconnect"), why, _("Reconnect %(title)s") % {"title": title}, path)
    if not found.scopes.issuperset(scopes):
        why = _("%(account)s is connected, but without the access to your %(what)s that this needs.") % {
            "account": found.account,
            "what": what,
        }
        return Need(_("Not granted"), why, _("Allow %(what)s access") % {"what": what}, path)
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
        raise guarded.RequestFailed(
            _("The time ran out before the request could be sent to %(title)s.") % {"title": provider.title}
        )
    return seconds


def _note_use(grant: Grant) -> None:
    now = timezone.now()
    if not grant.last_used_at or now - grant.last_used_at >= LAST_USE_STEP:
        Grant.objects.filter(pk=grant.pk).update(last_used_at=now)
