from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.teams.models import Team
from skillhub.teams.signals import left
from skillhub.tools.shared import values


@receiver(left)
def erase_values(team: Team, user: User, **_: object) -> None:
    values.erase(team, user)
