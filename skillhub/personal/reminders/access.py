from django.db.models import F, Q, QuerySet

from skillhub.accounts.models import User
from skillhub.core.text import storable
from skillhub.personal.reminders.models import Reminder


def _in_use(user: User) -> QuerySet[Reminder]:
    """Those made in Skillhub stay in sight when a CalDAV list is chosen, since they still ring."""
    return Reminder.objects.filter(Q(place=None) | Q(place__is_chosen=True), user=user)


def own_reminders(user: User) -> QuerySet[Reminder]:
    return _in_use(user).filter(deleted_at=None)


def deleted_reminders(user: User) -> QuerySet[Reminder]:
    return _in_use(user).exclude(deleted_at=None)


def listed(user: User, *, done: bool, words: str = "") -> QuerySet[Reminder]:
    rows = own_reminders(user).filter(is_done=done).defer("text", "text_before_done")
    for word in storable(words).split()[:10]:
        rows = rows.filter(Q(title__icontains=word) | Q(notes__icontains=word))
    return rows.order_by("-changed_at", "-pk") if done else rows.order_by(F("due_at").asc(nulls_last=True), "pk")
