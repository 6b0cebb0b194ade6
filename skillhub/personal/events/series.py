"""What is known of one event or series without parsing its iCalendar text, which takes a hundred times as long."""

import heapq
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

import pydantic

from skillhub.connectors.calendars.events import Period, Span, instant, local_day
from skillhub.personal.events.rules import DAY, Rule

MAX_LINE, MAX_NOTES = 1000, 100_000
Moment = datetime | date


class Entry(pydantic.BaseModel, strict=True, defer_build=True):
    """One VEVENT."""

    start: Moment
    end: Moment
    title: str = ""
    place: str = ""
    notes: str = ""
    guests: tuple[str, ...] = ()
    declined: tuple[str, ...] = ()
    organiser: str = ""
    busy: bool = True

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


Occurrence = tuple[str, Entry, Span]  # With its key, which is empty for an event that does not repeat.


def key_of(start: date) -> str:
    """Names one event of a series, by when the rule has it start."""
    return f"{start.astimezone(UTC):%Y%m%dT%H%M%SZ}" if isinstance(start, datetime) else f"{start:%Y%m%d}"


def start_of(key: str) -> date:
    return datetime.fromisoformat(key) if "T" in key else date.fromisoformat(key)


class Series(pydantic.BaseModel, strict=True, defer_build=True):
    """All that shares a UID. Most have only `main`."""

    main: Entry | None = None  # An invitation to single events of someone's series has none.
    zone: str = "UTC"
    rule: Rule | None = None
    added: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    moved: dict[str, Entry] = pydantic.Field(default_factory=dict)

    @property
    def repeats(self) -> bool:
        return bool(self.rule or self.added)

    @property
    def entries(self) -> list[Entry]:
        return [*([self.main] if self.main else []), *self.moved.values()]

    def words(self) -> str:
        parts = (part for each in self.entries for part in (each.title, each.place, each.notes, *each.guests))
        return "\n".join(dict.fromkeys(parts)).casefold()

    def reach(self) -> Period:
        """Holds all of it, in any zone."""
        utc = ZoneInfo("UTC")
        moments = [instant(moment, utc) for each in self.entries for moment in (each.start, each.end)]
        if self.main:
            starts = [*map(start_of, self.added), *([self.rule.last + 2 * DAY] if self.rule else [])]
            length = self.main.end - self.main.start
            moments += [instant(start, utc) + offset for start in starts for offset in (0 * DAY, length)]
        return Period(min(moments) - DAY, max(moments) + DAY)

    def within(self, period: Period, zone: ZoneInfo) -> Iterator[Occurrence]:
        """In order. `zone` places the all-day ones."""

        def begins(each: Occurrence) -> datetime:
            return instant(each[2].start, zone)

        found = self._regular(period)
        if self.moved:
            moved = sorted(((key, entry, entry.span) for key, entry in self.moved.items()), key=begins)
            found = heapq.merge(found, moved, key=begins)
        return (each for each in found if each[2].period(zone).overlaps(period))

    def find(self, key: str) -> Occurrence | None:
        if entry := self.moved.get(key):
            return key, entry, entry.span
        start = instant(start_of(key), ZoneInfo(self.zone))
        return next((each for each in self._regular(Period(start, start)) if each[0] == key), None)

    def _regular(self, period: Period) -> Iterator[Occurrence]:
        if not (main := self.main):
            return
        if not self.repeats:
            if not self.moved:
                yield "", main, main.span
            return
        length, zone = main.end - main.start, ZoneInfo(self.zone)
        starts: Iterator[Any] = iter(sorted({main.start, *map(start_of, self.added)}))
        if self.rule:
            days = self.rule.days(local_day(period.start - length, zone) - DAY, local_day(period.end, zone) + DAY)
            if isinstance(main.start, datetime):
                clock = main.start.astimezone(zone).time()
                days = (instant(datetime.combine(day, clock), zone) for day in days)
            starts = heapq.merge(starts, days)  # One at a time: a search wants only the first of a year's.
        gone = {*self.skipped, *self.moved}
        for start, _repeats in groupby(starts):
            if (key := key_of(start)) not in gone:
                yield key, main, Span(start, start + length)
