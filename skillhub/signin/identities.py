"""An identity joins an account when it creates it, or when that user links it. Never because of an address."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts import actions
from skillhub.accounts.forms import NameField
from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit import log
from skillhub.core.errors import unique_or
from skillhub.signin import admission
from skillhub.signin.models import Identity, Provider
from skillhub.signin.oidc.claims import Person

HOW_TO_LINK = gettext_noop(
    "If you have an account here, sign in to it another way, then link this one on the Account page."
)


def _save(user: User, provider: Provider, person: Person) -> None:
    with unique_or(
        "identity", _("That %(provider)s account is linked to another user.") % {"provider": provider.title}
    ):
        Identity.objects.create(user=user, provider=provider, subject=person.subject, label=person.email[:254])


def _confirm_address(user: User, person: Person) -> None:
    if person.is_verified and person.email == user.email and not user.address_confirmed:
        User.objects.filter(pk=user.pk).update(address_confirmed=True)
        log.record(user, "account.address_confirmed")


def known_user(provider: Provider, person: Person) -> User | None:
    user = User.objects.filter(identities__provider=provider, identities__subject=person.subject).first()
    if user and not user.is_active:
        raise ValidationError(_("Your account here is deactivated. Ask an administrator."))
    if user:
        _confirm_address(user, person)
    return user


def sign_up(provider: Provider, person: Person, through: admission.Door) -> User:
    if not through.is_open and not through.token:
        raise ValidationError(
            _("No account here is linked to that %(provider)s account. %(advice)s")
            % {"provider": provider.title, "advice": _(HOW_TO_LINK)}
        )
    try:
        user = actions.new_user(person.email, None, address_confirmed=person.is_verified)
    except ValidationError:
        raise ValidationError(
            _("%(provider)s gave no usable email address. %(advice)s")
            % {"provider": provider.title, "advice": _(HOW_TO_LINK)}
        ) from None
    with suppress(ValidationError):
        user.name = NameField().clean(person.name)
    try:
        with transaction.atomic():
            admission.admit(user, through, provider.title)
            _save(user, provider, person)
    except ValidationError as error:
        raise ValidationError([*error.messages, _(HOW_TO_LINK)]) from None
    return user


@transaction.atomic
def link(provider: Provider, person: Person, *, actor: User) -> None:
    actions.lock(actor)
    if not actor.identities.filter(provider=provider, subject=person.subject).exists():
        _save(actor, provider, person)
        log.record(actor, "account.linked", provider.title)
        text = gettext_noop("The %(provider)s account %(email)s can now sign in as you.")
        notify(
            [actor.pk],
            worded(text, provider=provider.title, email=person.email[:254]),
            reverse("accounts:account"),
        )
    _confirm_address(actor, person)


def has_way_in(user: User) -> bool:
    return user.has_usable_password() or user.identities.filter(provider__is_on=True).exists()


@transaction.atomic
def unlink(identity: Identity) -> None:
    actions.lock(user := identity.user)  # Or two tabs would each remove one of the last two.
    identity.delete()
    if not has_way_in(user):
        raise ValidationError(_("This is your only way to sign in. Set a password or link another account first."))
    log.record(user, "account.unlinked", identity.provider.title)
