"""Keeps the copy of a chosen CalDAV list fresh, so that what the user's other programs put there rings too."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.accounts.models import User
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.collection import FETCHED_AT_ONCE, Collection, Item
from skillhub.connectors.dav.models import Place, Purpose
from skillhub.connectors.needs import NeedsConnection
from skillhub.core import dialing
from skillhub.core.queue import enqueue_on_commit
from skillhub.personal.events.ics.text import Unreadable, value_of
from skillhub.personal.reminders import rows
from skillhub.personal.reminders.models import ListCopy, Reminder
from skillhub.personal.reminders.todos import Todo
from skillhub.teams import blocks

EVERY, SECONDS = timedelta(minutes=2), 90


def sweep_task_lists() -> None:
    now = timezone.now()
    places = Place.objects.filter(
        Q(task_copy=None) | Q(task_copy__next_at__lte=now),
        purpose=Purpose.REMINDERS,
        is_chosen=True,
        account__is_refused=False,
        account__user__is_active=True,
    )
    for place_id, user_id in places.values_list("pk", "account__user"):
        ListCopy.objects.get_or_create(place_id=place_id, defaults={"next_at": now})
        if ListCopy.objects.filter(pk=place_id, next_at__lte=now).update(next_at=now + EVERY):
            enqueue_on_commit("copy_task_list", user_id)


def refresh_unasked(user_id: int) -> None:
    if user := User.objects.filter(pk=user_id, is_active=True).first():
        with speaking_to(user), dialing.refusing(blocks.for_user(user).host), suppress(ServiceError, NeedsConnection):
            refresh(user, SECONDS)


def refresh(user: User, seconds: float) -> str:
    """Says why a task was left out, if one was. That, or the failure, is also kept for the page."""
    if not (remote := collection.chosen(user, Purpose.REMINDERS, seconds)):
        return ""
    began, state = timezone.now(), ListCopy.objects.filter(pk=remote.place_id)
    read_at = ListCopy.objects.get_or_create(place_id=remote.place_id)[0].read_at
    try:
        # What fell due since the last look rings late. What was long overdue when the list was chosen does not.
        problem = _copy(user, remote, began, rings_after=read_at or began)
    except (ServiceError, NeedsConnection) as error:
        state.update(problem=str(error)[:500])
        raise
    state.update(read_at=began, problem=problem[:500])
    return problem


def _copy(user: User, remote: Collection, began: datetime, rings_after: datetime) -> str:
    there, problem = remote.task_etags(), ""
    if len(there) > rows.MAX_REMINDERS:
        raise ServiceError(_("The list has more than %(limit)s tasks.") % {"limit": f"{rows.MAX_REMINDERS:,}"})
    copies = Reminder.objects.filter(place=remote.place_id)
    here = dict(copies.filter(deleted_at=None).values_list("name", "etag"))
    changed = [name for name, etag in there.items() if here.get(name) != etag and len(name) <= 500]
    gone = list(here.keys() - there.keys())
    for at in range(0, len(changed), FETCHED_AT_ONCE):
        read = []
        for item in remote.fetch(changed[at : at + FETCHED_AT_ONCE]):
            try:
                read.append((item, Todo.read(item.text, user.zone)))
            except Unreadable as error:
                problem = str(error)
                gone.append(item.name)
        _keep(user, remote, read, began, rings_after)
    for at in range(0, len(gone), 500):
        copies.filter(name__in=gone[at : at + 500], changed_at__lt=began).delete()
    return problem


@transaction.atomic
def _keep(user: User, remote: Collection, read: list[tuple[Item, Todo]], began: datetime, since: datetime) -> None:
    for item, todo in sorted(read, key=lambda each: each[0].name):
        copies = Reminder.objects.select_for_update()
        row, is_new = copies.get_or_create(user=user, place_id=remote.place_id, name=item.name)
        if is_new or row.changed_at < began:  # Otherwise the row is newer than what was read.
            is_own_write = not is_new and value_of("DTSTAMP", row.text) == value_of("DTSTAMP", todo.text)
            earlier, row.etag = row.text_before_done, item.etag
            rows.fill(row, todo, rings_after=since).text_before_done = earlier if is_own_write else ""
            row.save()
