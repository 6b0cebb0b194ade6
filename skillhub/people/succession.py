"""What becomes of a removed person's teams."""

from django.db.models import Case, When
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit.log import record
from skillhub.people.models import Removal
from skillhub.teams import actions as teams
from skillhub.teams.access import teams_of
from skillhub.teams.models import Role, Team


def leave_teams(removal: Removal, *, actor: User | None) -> None:
    for team in teams_of(removal.user).order_by("pk"):
        if not teams.lock(team):
            continue
        teams.leave(team, removal.user)
        record(actor or removal.user, "team.member_removed", removal.user.email, team_id=team.pk)
        if not team.memberships.exists():
            removal.emptied_teams.add(team)
        elif not team.memberships.filter(role=Role.OWNER).exists():
            _appoint_owner(team)


def _appoint_owner(team: Team) -> None:
    """Someone who was added and never agreed to it comes last."""
    maintainers_first = Case(When(role=Role.MAINTAINER, then=0), default=1)
    heir = team.memberships.order_by("-accepted", maintainers_first, "created_at", "pk")[0]
    heir.role = Role.OWNER
    heir.save(update_fields=["role"])
    record(None, "team.role_changed", heir.user.email, team_id=team.pk, outcome=Role.OWNER)
    text = gettext_noop("You now own the team %(team)s, because its last owner has left.")
    notify([heir.user_id], worded(text, team=team), f"/teams/{team.pk}")


def return_emptied_teams(removal: Removal) -> None:
    for team in removal.emptied_teams.all():
        teams.join(team, removal.user, Role.OWNER, accepted=True)
        record(removal.user, "team.joined", team.name, team_id=team.pk, outcome=Role.OWNER)
