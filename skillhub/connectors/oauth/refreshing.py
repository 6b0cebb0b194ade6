"""New tokens for a grant, fetched by one caller in all processes: a rotated refresh token may be good only once."""

import time
import uuid
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from skillhub.audit import log
from skillhub.connectors.models import Grant
from skillhub.connectors.oauth import endpoints
from skillhub.connectors.oauth.providers import Provider
from skillhub.core.database import release_connection

# Longer than a refresh can take, and short enough that a call can outwait a refresher that died.
LEASE = timedelta(seconds=endpoints.SECONDS + 5)
POLL_SECONDS = 0.05


def refresh_or_wait(provider: Provider, grant: Grant, seconds: float) -> None:
    """Refreshes the grant, or gives whoever is doing so a moment. Either way, read it again afterwards."""
    # Every write names the edition, so none lands on the tokens of a reconnect or of a later refresh.
    unchanged = Grant.objects.filter(pk=grant.pk, edition=grant.edition)
    now = timezone.now()
    free = unchanged.filter(Q(refreshing_until=None) | Q(refreshing_until__lte=now), has_ended=False)
    is_taken = grant.refreshing_until is not None and grant.refreshing_until > now
    if is_taken or not free.update(refreshing_until=now + LEASE):
        release_connection()
        time.sleep(min(POLL_SECONDS, seconds))
        return
    try:
        _refresh(provider, grant, unchanged, min(seconds, endpoints.SECONDS))
    finally:
        unchanged.filter(refreshing_until=now + LEASE).update(refreshing_until=None)


def _refresh(provider: Provider, grant: Grant, row: QuerySet[Grant], seconds: float) -> None:
    if not grant.refresh_token:
        _end(provider, grant, row)
        return
    form = {"grant_type": "refresh_token", "refresh_token": grant.refresh_token}
    if provider.repeats_scopes:
        form["scope"] = " ".join(provider.spelled(grant.scopes))
    try:
        reply = endpoints.ask_for_tokens(provider, grant.client, form, seconds)
    except endpoints.Refusal as refusal:
        if not refusal.ends_grant:
            raise
        _end(provider, grant, row)
        return
    tokens = endpoints.tokens_in(provider, reply)
    row.update(
        access_token=tokens.access_token,
        refresh_token=tokens.refresh_token or grant.refresh_token,
        expires_at=tokens.expires_at,
        scopes=provider.granted(grant.scopes, tokens.scope),
        edition=uuid.uuid4(),
        refreshing_until=None,
        has_ended=False,
    )


@transaction.atomic
def _end(provider: Provider, grant: Grant, row: QuerySet[Grant]) -> None:
    if row.filter(has_ended=False).update(has_ended=True):
        log.record(grant.user, "connection.ended", provider.title)
