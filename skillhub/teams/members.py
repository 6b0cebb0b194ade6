"""Who is in a team, and as what."""

from email.utils import parseaddr

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import EmailValidator
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from skillhub.accounts.models import User
from skillhub.accounts.notifications import Words, notify, worded
from skillhub.audit import log
from skillhub.core.errors import Conflict
from skillhub.core.text import storable
from skillhub.teams import access, actions, limits, signals
from skillhub.teams.models import MANAGES, Membership, Role, Team, role_word


def checked_email(typed: str) -> str:
    """Also as mail programs copy it: `Ada <ada@example.com>`."""
    email = parseaddr(storable(typed))[1].lower() if len(typed) <= 254 and typed.count("@") == 1 else ""
    try:
        EmailValidator()(email)
    except ValidationError:
        raise ValidationError({"email": _("Enter one email address, such as ada@example.com.")}) from None
    return email


def check_offer(team: Team, role: str, actor: User) -> None:
    """Locks the team, and refuses unless the actor may bring someone in with this role."""
    own_role = actions.locked_role(team, actor)
    actions.require_maintainer(own_role, _("Only an owner or a maintainer can add or invite people."))
    if role not in access.roles_to_offer(Role.OWNER):
        raise ValidationError({"role": _("People join as a member or a maintainer. They can be made an owner later.")})
    if role not in access.roles_to_offer(own_role):
        raise PermissionDenied(_("Only an owner can bring in a maintainer."))


@transaction.atomic
def add(team: Team, email: str, role: str, *, actor: User) -> Membership:
    check_offer(team, role, actor)
    email = checked_email(email)
    if not (user := User.objects.filter(email=email, is_active=True, address_confirmed=True).first()):
        raise ValidationError(
            {
                "email": _("Nobody here has confirmed %(email)s as theirs. Send them an invitation link.")
                % {"email": email}
            }
        )
    if present := access.role_in(team, user):
        raise Conflict(
            _("%(email)s is already in this team, as %(role)s.") % {"email": email, "role": role_word(present)}
        )
    limits.check_room_for_member(team)
    limits.check_addition(user, actor)
    actions.join(team, user, role, accepted=False, added_by=actor)
    log.record(actor, "team.member_added", email, team_id=team.pk, outcome=role)
    text = gettext_lazy("%(actor)s added you to the team %(team)s as %(role)s. You can accept or leave.")
    _tell(user, team, lambda: text % {"actor": actor, "team": team, "role": role_word(role)})
    return team.memberships.get(user=user)


@transaction.atomic
def accept(team: Team, *, actor: User) -> None:
    actions.locked_role(team, actor)
    if (waiting := team.memberships.filter(user=actor, accepted=False)).exists():
        limits.check_room_for_team(actor)
        waiting.update(accepted=True)
        actor.notifications.filter(path=f"/teams/{team.pk}").update(read=True)
        log.record(actor, "team.joined", team.name, team_id=team.pk)
        signals.joined.send(Team, team=team, user=actor, accepted=True)


@transaction.atomic
def change_role(team: Team, user_id: int, role: str, *, actor: User) -> Membership:
    own_role = actions.locked_role(team, actor)
    member = get_object_or_404(access.members_of(team), user=user_id)
    if own_role != Role.OWNER and (member.user, role) != (actor, Role.MEMBER):
        raise PermissionDenied(_("Only an owner can change someone's role."))
    if role not in Role.values:
        raise ValidationError({"role": _("The role must be owner, maintainer or member.")})
    if role == member.role:
        return member
    if role == Role.OWNER and not member.accepted:  # Or a team could be left on a stranger's hands.
        raise Conflict(_("%(email)s can become an owner once they have accepted.") % {"email": member.user.email})
    _keep_an_owner(member)
    member.role = role
    member.save(update_fields=["role"])
    team.invitations.filter(maker=member.user).exclude(role__in=access.roles_to_offer(role)).delete()
    log.record(actor, "team.role_changed", member.user.email, team_id=team.pk, outcome=role)
    if member.user != actor and member.accepted:
        text = gettext_lazy("%(actor)s changed your role in %(team)s to %(role)s.")
        _tell(member.user, team, lambda: text % {"actor": actor, "team": team, "role": role_word(role)})
    return member


@transaction.atomic
def remove(team: Team, user_id: int, *, actor: User) -> Membership:
    """Removing oneself is leaving."""
    own_role = actions.locked_role(team, actor)
    member = get_object_or_404(access.members_of(team), user=user_id)
    if member.user != actor and member.role not in MANAGES.get(own_role, ()):
        raise PermissionDenied(_("A maintainer can remove members. Only an owner can remove a maintainer or an owner."))
    _keep_an_owner(member)
    actions.leave(team, member.user)
    if member.user == actor:
        log.record(actor, "team.left", team.name, team_id=team.pk)
        return member
    member.user.barred_invitations.add(*team.invitations.all())
    log.record(actor, "team.member_removed", member.user.email, team_id=team.pk)
    if member.accepted:
        notify(
            [user_id],
            worded(gettext_noop("%(actor)s removed you from the team %(team)s."), actor=actor, team=team),
            "/teams",
        )
    return member


def _keep_an_owner(member: Membership) -> None:
    if access.is_last_owner(member):
        raise Conflict(_("A team needs an owner. Make someone else an owner first, or delete the team."))


def _tell(user: User, team: Team, text: Words) -> None:
    """It replaces what they have not read about their place in this team, so that repeating it floods nobody."""
    path = f"/teams/{team.pk}"
    user.notifications.filter(path=path, read=False).delete()
    notify([user.pk], text, path)
