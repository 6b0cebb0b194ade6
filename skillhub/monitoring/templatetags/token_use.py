from typing import Any

from django import template
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.metering import limits, reports

register = template.Library()


@register.simple_tag
def token_use(user: User) -> dict[str, Any]:
    today = timezone.now().date()
    return {
        "total": reports.total(reports.between(today.replace(day=1), today, user)),
        "standing": limits.standing_of(user),
    }
