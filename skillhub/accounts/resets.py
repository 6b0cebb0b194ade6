"""Links that set a new password. One is bound to the old password's hash, so using it ends it and all its like."""

from datetime import timedelta

from django.core import signing
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from skillhub.accounts import actions, mail, signals
from skillhub.accounts.locale import speaking_to
from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify

BY_MAIL, BY_HAND = timedelta(hours=1), timedelta(days=1)
_SALT = "skillhub.reset"


def _seal(user: User) -> str:
    return salted_hmac(_SALT, f"{user.email} {user.password}", algorithm="sha256").hexdigest()[:32]


def _link(user: User, lifetime: timedelta) -> str:
    claims = [user.pk, _seal(user), int((timezone.now() + lifetime).timestamp())]
    return reverse("accounts:reset", query={"token": signing.Signer(salt=_SALT, sep=".").sign_object(claims)})


def user_of(token: str) -> User | None:
    try:
        user_id, seal, ends_at = signing.Signer(salt=_SALT, sep=".").unsign_object(token)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and constant_time_compare(seal, _seal(user)) and timezone.now().timestamp() < ends_at else None


@transaction.atomic
def link_for(user: User, *, actor: User | None) -> str:
    """A path to hand over. `actor` is an administrator, or None at the server's console."""
    if actor and not actor.is_admin:
        raise PermissionDenied(_("Only an administrator can make a reset link."))
    if not user.is_active:
        raise ValidationError(
            _("%(email)s is deactivated, so a reset link would not let them in.") % {"email": user.email}
        )
    signals.audit(actor, "account.reset_link_made", user.email)
    with speaking_to(user):
        maker, path = actor or _("Someone at the server"), reverse("accounts:account")
        text = _("%(maker)s made a link that sets a new password for your account.") % {"maker": maker}
        notify([user.pk], _("%(news)s Changing your password ends it.") % {"news": text}, path)
        # Whoever uses the link can also dismiss the notification.
        mail.send(user.email, _("A reset link was made for your Skillhub account"), text, path)
    return _link(user, BY_HAND)


def mail_link(email: str) -> bool:
    """Says whether the address has an account, which the asker must not be told."""
    user = User.objects.filter(email=email.lower()).first()
    signals.audit(user, "account.reset_asked")
    if user and user.is_active:
        with speaking_to(user):
            text = _(
                "This address has a Skillhub account. The link below sets a new password for it, once, within an hour."
                "\nIf you did not ask for this, you need do nothing."
            )
            mail.send(user.email, _("Set a new Skillhub password"), text, _link(user, BY_MAIL))
    return user is not None


def reset(user: User, password: str, *, is_signed_in: bool) -> None:
    """Someone else may have signed up with this address. Unless one browser holds both, they are put out."""
    with actions.replacing_password(user, password):
        if not user.address_confirmed and not is_signed_in:
            user.tokens.all().delete()
            signals.reclaimed.send(User, user=user)
            signals.audit(user, "account.reclaimed")
        User.objects.filter(pk=user.pk).update(address_confirmed=True)
        signals.audit(user, "account.password_reset")
