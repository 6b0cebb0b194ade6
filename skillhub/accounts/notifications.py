from collections.abc import Iterable

from django.db import transaction

from skillhub.accounts.access import sockets_of
from skillhub.accounts.models import Notification
from skillhub.accounts.signals import notified
from skillhub.core import hints


@transaction.atomic(savepoint=False)
def notify(user_ids: Iterable[int], text: str, path: str) -> None:
    """Call it in the transaction that makes the change. `path` is where the notification leads.

    After the commit it shows in the users' open pages, and goes to their devices as a push.
    """
    rows = [Notification(user_id=each, text=text[:500], path=path) for each in set(user_ids)]
    for each in Notification.objects.bulk_create(rows):
        hints.send_on_commit(sockets_of(each.user_id), {"type": "notified"})
    notified.send(Notification, notifications=rows)
