"""Sending a user to a provider's consent page, and taking them back."""

import hashlib
import json
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.connectors.models import ConsentRequest, Grant
from skillhub.connectors.oauth import actions
from skillhub.connectors.oauth.providers import Provider
from skillhub.core.navigation import site_origin
from skillhub.core.text import storable

TIME_TO_CONSENT = timedelta(minutes=30)


def redirect_address(request: UserRequest, provider: Provider) -> str:
    return site_origin(request) + provider.path("callback")


def _browser(request: UserRequest) -> str:
    return hashlib.sha256(str(request.session.session_key).encode()).hexdigest()


def begin(request: UserRequest, provider: Provider, scopes: Collection[str], next_path: str) -> str:
    """Returns the address of the consent page."""
    from skillhub.connectors.oauth import exchange

    public = settings.PUBLIC_ORIGIN
    if public and request.headers.get("Origin", public) != public:
        raise ValidationError(
            _("%(title)s will send you back to %(public)s. Open Skillhub there, then connect.")
            % {"title": provider.title, "public": public}
        )
    if not scopes:
        raise ValidationError(_("Tick at least one thing to connect."))
    consent = ConsentRequest(
        user=request.user,
        client_id=provider.name,
        browser=_browser(request),
        scopes=sorted(scopes),
        redirect_uri=redirect_address(request, provider),
        next_path=next_path,
        expires_at=timezone.now() + TIME_TO_CONSENT,
    )
    memory: dict[str, object] = {}
    address, consent.state = exchange.begin(provider, consent, memory)
    consent.memory = json.dumps(memory)
    ConsentRequest.objects.filter(expires_at__lte=timezone.now()).delete()
    consent.save(force_insert=True)
    return address


def claim(request: UserRequest, provider: Provider) -> ConsentRequest | None:
    """What this callback answers: once, and only for the user and the browser that began it."""
    row = ConsentRequest.objects.filter(
        state=storable(request.GET.get("state", "")),
        client=provider.name,
        user=request.user,
        browser=_browser(request),
        expires_at__gt=timezone.now(),
    )
    consent = row.select_related("client", "user").first()
    return consent if consent and row.delete()[0] else None


def finish(request: UserRequest, provider: Provider, consent: ConsentRequest) -> Grant:
    from skillhub.connectors.oauth import exchange

    reply = exchange.complete(provider, consent, json.loads(consent.memory), request.GET.dict())
    return actions.store_grant(provider, consent, reply)
