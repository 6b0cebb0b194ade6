from django import template

from skillhub.accounts.models import User
from skillhub.teams import access
from skillhub.teams.models import Membership, Team

register = template.Library()


@register.simple_tag
def unanswered(team: Team, user: User) -> Membership | None:
    return access.memberships_of(user).filter(team=team, accepted=False).first()
