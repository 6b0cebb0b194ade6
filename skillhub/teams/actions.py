"""Making, changing and deleting a team, and the steps that all changes to one share."""

import regex
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit import log
from skillhub.core.database import let_others_write
from skillhub.core.text import INVISIBLE
from skillhub.teams import access, limits, signals
from skillhub.teams.models import MAINTAINING, Membership, Role, Team

MAX_NAME, MEMBERS_AT_ONCE = 100, 20
_MISLEADING = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}\U000e0000-\U000e007f]")


def lock(team: Team) -> bool:
    """Changes to a team take turns, so of two owners who leave at once, one is the last. False if the team is gone."""
    return Team.objects.select_for_update(no_key=True).filter(pk=team.pk).first() is not None


def locked_role(team: Team, actor: User) -> str:
    """Read under the lock: a request that waited for it may have lost its rights meanwhile."""
    if lock(team) and (role := access.role_in(team, actor)):
        return role
    raise Http404


@transaction.atomic
def create_team(name: str, *, actor: User) -> Team:
    limits.check_room_for_team(actor)
    team = Team.objects.create(name=_checked_name(name))
    join(team, actor, Role.OWNER, accepted=True)
    log.record(actor, "team.created", team.name, team_id=team.pk)
    return team


@transaction.atomic
def change_team(
    team: Team,
    *,
    actor: User,
    name: str | None = None,
    review_required: bool | None = None,
    tests_required: bool | None = None,
) -> None:
    require_owner(locked_role(team, actor))
    team.refresh_from_db()
    if name is not None and (name := _checked_name(name)) != team.name:
        team.name = name
        log.record(actor, "team.renamed", name, team_id=team.pk)
    if review_required not in (None, team.review_required):
        team.review_required = not team.review_required
        log.record(actor, "team.review_on" if review_required else "team.review_off", team.name, team_id=team.pk)
    if tests_required not in (None, team.tests_required):
        team.tests_required = not team.tests_required
        log.record(actor, "team.tests_on" if tests_required else "team.tests_off", team.name, team_id=team.pk)
    team.save()


def delete_team(team: Team, name: str, *, actor: User) -> None:
    """It cannot be undone, so `name` must be the team's.

    A large team goes in many transactions, since SQLite has one writer. The actor leaves last, so that if this is cut
    short, they can see what is left and delete it.
    """
    others = team.memberships.exclude(user=actor)
    while True:
        with transaction.atomic():
            require_owner(locked_role(team, actor))
            if _as_typed(name) != _as_typed(team.name):
                raise ValidationError({"name": _("To delete this team, type its name: %(team)s") % {"team": team}})
            if _dismiss(team, others[:MEMBERS_AT_ONCE], actor) < MEMBERS_AT_ONCE:
                break
        let_others_write()
    signals.deleting.send(Team, team=team)
    with transaction.atomic():
        if lock(team):
            _dismiss(team, team.memberships.all(), actor)
            log.record(actor, "team.deleted", team.name, team_id=team.pk)
            Team.objects.filter(pk=team.pk).delete()


def _dismiss(team: Team, memberships: QuerySet[Membership], actor: User) -> int:
    members = list(memberships.select_related("user"))
    for member in members:
        leave(team, member.user)
    told = (member.user_id for member in members if member.accepted and member.user_id != actor.pk)
    notify(told, worded(gettext_noop("%(actor)s deleted the team %(team)s."), actor=actor, team=team), "/teams")
    return len(members)


@transaction.atomic
def join(team: Team, user: User, role: str, *, accepted: bool, added_by: User | None = None) -> None:
    """Checks no permission."""
    Membership.objects.create(team=team, user=user, role=role, accepted=accepted, added_by=added_by)
    signals.joined.send(Team, team=team, user=user, accepted=accepted)


@transaction.atomic(savepoint=False)
def leave(team: Team, user: User) -> None:
    """Checks no permission."""
    Membership.objects.filter(team=team, user=user).delete()
    team.invitations.filter(maker=user).delete()
    user.notifications.filter(path=f"/teams/{team.pk}").delete()  # They would lead nowhere.
    signals.left.send(Team, team=team, user=user)


def require_owner(role: str) -> None:
    if role != Role.OWNER:
        raise PermissionDenied(_("Only an owner can change a team's settings or delete it."))


def require_maintainer(role: str, refusal: str) -> None:
    if role not in MAINTAINING:
        raise PermissionDenied(refusal)


def _checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not _as_typed(name):
        raise ValidationError({"name": _("Give the team a name.")})
    if len(name) > MAX_NAME:
        raise ValidationError({"name": _("A team's name can have %(limit)s characters at most.") % {"limit": MAX_NAME}})
    if found := _MISLEADING.search(name):
        raise ValidationError(
            {
                "name": _("The name holds the invisible character U+%(code)s. Type it anew.")
                % {"code": f"{ord(found[0]):04X}"}
            }
        )
    return name


def _as_typed(name: str) -> list[str]:
    return INVISIBLE.sub("", " ".join(name.split())).casefold().split()
