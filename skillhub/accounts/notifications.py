from collections.abc import Iterable

from skillhub.accounts.models import Notification


def notify(user_ids: Iterable[int], text: str, path: str) -> None:
    """Call it in the transaction that makes the change. `path` is where the notification leads."""
    Notification.objects.bulk_create(Notification(user_id=each, text=text[:500], path=path) for each in set(user_ids))
