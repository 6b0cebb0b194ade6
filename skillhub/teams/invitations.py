"""Links that let their holder join a team. Only a link's hash is stored."""

import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.access import token_digest
from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core.text import storable
from skillhub.teams import access, actions, limits, members
from skillhub.teams.models import Invitation, Membership, Policy, Role, Team

MAX_DAYS = 30
DEAD = gettext_noop("This invitation has expired, been used or been revoked. Ask for a new link.")
_ALLOWING = Policy.objects.filter(links_admit_newcomers=True)


def usable() -> QuerySet[Invitation]:
    """A link has no more power than its maker has now."""
    maker = Membership.objects.filter(team=OuterRef("team"), user=OuterRef("maker"))
    may_invite = Exists(maker.filter(role=Role.OWNER)) | Q(Exists(maker.filter(role=Role.MAINTAINER)), role=Role.MEMBER)
    live = Invitation.objects.filter(may_invite, expires_at__gt=timezone.now(), maker__is_active=True)
    admits = Q(maker__is_admin=True) | Q(Exists(_ALLOWING))
    unspent = live.exclude(single_use=True, uses__gt=0).select_related("team", "maker")
    return unspent.annotate(admits_newcomers=admits)  # type: ignore[no-redef]


def find(token: str) -> Invitation | None:
    return usable().filter(digest=token_digest(storable(token))).first()


def of_team(team: Team, user: User) -> QuerySet[Invitation]:
    actions.require_maintainer(access.role_in(team, user), _("Only an owner or a maintainer can see invitations."))
    return usable().filter(team=team)


@transaction.atomic
def create(
    team: Team, *, actor: User, role: str = Role.MEMBER, days: int = 7, single_use: bool = True, email: str = ""
) -> tuple[Invitation, str]:
    """The invitation, and its token, which cannot be had again."""
    members.check_offer(team, role, actor)
    if not 1 <= days <= MAX_DAYS:
        raise ValidationError({"days": _("A link can last from 1 to %(limit)s days.") % {"limit": MAX_DAYS}})
    if usable().filter(team=team).count() >= limits.MAX_INVITATIONS:
        raise ValidationError(
            _("This team has %(limit)s open links, which is the limit. Revoke one.") % {"limit": limits.MAX_INVITATIONS}
        )
    email, token = members.checked_email(email) if email.strip() else "", secrets.token_hex(24)
    invitation = team.invitations.create(
        maker=actor,
        digest=token_digest(token),
        ending=token[-4:],
        role=role,
        email=email,
        single_use=single_use or bool(email),
        expires_at=timezone.now() + timedelta(days=days),
    )
    log.record(actor, "team.link_made", _label(invitation), team_id=team.pk, outcome=role)
    return usable().get(pk=invitation.pk), token


@transaction.atomic
def revoke(team: Team, invitation_id: int, *, actor: User) -> None:
    """Any maintainer may revoke any link: whoever sees one leak should be able to end it."""
    actions.require_maintainer(
        actions.locked_role(team, actor), _("Only an owner or a maintainer can revoke an invitation.")
    )
    invitation = get_object_or_404(team.invitations, pk=invitation_id)
    log.record(actor, "team.link_revoked", _label(invitation), team_id=team.pk)
    invitation.delete()


def objection(invitation: Invitation, user: User) -> str:
    """Why this user cannot use it, if they cannot."""
    if invitation.email not in ("", user.email):
        return _("This invitation is for another address than %(email)s.") % {"email": user.email}
    if invitation.email and not user.address_confirmed:
        return _(
            "This invitation is for your address, which is not confirmed. An administrator's reset link confirms it."
        )
    if invitation.barred.contains(user):
        return _("You were removed from this team after this link was made. Ask for a new one.")
    return ""


@transaction.atomic
def redeem(token: str, user: User) -> Team:
    """Someone already in the team keeps their role, and does not use the link up."""
    found = find(token)
    if not (found and actions.lock(found.team) and (invitation := find(token))):  # Again, now that it cannot change.
        raise ValidationError(_(DEAD))
    team = invitation.team
    if access.role_in(team, user):
        members.accept(team, actor=user)
        return team
    if problem := objection(invitation, user):
        raise ValidationError(problem)
    limits.check_room_for_team(user)
    limits.check_room_for_member(team)
    Invitation.objects.filter(pk=invitation.pk).update(uses=F("uses") + 1)
    actions.join(team, user, invitation.role, accepted=True, added_by=invitation.maker)
    log.record(user, "team.joined", _label(invitation), team_id=team.pk, outcome=invitation.role)
    return team


def all_admit_newcomers() -> bool:
    """Otherwise only an administrator's links do, or anyone with a team could open a closed instance."""
    return _ALLOWING.all().exists()


@transaction.atomic
def let_all_admit_newcomers(allowed: bool, *, actor: User) -> None:
    if not actor.is_admin:
        raise PermissionDenied(_("Only an administrator decides whose links can create accounts."))
    Policy.objects.update_or_create(pk=1, defaults={"links_admit_newcomers": allowed})
    log.record(actor, "admin.setting_changed", "Anyone's links create accounts", outcome="on" if allowed else "off")


def purge_old_invitations() -> None:
    Invitation.objects.filter(Q(expires_at__lt=timezone.now()) | Q(single_use=True, uses__gt=0)).delete()


def _label(invitation: Invitation) -> str:
    return f"link …{invitation.ending}"
