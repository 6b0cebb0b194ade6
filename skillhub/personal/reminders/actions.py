"""Changes to reminders. One on a CalDAV list is changed there first, so each may raise what `Collection` does."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.core.errors import Conflict
from skillhub.core.text import storable
from skillhub.core.undo import UNDO_PERIOD
from skillhub.personal import timewords
from skillhub.personal.events.ics.text import Unreadable, as_item
from skillhub.personal.reminders import access, rows
from skillhub.personal.reminders.models import ListCopy, Reminder
from skillhub.personal.reminders.todos import Todo, rings_at

SECONDS = 20
LATE_AT_MOST = timedelta(days=1)  # A confirmation can wait past the time. Anything older is a mistake.
EXACT_WITHIN = timedelta(minutes=10)


@dataclass(frozen=True, kw_only=True)
class Change:
    """None leaves a part as it is."""

    title: str | None = None
    notes: str | None = None
    due: date | None = None
    zone: ZoneInfo | None = None  # Of `due`, if not the user's.
    repeat: Repeat | None = None
    drops_due: bool = False
    drops_repeat: bool = False

    def apply(self, todo: Todo, home: ZoneInfo) -> Todo:
        todo.set_words(title=self.title and storable(self.title), notes=self.notes and storable(self.notes))
        if self.drops_repeat or self.repeat:
            todo.set_repeat(None)
        if self.due or self.drops_due:
            todo.set_due(self.due, self.zone or home)
        if self.repeat:
            todo.set_repeat(self.repeat)
        return todo


def due_from(words: str, zone: ZoneInfo, now: datetime) -> date:
    """Raises Unclear. "In two hours" is to the minute, and "in 90 seconds" to the second."""
    due = timewords.moment(words, zone, now)
    if rings_at(due, zone) < now - LATE_AT_MOST:
        raise timewords.Unclear(_("That is in the past: %(day)s.") % {"day": local_day(due, zone).isoformat()})
    if not isinstance(due, datetime):
        return due
    is_exact = timewords.iso(words) or due - now < EXACT_WITHIN
    return due.replace(second=due.second if is_exact else 0, microsecond=0)


def name_for(uid: str) -> str:
    return hashlib.sha256(uid.encode()).hexdigest()


def check_room(user: User, more: int) -> None:
    if access.own_reminders(user).count() + more > rows.MAX_REMINDERS:
        problem = _("You can have %(limit)s reminders, completed ones included. Delete some first.")
        raise ValidationError(problem % {"limit": f"{rows.MAX_REMINDERS:,}"})


def create(user: User, change: Change, key: UUID, seconds: float = SECONDS) -> Reminder:
    """However often it is called with one key, there is one reminder."""
    check_room(user, 1)
    home, remote = user.zone, collection.chosen(user, Purpose.REMINDERS, seconds)
    todo = change.apply(Todo.new(str(key), home), home)
    todo.touch(timezone.now())
    place_id, name = (remote.place_id, f"{key}.ics") if remote else (None, name_for(str(key)))
    if remote:
        remote.create(name, as_item(todo.text))
    with transaction.atomic():
        row, is_new = user.reminders.get_or_create(place_id=place_id, name=name)  # type: ignore[misc]
        if is_new:
            rows.fill(row, todo, rings_after=rows.EVER).save()
    return row


def change(row: Reminder, change: Change, seconds: float = SECONDS) -> Reminder:
    return _edit(row, lambda todo: change.apply(todo, row.user.zone), seconds, rings_if_past=True)


def replace(row: Reminder, todo: Todo) -> None:
    _edit(row, lambda _earlier: todo, SECONDS)


def complete(row: Reminder, seconds: float = SECONDS) -> Reminder:
    """Only the time that `row` shows, so that a second click or tab cannot skip the next one too."""

    def completed(todo: Todo) -> Todo:
        if todo.is_done or (todo.rule and (todo.due if row.due_day else todo.due_at) != row.due):
            raise Conflict(_("That reminder was completed or changed in the meantime."))
        todo.complete(timezone.now())
        return todo

    done = _edit(row, completed, seconds)
    Reminder.objects.filter(pk=row.pk, text=done.text).update(text_before_done=row.text)
    return done


def reopen(row: Reminder, seconds: float = SECONDS) -> Reminder:
    """Takes back the last completion."""

    def reopened(todo: Todo) -> Todo:
        if todo.is_done:
            todo.reopen()
        elif earlier := row.text_before_done:
            return Todo.read(earlier, row.user.zone)
        return todo

    return _edit(row, reopened, seconds)


def snooze(row: Reminder, until: datetime) -> None:
    """Skillhub's own affair: the due time stays, and with it a series' time of day."""
    Reminder.objects.filter(pk=row.pk, is_done=False, deleted_at=None).update(rings_at=until, is_snoozed=True)


def delete(row: Reminder, seconds: float = SECONDS) -> None:
    if remote := _remote(row, seconds):
        remote.delete(row.name)
    now = timezone.now()
    Reminder.objects.filter(pk=row.pk).update(deleted_at=now, changed_at=now, rings_at=None, etag="")


def restore(row: Reminder) -> None:
    if remote := _remote(row, SECONDS):
        remote.create(row.name, as_item(row.text))
    with transaction.atomic():
        if row_now := Reminder.objects.select_for_update().filter(pk=row.pk).exclude(deleted_at=None).first():
            rows.fill(row_now, Todo.read(row.text, row.user.zone), rings_after=timezone.now()).save()


def purge_deleted_reminders() -> None:
    Reminder.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
    Reminder.objects.filter(place__is_chosen=False).delete()
    ListCopy.objects.filter(place__is_chosen=False).delete()


def _remote(row: Reminder, seconds: float) -> collection.Collection | None:
    return collection.Collection(row.place, seconds) if row.place else None


def _edit(row: Reminder, edit: Callable[[Todo], Todo], seconds: float, *, rings_if_past: bool = False) -> Reminder:
    """Of the newest text, so that what was changed elsewhere meanwhile is kept."""
    gone, now, todo = Conflict(_("That reminder has been deleted.")), timezone.now(), None

    def edited(text: str) -> Todo:
        try:
            result = edit(Todo.read(text, row.user.zone))
        except Unreadable as error:
            raise Conflict(str(error)) from None
        result.touch(now)
        return result

    if remote := _remote(row, seconds):
        if not (item := remote.get(row.name)):
            raise gone
        remote.replace(item, as_item((todo := edited(item.text)).text))
    with transaction.atomic():
        if not (locked := Reminder.objects.select_for_update().filter(pk=row.pk, deleted_at=None).first()):
            raise gone
        rows.fill(locked, todo or edited(locked.text), rings_after=rows.EVER if rings_if_past else now).save()
    return locked
