"""The administrator's settings for signing in."""

import itertools
from collections.abc import Iterable

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from skillhub.accounts.models import Instance, User
from skillhub.audit import log
from skillhub.signin.identities import has_way_in
from skillhub.signin.models import Provider
from skillhub.signin.oidc.discovery import discover

NAMES = r"google|microsoft|oidc(-\d{1,4})?"
BRANDS = {"google": "Google", "microsoft": "Microsoft"}


def check_administrator(user: User) -> None:
    if not user.is_admin:
        raise PermissionDenied(_("Only an administrator can change how people sign in."))


def free_name() -> str:
    """Known before the provider is saved, because its redirect address is needed to get a client ID."""
    taken = set(Provider.objects.values_list("name", flat=True))
    names = itertools.chain(["oidc"], (f"oidc-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def save(provider: Provider, issuer: str = "", *, actor: User) -> None:
    """A provider that is being switched off is not asked anything: it may be gone."""
    check_administrator(actor)
    before = provider.issuer
    if provider.is_on or not before:
        fixed = {
            "google": "https://accounts.google.com",
            "microsoft": f"https://login.microsoftonline.com/{provider.tenant}/v2.0",
        }
        provider.configuration = discover(fixed.get(provider.name, issuer), is_alias=provider.name == "microsoft")
    with transaction.atomic():
        provider.save()
        if provider.name not in BRANDS and provider.issuer != before and provider.identities.exists():
            raise ValidationError(_("People have linked accounts at the present issuer. Add the new one beside it."))
        if not has_way_in(actor):
            raise ValidationError(_("This is your own only way to sign in. Set a password on the Account page first."))
        log.record(actor, "admin.sign_in_provider_saved", provider.title, outcome="on" if provider.is_on else "off")


@transaction.atomic
def remove(provider: Provider, *, actor: User) -> None:
    check_administrator(actor)
    try:
        provider.delete()
    except ProtectedError:
        raise ValidationError(_("People have linked this provider. Switch it off instead, which keeps that.")) from None
    log.record(actor, "admin.sign_in_provider_removed", provider.title)


@transaction.atomic
def set_sign_up(is_open: bool, domains: Iterable[str], *, actor: User) -> None:
    check_administrator(actor)
    listed = " ".join(domains)
    Instance.objects.update(sign_up_open=is_open, sign_up_domains=listed)
    log.record(actor, "admin.setting_changed", f"Open sign-up {listed}".strip(), outcome="on" if is_open else "off")
