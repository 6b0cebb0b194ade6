"""Times, zones and repeat rules as Microsoft Graph writes them."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from skillhub.connectors.calendars.events import Span, happens_twice, instant
from skillhub.connectors.calendars.repeats import ORDINALS, WEEKDAYS, Repeat
from skillhub.engine.schema import Json

# From the IANA names that Graph documents, one for each way of setting the clocks.
_KNOWN_ZONES = {
    "Africa": "Cairo Casablanca Johannesburg Lagos Nairobi",
    "America": "Anchorage Bogota Chicago Denver Godthab Guatemala Halifax La_Paz Los_Angeles New_York Phoenix Santiago "
    "Sao_Paulo St_Johns",
    "Asia": "Bangkok Beirut Dhaka Dubai Jerusalem Kabul Karachi Kathmandu Kolkata Shanghai Tehran Tokyo",
    "Atlantic": "Azores Cape_Verde Reykjavik",
    "Australia": "Adelaide Brisbane Darwin Sydney",
    "Etc": "GMT+11 GMT+12 GMT+2 GMT-12",
    "Europe": "Berlin Bucharest London",
    "Pacific": "Auckland Guadalcanal Honolulu Kiritimati Tongatapu",
}
_DAYS_COMPARED = 3 * 366


def zones_to_try(span: Span, zone: ZoneInfo, *, is_series: bool) -> Iterator[ZoneInfo]:
    """Graph lacks some zones. In UTC, a series would slip by an hour when the clocks change, so it needs a twin."""
    is_ambiguous = happens_twice(span.start, zone) or happens_twice(span.end, zone)  # Graph takes no offset.
    if is_series or not is_ambiguous:
        yield zone
    if span.all_day or not is_series:
        yield ZoneInfo("UTC")
        return
    days = [instant(span.start, zone) + timedelta(days=count) for count in range(_DAYS_COMPARED)]
    for area, places in _KNOWN_ZONES.items():
        for twin in (ZoneInfo(f"{area}/{place}") for place in places.split()):
            if all(day.astimezone(twin).utcoffset() == day.astimezone(zone).utcoffset() for day in days):
                yield twin


def write_span(span: Span, zone: ZoneInfo) -> Json:
    def write(moment: date) -> Json:
        local = moment.astimezone(zone) if isinstance(moment, datetime) else moment
        return {"dateTime": f"{local:%Y-%m-%dT%H:%M:%S}", "timeZone": zone.key}

    return {"start": write(span.start), "end": write(span.end), "isAllDay": span.all_day}


def read_span(record: Json) -> Span:
    """Replies are in UTC, but an all-day event is midnight whatever its label says."""
    start, end = (datetime.fromisoformat(record[side]["dateTime"]).replace(tzinfo=UTC) for side in ("start", "end"))
    return Span(start.date(), end.date()) if record.get("isAllDay") else Span(start, end)


def write_repeat(repeat: Repeat) -> Json:
    pattern: Json = {"type": repeat.frequency, "interval": repeat.every}
    if repeat.weekdays:
        pattern["daysOfWeek"] = [WEEKDAYS[day].lower() for day in repeat.weekdays]
    if repeat.frequency == "weekly":
        pattern["firstDayOfWeek"] = "monday"
    if repeat.frequency == "yearly":
        pattern["month"] = repeat.first_day.month
    if repeat.ordinal:
        pattern |= {"type": f"relative{repeat.frequency.title()}", "index": ORDINALS[repeat.ordinal]}
    if repeat.on_a_date:
        pattern |= {"type": f"absolute{repeat.frequency.title()}", "dayOfMonth": repeat.first_day.day}
    extent: Json = {"type": "noEnd", "startDate": repeat.first_day.isoformat()}
    if repeat.until:
        extent |= {"type": "endDate", "endDate": repeat.until.isoformat()}
    if repeat.count:
        extent |= {"type": "numbered", "numberOfOccurrences": repeat.count}
    return {"pattern": pattern, "range": extent}


def rewrite_repeat(rule: Json) -> Json:
    """A reply fills the parts that do not apply with values that a request may not hold."""
    return {
        part: {name: value for name, value in rule[part].items() if value and value != date.min.isoformat()}
        for part in ("pattern", "range")
    }
