"""Events on the user's CalDAV server. Nothing is copied here, so what another program changes shows at once."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import Period
from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.connectors.dav.collection import Collection, Item
from skillhub.personal.events.ics.document import Document, parse_item
from skillhub.personal.events.ics.files import Incoming, changed_at
from skillhub.personal.events.ics.text import Unreadable, as_item, unfolded, value_of
from skillhub.personal.events.rules import DAY
from skillhub.personal.events.series import Entry, Series
from skillhub.personal.events.stores.base import Imported, Kept, name_for


class CalDavStore:
    def __init__(self, collection: Collection, home: ZoneInfo) -> None:
        self._collection, self._home, self.title = collection, home, collection.name

    def find(self, period: Period | None, words: tuple[str, ...]) -> Iterable[tuple[str, Series]]:
        # The server places all-day events in a zone of its own.
        for item in (
            self._collection.events(period.start - DAY, period.end + DAY) if period else self._collection.events()
        ):
            text = unfolded(item.text).casefold().replace("\\", "")
            if all(word.replace("\\", "") in text for word in words):
                yield item.name, self._series(item, period)

    def _series(self, item: Item, period: Period | None) -> Series:
        """One that cannot be read neither hides the others nor goes unmentioned."""
        try:
            return parse_item(item.text, self._home).series()
        except Unreadable as error:
            start, end = period or Period(now := datetime.now(UTC), now)
            title = _("Not shown, and it may fall in this time: %(cause)s") % {"cause": error}
            return Series(main=Entry(start=start.date(), end=end.date() + DAY, title=title, busy=False))

    def get(self, name: str) -> Kept | None:
        item = self._collection.get(name) if name.strip(".") and "/" not in name else None
        return Kept(item.name, item.etag, parse_item(item.text, self._home)) if item else None

    def add(self, document: Document) -> str:
        self._collection.create(name := f"{name_for(document.uid)}.ics", as_item(document.text))
        return name

    def replace(self, kept: Kept) -> None:
        self._collection.replace(Item(kept.name, kept.version, ""), as_item(kept.document.text))

    def delete(self, kept: Kept) -> None:
        self._collection.delete(kept.name, kept.version)

    def merge(self, events: list[Incoming]) -> Imported:
        there, result = {value_of("UID", unfolded(item.text)): item for item in self._collection.events()}, Imported()
        try:
            for event in events:
                if not (item := there.get(event.uid)):
                    self._collection.create(f"{name_for(event.uid)}.ics", as_item(event.text))
                    result.added += 1
                elif changed_at(event.text) > changed_at(item.text):
                    self._collection.replace(item, as_item(event.text))
                    result.updated += 1
                else:
                    result.unchanged += 1
        except (ServiceError, Unconfirmed) as error:
            result.problem = f"“{event.series.entries[0].title[:80]}”: {error}"
        return result

    def texts(self) -> Iterator[str]:
        for item in self._collection.events():
            yield parse_item(item.text, self._home).text
