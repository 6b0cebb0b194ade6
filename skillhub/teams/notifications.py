"""Reading notifications. `accounts.notifications` sends them."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from skillhub.accounts.models import Notification, User

KEEP_READ = timedelta(days=30)
KEEP_UNREAD = timedelta(days=180)


def unread_count(user: User) -> int:
    return user.notifications.filter(read=False).count()


def mark_read(notification: Notification) -> None:
    Notification.objects.filter(pk=notification.pk).update(read=True)


def mark_all_read(user: User, up_to: int | None = None) -> None:
    """`up_to` is the newest that they were shown: one that came after it stays unread."""
    user.notifications.filter(Q() if up_to is None else Q(pk__lte=up_to), read=False).update(read=True)


def purge_old_notifications() -> None:
    now = timezone.now()
    Notification.objects.filter(
        Q(read=True, created_at__lt=now - KEEP_READ) | Q(created_at__lt=now - KEEP_UNREAD)
    ).delete()
