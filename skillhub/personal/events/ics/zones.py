"""Finds the IANA zone that a file's TZID means."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import zone_names
from skillhub.personal.events.ics import recurrence
from skillhub.personal.events.ics.text import Unreadable, value_of

_OBSERVANCE = re.compile(r"^BEGIN:(STANDARD|DAYLIGHT)$(.{0,2000}?)^END:\1$", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_NEAR = timedelta(hours=3)


class Zones:
    def __init__(self, definitions: list[str], home: ZoneInfo) -> None:
        self.home = home  # For times with no zone.
        self._definitions = {re.sub(r'["\\]', "", value_of("TZID", each)): each for each in definitions}
        self._found: dict[str, ZoneInfo] = {}

    def named(self, name: str, year: int) -> ZoneInfo:
        if name not in self._found:
            definition, this_year = self._definitions.get(name, ""), datetime.now(UTC).year
            if not (zone := known(name) or self._like(definition, this_year) or self._like(definition, year)):
                raise Unreadable(_("Its time zone, “%(zone)s”, is not known.") % {"zone": name[:100]})
            self._found[name] = zone
        return self._found[name]

    def _like(self, definition: str, year: int) -> ZoneInfo | None:
        """Outlook makes up names. Such a zone is taken for one whose clocks do the same in that year."""
        if not (offsets := _offsets(definition, year)):
            return None
        zones = map(
            ZoneInfo, [self.home.key, *sorted(zone_names().values(), key=lambda name: ("Etc/" not in name, name))]
        )
        return next((zone for zone in zones if all(at.astimezone(zone).utcoffset() == by for at, by in offsets)), None)


def known(name: str) -> ZoneInfo | None:
    """An IANA name, one of Windows, or one with a program's prefix, such as /mozilla.org/20050126_1/Europe/Berlin."""
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    parts = WINDOWS_TO_OLSON.get(name, name).lower().split("/")[-3:]
    found = (zone_names().get("/".join(parts[at:])) for at in range(len(parts)))
    return next((ZoneInfo(each) for each in found if each), None)


def _offset(text: str) -> timedelta:
    return datetime.strptime(text, "%z").utcoffset() or timedelta()


def _offsets(definition: str, year: int) -> list[tuple[datetime, timedelta]]:
    """Instants of that year, each with the offset that the definition gives it."""
    from icalendar import vRecur

    changes, latest = [], None
    for _kind, part in _OBSERVANCE.findall(definition)[-20:]:
        start = datetime.fromisoformat(value_of("DTSTART", part)).replace(tzinfo=UTC)
        before, after = (_offset(value_of(name, part)) for name in ("TZOFFSETFROM", "TZOFFSETTO"))
        latest = max(latest or (start, after), (start, after))
        if before != after and (text := value_of("RRULE", part)):
            rule = recurrence.read(vRecur.from_ical(text), start, ZoneInfo("UTC"))
            for day in list(rule.days(date(year, 1, 1), date(year, 12, 31)))[:2]:
                at = datetime.combine(day, start.timetz()) - before
                changes += [(at - _NEAR, before), (at + _NEAR, after)]
    if changes or not latest:
        return changes
    return [(datetime(year, month, 1, tzinfo=UTC), latest[1]) for month in (1, 7)]
