from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet

from skillhub.accounts.models import User
from skillhub.connectors.models import OAuthClient
from skillhub.connectors.oauth.providers import Feature, Provider
from skillhub.core.prepared import prepared_first


@dataclass(frozen=True)
class Connection:
    """Where a user stands with a provider. It holds no secret, so a page can have it."""

    provider: Provider
    is_set_up: bool = False
    refusal: str = ""
    account: str = ""  # Empty if not connected.
    scopes: frozenset[str] = frozenset()
    has_ended: bool = False
    last_used_at: datetime | None = None

    @property
    def features(self) -> list[tuple[Feature, list[str], list[str]]]:
        """Each with what is granted of it and what is not, in plain words."""
        provider, rows = self.provider, []
        for feature in provider.features:
            held = provider.widest(provider.widened(feature.scopes) & self.scopes)
            missing = [scope for scope in feature.scopes if scope not in held]
            rows.append((feature, provider.in_words(held), provider.in_words(missing)))
        return rows


def connection(user: User, provider: Provider) -> Connection:
    row: Any = _client_and_grant(user, provider.name)
    if not row:
        return Connection(provider)
    if row.issued_to is None:
        return Connection(provider, True, row.refusal)
    has_ended = row.has_ended or row.issued_to != row.client_id
    return Connection(provider, True, row.refusal, row.account, frozenset(row.scopes), has_ended, row.last_used_at)


@prepared_first
def _client_and_grant(user: User, provider: str) -> QuerySet[OAuthClient]:
    own = FilteredRelation("grants", condition=Q(grants__user=user))
    of_grant = {name: F(f"own__{name}") for name in ("issued_to", "account", "scopes", "has_ended", "last_used_at")}
    return OAuthClient.objects.filter(pk=provider).only("client_id", "refusal").annotate(own=own).annotate(**of_grant)
