from typing import Any

from django import template
from django.db.models import Count, Max, QuerySet

from skillhub.accounts.models import Notification, User
from skillhub.core.prepared import prepared_values

register = template.Library()


@register.simple_tag
def unread_notifications(user: User) -> dict[str, Any]:
    count, newest = next(iter(_unread(user)), (0, 0))
    return {"count": count, "newest": newest}


@prepared_values
def _unread(user: User) -> QuerySet[Notification, Any]:
    unread = Notification.objects.filter(user=user, read=False).order_by()
    return unread.values("user").annotate(count=Count("pk"), newest=Max("pk")).values_list("count", "newest")
