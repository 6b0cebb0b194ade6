from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.shortcuts.models import Shortcut


def own_shortcuts(user: User) -> QuerySet[Shortcut]:
    return Shortcut.objects.filter(owner=user, deleted_at=None)


def deleted_shortcuts(user: User) -> QuerySet[Shortcut]:
    return Shortcut.objects.filter(owner=user, deleted_at__isnull=False)
