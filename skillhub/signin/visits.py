"""Sending a browser to a provider, and taking it back."""

from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts import limits
from skillhub.accounts.access import token_digest
from skillhub.core.navigation import next_path, site_origin
from skillhub.core.text import storable
from skillhub.signin.models import Provider, Visit
from skillhub.signin.oidc.claims import Person, person_in

TIME_AWAY = timedelta(minutes=30)


def redirect_address(request: HttpRequest, provider_name: str) -> str:
    return site_origin(request) + reverse("signin:callback", args=[provider_name])


def _browser(request: HttpRequest) -> str:
    """A stranger has no session yet, but has the CSRF cookie, which is as secret and is renewed by signing in."""
    return token_digest(request.META.get("CSRF_COOKIE", ""))


def begin(request: HttpRequest, provider: Provider) -> str:
    from skillhub.signin.oidc import exchange

    if settings.PUBLIC_ORIGIN not in ("", request.headers.get("Origin", settings.PUBLIC_ORIGIN)):
        raise ValidationError(
            _("%(provider)s sends people back to %(origin)s. Open Skillhub there.")
            % {"provider": provider.title, "origin": settings.PUBLIC_ORIGIN}
        )
    limits.spend(
        [limits.Limit(f"visits {limits.client_of(request)}", 300, 5)], _("Too many sign-ins from your network.")
    )
    visit = Visit(
        provider=provider,
        browser=_browser(request),
        user_id=request.user.pk,
        invitation=request.POST.get("invitation", "")[:200],
        next_path=next_path(request),
        redirect_uri=redirect_address(request, provider.name),
        expires_at=timezone.now() + TIME_AWAY,
    )
    address = exchange.begin(visit)
    Visit.objects.filter(expires_at__lte=timezone.now()).delete()
    visit.save(force_insert=True)
    return address


def claim(request: HttpRequest, provider: Provider) -> Visit | None:
    """What this callback answers: once, and only for the browser and the user, or stranger, that began it."""
    row = Visit.objects.filter(
        state=storable(request.GET.get("state", "")),
        provider=provider,
        browser=_browser(request),
        user=request.user.pk,
        expires_at__gt=timezone.now(),
    )
    visit = row.select_related("provider").first()
    return visit if visit and row.delete()[0] else None


def finish(request: HttpRequest, visit: Visit) -> Person:
    from skillhub.signin.oidc import exchange

    return person_in(visit.provider.name, exchange.complete(visit, request.GET.dict()))
