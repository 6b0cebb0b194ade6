from typing import Any

from django import template
from django.db.models import Count, Max

from skillhub.accounts.models import User

register = template.Library()


@register.simple_tag
def unread_notifications(user: User) -> dict[str, Any]:
    return user.notifications.filter(read=False).aggregate(count=Count("pk"), newest=Max("pk", default=0))
