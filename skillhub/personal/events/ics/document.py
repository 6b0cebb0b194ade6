"""The VEVENTs that share a UID, parsed, with every time in a zone that Python knows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import instant, local_day
from skillhub.personal.events.ics import recurrence
from skillhub.personal.events.ics.text import Unreadable, blocks, unfolded, value_of
from skillhub.personal.events.ics.zones import Zones
from skillhub.personal.events.rules import DAY
from skillhub.personal.events.series import MAX_LINE, MAX_NOTES, Entry, Series, key_of

Component = Any  # An icalendar.Event, whose properties have no useful types.
YEARS = range(1001, 3000)  # Apple dates a birthday with no year in 1604.
MAX_REPEATING_LENGTH, MAX_TEXT = timedelta(days=366), 2 * 2**20
_TIMES = ("DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE")


@dataclass
class Document:
    parts: list[Component]
    source: str = ""  # Empty once the parts differ from it.

    @property
    def text(self) -> str:
        return self.source or "".join(unfolded(part.to_ical().decode()) for part in self.parts)

    @property
    def uid(self) -> str:
        return str(self.parts[0].get("UID", ""))

    @property
    def main(self) -> Component | None:
        return next((part for part in self.parts if "RECURRENCE-ID" not in part), None)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(getattr(getattr((self.main or self.parts[0])["DTSTART"].dt, "tzinfo", None), "key", "UTC"))

    def key(self, moment: date) -> str:
        """Programs differ on whether an exception is written as a date or as a time."""
        start = self.main["DTSTART"].dt if self.main else moment
        if not isinstance(start, datetime):
            return key_of(moment.date() if isinstance(moment, datetime) else moment)
        return key_of(moment if isinstance(moment, datetime) else datetime.combine(moment, start.timetz()))

    def exceptions(self) -> dict[str, Component]:
        return {self.key(part["RECURRENCE-ID"].dt): part for part in self.parts if "RECURRENCE-ID" in part}

    def series(self) -> Series:
        with named(str(self.parts[0].get("SUMMARY", ""))):
            main, exceptions = self.main, self.exceptions()
            deleted = tuple(map(self.key, moments(main, "EXDATE"))) if main else ()
            # Thunderbird leaves a changed event behind when it is deleted.
            stale = {key for key in exceptions.keys() & deleted if _version(exceptions[key]) < _version(main)}
            kept = {key: part for key, part in exceptions.items() if key not in stale and not _is_cancelled(part)}
            found = Series(moved={key: _entry(part) for key, part in kept.items()})
            if main and not _is_cancelled(main):
                found.main, found.zone = _entry(main), self.zone.key
                found.rule = recurrence.read(main["RRULE"], found.main.start, self.zone) if "RRULE" in main else None
                found.added = tuple(map(self.key, moments(main, "RDATE")))
                found.skipped = (*deleted, *sorted(exceptions.keys() - found.moved))
                if found.repeats and found.main.end - found.main.start > MAX_REPEATING_LENGTH:
                    raise Unreadable(_("It repeats, and lasts more than a year each time."))
            return found if found.main or not main else Series()


def parse(events: list[str], zones: Zones) -> Document:
    from icalendar import Event

    source, parts = "".join(events), []
    with named(value_of("SUMMARY", events[0])):
        if len(source) > MAX_TEXT:
            raise Unreadable(_("It is larger than 2 MB."))
        if re.search(r"(?im):VTIMEZONE *$", source):  # Spelt so that `blocks` did not take it out.
            raise Unreadable(_("It has a time zone’s definition inside it."))
        for block in events:
            parts.append(part := Event.from_ical(block.encode()))  # Given as text, it might be taken for a path.
            _check(part)
            if any([place_times(part, name, zones) for name in _TIMES if name in part]):  # noqa: C419  # Each must run.
                source = ""
    return Document(parts, source)


def parse_item(text: str, home: ZoneInfo) -> Document:
    events, definitions = blocks(unfolded(text))
    if not events:
        raise Unreadable(_("It holds no event."))
    return parse(events, Zones(definitions, home))


def each_of(part: Component, name: str) -> list[Any]:
    found = part.get(name, [])
    return found if isinstance(found, list) else [found]


def moments(part: Component, name: str) -> list[date]:
    return [moment for each in each_of(part, name) for moment in _values(each)]


def address_of(person: Any) -> str:
    """iCloud names people by a path, with the address beside it."""
    scheme, _colon, address = str(person).strip().partition(":")
    return (address if scheme.lower() == "mailto" else str(person.params.get("EMAIL", "")))[:254]


@contextmanager
def named(title: str, sentence: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OverflowError, AttributeError, LookupError) as error:  # As icalendar raises them.
        about = {"title": title[:80], "cause": str(error)[:200]}
        raise Unreadable((sentence or _("The event “%(title)s” cannot be read. %(cause)s")) % about) from None


def _check(part: Component) -> None:
    for name, cause in part.errors:
        if name in (*_TIMES, "DURATION", "RRULE"):
            raise Unreadable(_("Its %(part)s is not valid: %(cause)s") % {"part": name, "cause": cause})
        if not name:
            raise Unreadable(_("One of its lines is not valid: %(cause)s") % {"cause": cause})
    if "DTSTART" not in part:
        raise Unreadable(_("It has no start (DTSTART)."))
    for name in ("DTSTART", "DTEND", "DURATION", "RRULE", "RECURRENCE-ID"):
        if isinstance(part.get(name), list):
            raise Unreadable(_("It has more than one %(part)s.") % {"part": name})
    if "EXRULE" in part or ("RECURRENCE-ID" in part and "RANGE" in part["RECURRENCE-ID"].params):
        raise Unreadable(_("It uses EXRULE or RANGE, which are not supported."))


def _values(given: Any) -> list[date]:
    return [each.dt[0] if isinstance(each.dt, tuple) else each.dt for each in getattr(given, "dts", [given])]


def place_times(part: Component, name: str, zones: Zones) -> bool:
    """Whether the property had to be rewritten."""
    placed, is_changed = [], False
    for given in each_of(part, name):
        written = given.params.get("TZID", "")
        for moment in _values(given):
            if moment.year not in YEARS:
                raise Unreadable(_("The year of its %(part)s is out of range.") % {"part": name})
            if not isinstance(moment, datetime):
                is_changed |= bool(written)
            elif written or not moment.tzinfo:
                zone = zones.named(written, moment.year) if written else zones.home
                is_changed |= zone.key != written
                moment = moment.replace(tzinfo=zone)
            placed.append(moment)
    if is_changed:
        put(part, name, *placed)
    return is_changed


def put(part: Component, name: str, *values: object) -> None:
    part.pop(name, None)
    for value in values:
        part.add(name, value)


def _version(part: Component) -> int:
    return sequence if isinstance(sequence := part.get("SEQUENCE"), int) else 0


def _is_cancelled(part: Component) -> bool:
    return str(part.get("STATUS", "")).upper() == "CANCELLED"


def _entry(part: Component) -> Entry:
    start = part["DTSTART"].dt
    end = part["DTEND"].dt if "DTEND" in part else start + (part["DURATION"].dt if "DURATION" in part else 0 * DAY)
    if isinstance(start, datetime):
        start, end = start.astimezone(UTC), instant(end, start.tzinfo)  # type: ignore[arg-type]
    else:
        end = local_day(end, getattr(end, "tzinfo", None))  # type: ignore[arg-type]
        end += DAY * (end == start)
    if end < start:
        raise Unreadable(_("It ends before it starts."))
    if end.year not in YEARS:
        raise Unreadable(_("The year of its %(part)s is out of range.") % {"part": "DURATION"})
    people = {address: each for each in each_of(part, "ATTENDEE") if (address := address_of(each))}
    title, place, notes = (" ".join(map(str, each_of(part, name))) for name in ("SUMMARY", "LOCATION", "DESCRIPTION"))
    return Entry(
        start=start,
        end=end,
        title=" ".join(title.split())[:MAX_LINE],
        place=", ".join(filter(None, place.strip().splitlines()))[:MAX_LINE],
        notes=notes.strip()[:MAX_NOTES],
        guests=tuple(people),
        declined=tuple(
            address.lower() for address, each in people.items() if each.params.get("PARTSTAT") == "DECLINED"
        ),
        organiser=next(map(address_of, each_of(part, "ORGANIZER")), ""),
        busy=str(part.get("TRANSP", "")).upper() != "TRANSPARENT",
    )
