from django.db import transaction

from skillhub.accounts.models import User
from skillhub.teams import signals
from skillhub.teams.models import Membership, Role, Team


@transaction.atomic
def create_team(name: str, *, actor: User) -> Team:
    team = Team.objects.create(name=name)
    join(team, actor, Role.OWNER, accepted=True)
    return team


@transaction.atomic
def join(team: Team, user: User, role: str, *, accepted: bool) -> None:
    """Checks no permission."""
    Membership.objects.create(team=team, user=user, role=role, accepted=accepted)
    signals.joined.send(Team, team=team, user=user, accepted=accepted)


@transaction.atomic
def leave(team: Team, user: User) -> None:
    """Checks no permission."""
    Membership.objects.filter(team=team, user=user).delete()
    signals.left.send(Team, team=team, user=user)
