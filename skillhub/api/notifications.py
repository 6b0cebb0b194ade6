from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Paging
from skillhub.teams import notifications

router = Router(tags=["Notifications"])


class ShownNotification(Schema):
    id: int
    text: str
    path: str
    read: bool
    created_at: datetime


class NotificationPage(Page[ShownNotification]):
    unread: int


@router.get("notifications", response=NotificationPage)
def list_notifications(request: ApiRequest, query: Query[Paging]) -> Any:
    """The newest first."""
    return query.page(request.auth.notifications.all()) | {"unread": notifications.unread_count(request.auth)}


@router.post("notifications/read", response={204: None})
def mark_all_read(request: ApiRequest, up_to: int | None = None) -> None:
    """With `up_to`, an id, later ones stay unread."""
    notifications.mark_all_read(request.auth, up_to)


@router.post("notifications/{int:notification_id}/read", response={204: None})
def mark_read(request: ApiRequest, notification_id: int) -> None:
    notifications.mark_read(get_object_or_404(request.auth.notifications, pk=notification_id))
