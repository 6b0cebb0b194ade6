import uuid
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors import needs
from skillhub.connectors.models import ConsentRequest, Grant, OAuthClient
from skillhub.connectors.oauth import endpoints
from skillhub.connectors.oauth.providers import Provider
from skillhub.core import dialing
from skillhub.core.guarded import RequestFailed
from skillhub.core.text import storable


class Revocation(StrEnum):
    DONE = "done"
    IMPOSSIBLE = "impossible"
    FAILED = "failed"
    SHARED = "shared"


@transaction.atomic
def save_client(provider: Provider, client_id: str, secret: str, tenant: str, *, actor: User) -> None:
    """Grants stay. Under another client id they ask to reconnect, so a slip here can be put right."""
    values = {"client_id": client_id, "secret": secret, "tenant": tenant, "refusal": ""}
    OAuthClient.objects.update_or_create(provider=provider.name, defaults=values)
    log.record(actor, "connection.set_up", provider.title)


def store_grant(provider: Provider, consent: ConsentRequest, reply: Mapping[str, Any]) -> Grant:
    tokens, client = endpoints.tokens_in(provider, reply), consent.client
    if not all(reply.get(claim) for claim in provider.subject_claims):
        raise RequestFailed(
            gettext("%(title)s did not say which account this is. Try again.") % {"title": provider.title}
        )
    subject = storable(" ".join(str(reply[claim]) for claim in provider.subject_claims))
    values = {
        "issued_to": client.client_id,
        "subject": subject,
        "account": storable(str(reply.get("email") or reply.get("preferred_username") or subject)),
        "scopes": provider.granted(consent.scopes, tokens.scope),
        "access_token": tokens.access_token,
        "refresh_token": tokens.refresh_token or "",
        "expires_at": tokens.expires_at,
        "edition": uuid.uuid4(),
        "refreshing_until": None,
        "has_ended": False,
    }
    with transaction.atomic():
        old = Grant.objects.select_for_update().filter(user=consent.user, client=client).first()
        replaced = old if old and old.subject != subject else None
        if replaced:
            values["last_used_at"] = None
        elif old and not tokens.refresh_token and old.issued_to == client.client_id:
            del values["refresh_token"]
        grant, _ = Grant.objects.update_or_create(user=consent.user, client=client, defaults=values)
        log.record(consent.user, "connection.connected", provider.title)
    needs.connected.send_robust(Grant, user=consent.user)
    # Never for the same account: at Google, revoking the old token would end the new one too.
    if replaced:
        _revoke(provider, replaced)
    return grant


def disconnect(provider: Provider, *, actor: User) -> Revocation | None:
    """Skillhub's copy goes first, whatever the provider then says. None if there was nothing to disconnect."""
    grant = Grant.objects.filter(user=actor, client=provider.name).first()
    with transaction.atomic():
        if not grant or not Grant.objects.filter(pk=grant.pk).delete()[0]:
            return None
        log.record(actor, "connection.disconnected", provider.title)
    return _revoke(provider, grant)


def _revoke(provider: Provider, grant: Grant) -> Revocation:
    if not provider.revoke_url:
        return Revocation.IMPOSSIBLE
    # One revocation ends all that the account has granted to this installation, for any of its users.
    if Grant.objects.filter(client=provider.name, subject=grant.subject, has_ended=False).exists():
        return Revocation.SHARED
    try:
        with dialing.refusing(lambda host: ""):  # A team's block must not keep a grant alive.
            endpoints.ask(provider, provider.revoke_url, {"token": grant.refresh_token or grant.access_token})
    except RequestFailed as failure:
        was_gone = isinstance(failure, endpoints.Refusal) and failure.code == "invalid_token"
        return Revocation.DONE if was_gone else Revocation.FAILED
    return Revocation.DONE
