from django import template
from django.utils.translation import pgettext_lazy

from skillhub.accounts.models import User
from skillhub.teams import access
from skillhub.teams.models import Membership, Team, role_word

register = template.Library()
register.filter(role_word)
TABS = {
    "library": pgettext_lazy("team tab", "Library"),
    "members": pgettext_lazy("team tab", "Members"),
    "invitations": pgettext_lazy("team tab", "Invitations"),
    "blocks": pgettext_lazy("team tab", "Blocks"),
    "secrets": pgettext_lazy("team tab", "Secrets"),
    "feeds": pgettext_lazy("team tab", "Feeds"),
    "mirrors": pgettext_lazy("team tab", "Mirrors"),
    "audit": pgettext_lazy("team tab", "Audit"),
    "settings": pgettext_lazy("team tab", "Settings"),
}


@register.filter
def tab_title(tab: str) -> str:
    return str(TABS.get(tab, tab.capitalize()))


@register.simple_tag
def unanswered(team: Team, user: User) -> Membership | None:
    return access.memberships_of(user).filter(team=team, accepted=False).first()
