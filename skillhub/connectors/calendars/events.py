"""What every calendar holds and can do, whichever service keeps it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any, NamedTuple, Protocol
from uuid import UUID
from zoneinfo import ZoneInfo, available_timezones

from skillhub.connectors.calendars.repeats import Repeat


class Period(NamedTuple):
    """In UTC: Python compares and subtracts two times of one zone by the clock, which is wrong as clocks change."""

    start: datetime
    end: datetime

    def overlaps(self, other: "Period") -> bool:
        return self.start == other.start or (self.start < other.end and other.start < self.end)


@cache
def zone_names() -> dict[str, str]:
    """By their lower case. Not the likes of EST, which people write for New York but which has no summer time."""
    return {name.lower(): name for name in available_timezones() if "/" in name or name == "UTC"}


def instant(moment: date, zone: ZoneInfo) -> datetime:
    """A date begins at local midnight, and a time with no offset is local."""
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (exact if exact.tzinfo else exact.replace(tzinfo=zone)).astimezone(UTC)


def local_day(moment: date, zone: ZoneInfo) -> date:
    return moment.astimezone(zone).date() if isinstance(moment, datetime) else moment


def happens_twice(moment: date, zone: ZoneInfo) -> bool:
    if not isinstance(moment, datetime):
        return False
    local = moment.astimezone(zone)
    return local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()


@dataclass(frozen=True)
class Span:
    """Two times in UTC, or two dates, which are the same in every zone. The end is exclusive."""

    start: date
    end: date

    @property
    def all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    def period(self, zone: ZoneInfo) -> Period:
        return Period(instant(self.start, zone), instant(self.end, zone))


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str = ""
    title: str
    span: Span
    place: str = ""
    notes: str = ""
    guests: tuple[str, ...] = ()
    invited_by: str = ""  # Empty if the user organises it.
    busy: bool = True
    declined: bool = False
    series_id: str = ""  # Set on one event of a series.
    first_day: date | None = None  # Set on a series itself, in the zone in which it repeats.
    record: Any = field(default=None, repr=False, compare=False)  # For the calendar that gave this event.


@dataclass(frozen=True, kw_only=True)
class Change:
    """None leaves a part as it is."""

    title: str | None = None
    span: Span | None = None
    place: str | None = None
    notes: str | None = None
    invite: tuple[str, ...] = ()
    uninvite: tuple[str, ...] = ()

    def keeps(self, guest: str) -> bool:
        return guest.lower() not in map(str.lower, self.uninvite)

    def newcomers(self, event: Event) -> list[str]:
        return [guest for guest in self.invite if guest.lower() not in map(str.lower, event.guests)]


class Calendar(Protocol):
    """One user's calendar. Every method may raise ServiceError or NeedsConnection."""

    def list(self, period: Period, query: str = "") -> Iterator[Event]:
        """In order of their start, a series as its single events. All-day ones count in the calendar's own zone."""

    def get(self, event_id: str) -> Event | None: ...

    def create(self, event: Event, repeat: Repeat | None, zone: ZoneInfo, key: UUID) -> str:
        """Gives the new id. However often it is called with one key, there is one event."""

    def update(self, event: Event, change: Change, zone: ZoneInfo) -> None: ...

    def delete(self, event: Event) -> None: ...
