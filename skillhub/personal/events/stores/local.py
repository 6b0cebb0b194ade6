"""Events in Skillhub's database."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Period
from skillhub.connectors.clients.session import ServiceError
from skillhub.core.text import storable
from skillhub.personal.events.ics.document import Document, parse_item
from skillhub.personal.events.ics.files import Incoming, changed_at
from skillhub.personal.events.models import StoredEvent
from skillhub.personal.events.series import Series
from skillhub.personal.events.stores.base import Imported, Kept, name_for

AT_ONCE, MOST_FOUND = 500, 500


class LocalStore:
    title = ""

    def __init__(self, user: User) -> None:
        self._user, self._rows = user, StoredEvent.objects.filter(user=user)

    def find(self, period: Period | None, words: tuple[str, ...]) -> Iterable[tuple[str, Series]]:
        rows = self._rows.filter(ends_at__gt=period.start, starts_at__lt=period.end) if period else self._rows
        for word in words:
            rows = rows.filter(words__contains=storable(word))
        found = (rows if period else rows.order_by("-ends_at")[:MOST_FOUND]).values_list("name", "series")
        return [(name, Series.model_validate_json(series)) for name, series in found]

    def get(self, name: str) -> Kept | None:
        row = self._rows.filter(name=storable(name)).first()
        return Kept(name, str(row.revision), parse_item(row.text, self._user.zone)) if row else None

    def add(self, document: Document) -> str:
        row = self._row(Incoming(document.uid, document.text, document.series()))
        StoredEvent.objects.bulk_create([row], ignore_conflicts=True)
        return row.name

    def replace(self, kept: Kept) -> None:
        columns = _columns(kept.document.text, kept.document.series())
        if not self._rows.filter(name=kept.name, revision=int(kept.version)).update(
            revision=F("revision") + 1, **columns
        ):
            raise ServiceError(_("The event was changed in the meantime. Look at it again."))

    def delete(self, kept: Kept) -> None:
        self._rows.filter(name=kept.name).delete()

    def merge(self, events: list[Incoming]) -> Imported:
        """A batch to a transaction, since on SQLite everyone else waits for it. Nothing here can refuse an event."""
        result = Imported()
        for at in range(0, len(events), AT_ONCE):
            rows = [self._row(each) for each in events[at : at + AT_ONCE]]
            with transaction.atomic():
                there = dict(self._rows.filter(name__in=[row.name for row in rows]).values_list("name", "text"))
                new = StoredEvent.objects.bulk_create(
                    [row for row in rows if row.name not in there], ignore_conflicts=True
                )
                newer = [
                    row for row in rows if row.name in there and changed_at(row.text) > changed_at(there[row.name])
                ]
                for row in newer:
                    columns = {name: getattr(row, name) for name in ("text", "series", "words", "starts_at", "ends_at")}
                    self._rows.filter(name=row.name).update(revision=F("revision") + 1, **columns)
            result.added += len(new)
            result.updated += len(newer)
        result.unchanged = len(events) - result.added - result.updated
        return result

    def texts(self) -> Iterator[str]:
        """Holds no cursor between two batches."""
        last = ""
        while batch := list(self._rows.filter(name__gt=last).order_by("name").values_list("name", "text")[:AT_ONCE]):
            last = batch[-1][0]
            yield "".join(text for _name, text in batch)

    def _row(self, event: Incoming) -> StoredEvent:
        return StoredEvent(user=self._user, name=name_for(event.uid), **_columns(event.text, event.series))


def _columns(text: str, series: Series) -> dict[str, Any]:
    reach, as_json = series.reach(), series.model_dump_json(exclude_defaults=True)
    return {"text": text, "series": as_json, "words": series.words(), "starts_at": reach.start, "ends_at": reach.end}
