"""Rings what is due. Every web process looks each second, and the rows' locks give each reminder to one of them."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.accounts.notifications import notify
from skillhub.core.prepared import prepared_values
from skillhub.personal.events.ics.text import Unreadable
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import Todo

AT_ONCE = 50


@prepared_values
def _any_due(now: datetime) -> QuerySet[Reminder, Any]:
    return Reminder.objects.filter(rings_at__lte=now).order_by().values_list("pk")[:1]


def ring_due_reminders() -> None:
    # Looked at first without a transaction, which on SQLite would take the one write lock every second.
    while _any_due(timezone.now()) and _ring_some():
        pass


@transaction.atomic
def _ring_some() -> int:
    """The next time and the notification are saved together, so a crash neither loses nor repeats one."""
    now = timezone.now()
    due = Reminder.objects.select_for_update(skip_locked=True, of=["self"]).filter(rings_at__lte=now)
    # By user, so that two processes lock their devices in the same order.
    rows = sorted(due.select_related("user", "place").order_by("rings_at")[:AT_ONCE], key=lambda row: row.user_id)
    for row in rows:
        Reminder.objects.filter(pk=row.pk).update(rings_at=_next(row, now), is_snoozed=False)
        if row.user.is_active and (not row.place or row.place.is_chosen):
            with speaking_to(row.user):
                text = _("Reminder: %(title)s") % {"title": row.title or _("(No title)")}
            notify([row.user_id], text, f"{reverse('reminders:list')}#reminder-{row.pk}")
    return len(rows)


def _next(row: Reminder, now: datetime) -> datetime | None:
    """However many times were missed, it rings once."""
    if row.rule or row.is_snoozed:
        with suppress(Unreadable):
            return Todo.read(row.text, row.user.zone).next_ring(now)
    return None
