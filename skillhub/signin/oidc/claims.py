"""Who a provider says that someone is, and how far its word on their address goes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.core.text import storable


@dataclass(frozen=True)
class Person:
    subject: str
    email: str
    is_verified: bool
    name: str


def person_in(provider_name: str, claims: Mapping[str, Any]) -> Person:
    def text(claim: str) -> str:
        return value if isinstance(value := claims.get(claim), str) and value == storable(value) else ""

    def holds(claim: str) -> bool:
        return claims.get(claim) in (True, "true", "1")  # Not every provider sends a JSON boolean.

    issuer, stable_id, email, is_verified = text("iss"), text("sub"), text("email"), holds("email_verified")
    if provider_name == "google":
        issuer = issuer.removeprefix("https://")  # Google spells it both ways.
        # A private Google account stays "verified" for a work address after its holder has left the firm.
        is_verified &= bool(text("hd")) or email.lower().endswith("@gmail.com")
    elif provider_name == "microsoft":
        # `sub` changes with the client, and any tenant can assert any address.
        stable_id, is_verified = text("oid"), holds("xms_edov")
    if not 0 < len(stable_id) <= 255:
        raise ValidationError(_("The provider did not say who you are."))
    # Lower case turns some other letters into ASCII ones, and so one person's address into another's.
    is_verified &= bool(email) and email.isascii()
    email = (email or text("preferred_username")).strip().lower()
    return Person(f"{issuer} {stable_id}", email, is_verified, text("name"))
