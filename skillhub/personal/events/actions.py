"""The writes of the Calendar page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Event
from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.connectors.needs import NeedsConnection
from skillhub.core.errors import Conflict
from skillhub.core.undo import UNDO_PERIOD
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.forms import EventForm
from skillhub.personal.events.ics import editing, files
from skillhub.personal.events.ics.text import Unreadable
from skillhub.personal.events.models import DeletedEvent
from skillhub.personal.events.stores.base import Imported
from skillhub.personal.timewords import Unclear

IMPORT_SECONDS = 120  # For a server, which takes one event at a time.


@contextmanager
def as_invalid() -> Iterator[None]:
    try:
        yield
    except Unconfirmed as error:
        raise ValidationError(_("%(cause)s It may have been saved all the same.") % {"cause": error}) from None
    except (Conflict, ServiceError, NeedsConnection, Unreadable, Unclear) as error:
        raise ValidationError(str(error)) from None


def add(calendar: OwnCalendar, form: EventForm) -> None:
    with as_invalid():
        calendar.create(form.new_event(), form.rule(), form.time_zone, form.cleaned_data["key"])


def change(calendar: OwnCalendar, event: Event, form: EventForm) -> None:
    with as_invalid():
        if "repeat" not in form.fields:
            calendar.update(event, form.change(event), form.time_zone)
            return
        with calendar.editing(event) as kept:
            editing.change_all(kept.document, form.change(event), form.time_zone)
            if "repeat" in form.changed_data:
                editing.set_repeat(kept.document, form.rule(), form.time_zone)
            elif "until" in form.changed_data and kept.document.series().rule:
                editing.end_on(kept.document, form.cleaned_data["until"])


def delete(calendar: OwnCalendar, event: Event, *, actor: User) -> DeletedEvent:
    text = event.record.document.text
    with as_invalid():
        calendar.delete(event)
    return DeletedEvent.objects.create(user=actor, event_id=event.id, text=text)


def restore(deleted: DeletedEvent) -> None:
    with as_invalid():
        OwnCalendar(deleted.user).restore(deleted.event_id, deleted.text)
    deleted.delete()


def import_file(file: IO[bytes], *, actor: User) -> Imported:
    calendar = OwnCalendar(actor, IMPORT_SECONDS)
    try:
        events = files.read(file, calendar.zone)
    except Unreadable as error:
        raise ValidationError(_("Nothing was imported from this file. %(cause)s") % {"cause": error}) from None
    with as_invalid():
        return calendar.store.merge(events)


def purge_deleted_events() -> None:
    DeletedEvent.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
