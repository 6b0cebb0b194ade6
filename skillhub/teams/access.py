"""An administrator has no place in a team but the one that it gives them."""

from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.teams.models import MAINTAINING, Membership, Team


def teams_of(user: User) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=user)


def role_in(team: Team | int, user: User) -> str:
    """Empty for someone outside the team."""
    return Membership.objects.filter(team=team, user=user).values_list("role", flat=True).first() or ""


def maintains(team: Team | int, user: User) -> bool:
    return role_in(team, user) in MAINTAINING
