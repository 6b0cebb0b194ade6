"""What a tool would do with a grant."""

from django.utils import timezone

from skillhub.connectors import grants
from skillhub.connectors.models import Grant

CALENDAR = {"google": ["calendar.events"], "microsoft": ["Calendars.ReadWrite"]}
ME = {"google": "https://www.googleapis.com/me", "microsoft": "https://graph.microsoft.com/me"}


def call(user, accounts, method="GET", **options):
    name = accounts.provider
    return grants.request(user, name, CALENDAR[name], method, ME[name], **options).status


def standing(user, accounts, scopes=None):
    need = grants.need(user, accounts.provider, scopes or CALENDAR[accounts.provider])
    return need.state if need else "Ready"


def let_expire():
    Grant.objects.update(expires_at=timezone.now())
