"""Who may create an account."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts import actions
from skillhub.accounts.models import Instance, User
from skillhub.audit import log
from skillhub.teams import invitations
from skillhub.teams.models import Invitation

CLOSED = gettext_noop("Sign-up is closed here. Ask an administrator for an invitation.")


@dataclass(frozen=True)
class Door:
    """What the settings and an invitation, if there is one, allow."""

    token: str
    invitation: Invitation | None
    is_open: bool
    domains: list[str]

    @property
    def address(self) -> str:
        return self.invitation.email if self.invitation else ""

    def check_open(self) -> None:
        if self.token and not self.invitation:
            raise ValidationError(_(invitations.DEAD))
        if not self.is_open:
            raise ValidationError(
                _("This invitation is for people with an account. %(advice)s") % {"advice": _(CLOSED)}
                if self.token
                else _(CLOSED)
            )

    def check(self, email: str, *, is_verified: bool) -> None:
        self.check_open()
        if self.address not in ("", email):
            raise ValidationError(_("This invitation is for another address than %(email)s.") % {"email": email})
        if self.domains and email.rpartition("@")[2] not in self.domains:
            raise ValidationError(
                _("Sign-up is open only to addresses at %(domains)s.") % {"domains": ", ".join(self.domains)}
            )
        if (self.address or self.domains) and not is_verified:
            raise ValidationError(
                _("This needs a verified address, and nothing vouches for %(email)s.") % {"email": email}
            )


def door(token: str = "") -> Door:
    invitation = invitations.find(token) if token else None
    if invitation and invitation.admits_newcomers:
        return Door(token, invitation, True, [])
    instance = Instance.objects.get()
    return Door(token, invitation, instance.sign_up_open, instance.sign_up_domains.split())


@transaction.atomic
def admit(user: User, through: Door, how: str) -> None:
    """If the invitation is used up meanwhile, no account is left behind."""
    through.check(user.email, is_verified=user.address_confirmed)
    actions.save_new_user(user)
    log.record(user, "account.signed_up", how, outcome="invited" if through.invitation else "")
    if through.invitation:
        invitations.redeem(through.token, user)


def sign_up(email: str, password: str, name: str, through: Door, *, was_mailed: bool) -> User:
    """With no mail, a link made for one address is all the proof there is. Beyond its team, only an administrator's
    counts, or anyone could vouch for any address by inviting it."""
    is_invited = bool(through.address) and not through.domains
    user = actions.new_user(email, password, name=name, address_confirmed=was_mailed or is_invited)
    with transaction.atomic():
        admit(user, through, "password")
        if not was_mailed and through.invitation and not through.invitation.maker.is_admin:
            user.address_confirmed = False
            user.save(update_fields=["address_confirmed"])
    return user
