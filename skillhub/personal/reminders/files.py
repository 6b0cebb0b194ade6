"""Reminders from and to an iCalendar file."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.personal.events.ics import files
from skillhub.personal.events.ics.text import Unreadable, as_file, as_item, blocks, value_of
from skillhub.personal.events.ics.zones import Zones
from skillhub.personal.reminders import access, actions, copying, rows
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import Todo

SECONDS = 120  # For a server, which takes one at a time.


@dataclass(frozen=True)
class Imported:
    added: int
    updated: int
    unchanged: int


def export(user: User) -> Iterator[str]:
    return as_file(list(access.own_reminders(user).order_by("pk").values_list("text", flat=True)))


def import_file(user: User, file: IO[bytes]) -> Imported:
    """Nothing is saved unless all of it can be read. What is overdue already does not ring."""
    incoming, remote = _read(file, user), collection.chosen(user, Purpose.REMINDERS, SECONDS)
    copying.refresh(user, actions.SECONDS)
    here = access.own_reminders(user).filter(place=remote.place_id if remote else None)
    again = [pk for pk, text in here.values_list("pk", "text") if value_of("UID", text) in incoming]
    known = {
        value_of("UID", row.text): row for row in here.filter(pk__in=again).select_related("user", "place__account")
    }
    new = {uid: each for uid, each in incoming.items() if uid not in known}
    newer = [
        (known[uid], todo)
        for uid, (todo, row) in incoming.items()
        if uid in known and files.changed_at(row.text) > files.changed_at(known[uid].text)
    ]
    actions.check_room(user, len(new))
    if remote:
        for _todo, row in new.values():
            remote.create(f"{row.name}.ics", as_item(row.text))
        copying.refresh(user, SECONDS)
    else:
        added = [row for _todo, row in new.values()]
        with transaction.atomic():
            access.deleted_reminders(user).filter(place=None, name__in=[row.name for row in added]).delete()
            Reminder.objects.bulk_create(added, 500, ignore_conflicts=True)
    for row, todo in newer:
        actions.replace(row, todo)
    return Imported(len(new), len(newer), len(incoming) - len(new) - len(newer))


def _read(file: IO[bytes], user: User) -> dict[str, tuple[Todo, Reminder]]:
    found: dict[str, tuple[Todo, Reminder]] = {}
    deadline, now = time.thread_time() + files.SPARE_SECONDS, timezone.now()
    for text in files.texts(file):
        parts, definitions = blocks(text, "VTODO")
        if len(found) + len(parts) > rows.MAX_REMINDERS:
            raise Unreadable(_("It has more than %(most)s reminders.") % {"most": f"{rows.MAX_REMINDERS:,}"})
        zones = Zones(definitions, user.zone)
        for uid, series in files.by_uid(parts).items():
            if not value_of("DTSTAMP", series[0]):  # Servers insist on one.
                series[0] = series[0].replace("\n", f"\nDTSTAMP:{now:%Y%m%dT%H%M%SZ}\n", 1)
            todo = Todo.parse(series, zones)
            found[uid] = todo, rows.fill(Reminder(user=user, name=actions.name_for(uid)), todo, rings_after=now)
            if time.thread_time() > (deadline := deadline + files.SECONDS_AN_EVENT):
                raise Unreadable(_("Its repeat rules take too long to work out."))
    if not found:
        raise Unreadable(_("It holds no reminders (VTODO). A file of events goes to the Calendar page."))
    return found
