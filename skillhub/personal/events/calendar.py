"""The user's own calendar: kept in Skillhub, or in the CalDAV calendar that they chose."""

import heapq
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Change, Event, Period, instant, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.personal.events.ics import editing
from skillhub.personal.events.ics.document import YEARS, parse_item
from skillhub.personal.events.ics.text import Unreadable
from skillhub.personal.events.series import Occurrence, Series, start_of
from skillhub.personal.events.stores.base import Kept, Store
from skillhub.personal.events.stores.caldav import CalDavStore
from skillhub.personal.events.stores.local import LocalStore

MAX_WORDS, SEARCHED_AHEAD = 10, timedelta(days=400)


class OwnCalendar:
    """A `Calendar` that tells no guests. An event's `record` is its `Kept`, once it has been fetched by its id."""

    def __init__(self, user: User, seconds: float = 30) -> None:
        self.zone, remote = user.zone, collection.chosen(user, Purpose.EVENTS, seconds)
        self.store: Store = CalDavStore(remote, self.zone) if remote else LocalStore(user)
        self._own = {user.email.lower(), *([remote.username.lower()] if remote else [])}

    def search(self, query: str, now: datetime) -> list[Event]:
        """Each match once, in order: a series as its next event, or else as itself."""
        words = _words(query)
        found: list[Event] = []
        for name, series in self.store.find(None, words):
            coming = self._events(name, series, Period(now, now + SEARCHED_AHEAD), words)
            first = (self._event(name, series, each) for each in _as_stored(series) if _matches(each, words))
            found += filter(None, [next(coming, None) or next(first, None)])
        return sorted(found, key=self._begins)

    def list(self, period: Period, query: str = "") -> Iterator[Event]:
        words = _words(query)
        each = [self._events(name, series, period, words) for name, series in self.store.find(period, words)]
        return heapq.merge(*each, key=self._begins)

    def get(self, event_id: str) -> Event | None:
        name, key = split_id(event_id)
        with _as_refusal():
            if not (kept := self.store.get(name)):
                return None
            series = kept.document.series()
        found = series.find(key) if key else series.main and ("", series.main, series.main.span)
        return replace(self._event(name, series, found), record=kept) if found else None

    def create(self, event: Event, repeat: Repeat | None, zone: ZoneInfo, key: UUID) -> str:
        with _as_refusal():
            document = editing.new(key.hex, event, repeat, zone)
            document.series()
            return self.store.add(document)

    def update(self, event: Event, change: Change, zone: ZoneInfo) -> None:
        with self.editing(event) as kept:
            if key := split_id(event.id)[1]:
                editing.change_one(kept.document, key, event.span, change, zone)
            else:
                editing.change_all(kept.document, change, zone)

    def delete(self, event: Event) -> None:
        if (key := split_id(event.id)[1]) and len(event.record.document.series().entries) + bool(event.series_id) > 1:
            with self.editing(event) as kept:
                editing.skip(kept.document, key)
        else:
            self.store.delete(event.record)

    def restore(self, event_id: str, text: str) -> None:
        """Takes a deletion back. `text` is from before it. What has changed since stays."""
        (name, key), earlier = split_id(event_id), parse_item(text, self.zone)
        with _as_refusal():
            if not (kept := self.store.get(name)):
                self.store.add(earlier)
            elif key:
                editing.bring_back(kept.document, key, earlier)
                self.store.replace(kept)

    @contextmanager
    def editing(self, event: Event) -> Iterator[Kept]:
        with _as_refusal():
            yield event.record
            event.record.document.series()  # Nothing is saved that could not be read back.
            self.store.replace(event.record)

    def _begins(self, event: Event) -> datetime:
        return instant(event.span.start, self.zone)

    def _events(self, name: str, series: Series, period: Period, words: tuple[str, ...]) -> Iterator[Event]:
        return (self._event(name, series, each) for each in series.within(period, self.zone) if _matches(each, words))

    def _event(self, name: str, series: Series, occurrence: Occurrence) -> Event:
        key, entry, span = occurrence
        guests, declined = (
            tuple(each for each in entry.guests if each.lower() not in self._own),
            not self._own.isdisjoint(entry.declined),
        )
        # What is kept here is the user's own copy. On a server, the organiser's next update would undo a change.
        is_invited = self.store.title and len(guests) < len(entry.guests) and entry.organiser.lower() not in self._own
        return Event(
            id=f"{name}~{key}" if key else name,
            title=entry.title,
            span=span,
            place=entry.place,
            notes=entry.notes,
            guests=guests,
            invited_by=entry.organiser if is_invited else "",
            busy=entry.busy and not declined,
            declined=declined,
            series_id=name if key and series.main else "",
            first_day=local_day(span.start, ZoneInfo(series.zone)) if series.repeats and not key else None,
        )


def split_id(event_id: str) -> tuple[str, str]:
    """The name in the store, and which event of its series, if any."""
    if found := re.fullmatch(r"(.+)~([0-9]{8}(?:T[0-9]{6}Z)?)", event_id):
        with suppress(ValueError):
            if start_of(found[2]).year in YEARS:
                return found[1], found[2]
    return event_id, ""


def _words(query: str) -> tuple[str, ...]:
    return tuple(query.casefold().split()[:MAX_WORDS])


def _matches(occurrence: Occurrence, words: tuple[str, ...]) -> bool:
    entry = occurrence[1]
    text = " ".join([entry.title, entry.place, entry.notes, *entry.guests]).casefold() if words else ""
    return all(word in text for word in words)


def _as_stored(series: Series) -> Iterator[Occurrence]:
    if series.main:
        yield "", series.main, series.main.span
    yield from ((key, entry, entry.span) for key, entry in series.moved.items())


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise ServiceError(str(error)) from None
