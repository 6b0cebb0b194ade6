from dataclasses import dataclass
from datetime import datetime

from django.db.models import FilteredRelation, Q

from skillhub.accounts.models import User
from skillhub.connectors.models import OAuthClient
from skillhub.connectors.oauth.providers import Feature, Provider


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
    own = FilteredRelation("grants", condition=Q(grants__user=user))
    of_grant = [f"own__{name}" for name in ("issued_to", "account", "scopes", "has_ended", "last_used_at")]
    clients = OAuthClient.objects.filter(pk=provider.name).annotate(own=own)
    if not (row := clients.values_list("client_id", "refusal", *of_grant).first()):
        return Connection(provider)
    client_id, refusal, issued_to, account, scopes, has_ended, last_used_at = row
    if issued_to is None:
        return Connection(provider, True, refusal)
    has_ended = has_ended or issued_to != client_id
    return Connection(provider, True, refusal, account, frozenset(scopes), has_ended, last_used_at)
