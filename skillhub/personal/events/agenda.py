"""Events as the page lists them, on the user's own clock."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from skillhub.connectors.calendars.events import Event, Period, instant, local_day
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.rules import DAY

MOST_A_WEEK, MOST_FOUND = 1000, 100


@dataclass(frozen=True)
class Row:
    event: Event
    day: date
    starts: str  # Each is empty if it falls on another day.
    ends: str


def week(calendar: OwnCalendar, monday: date) -> tuple[dict[date, list[Row]], bool]:
    """Also whether there are more than fit."""
    zone, days = calendar.zone, {monday + offset * DAY: list[Row]() for offset in range(7)}
    period = Period(instant(monday, zone), instant(monday + 7 * DAY, zone))
    events = list(islice(calendar.list(period), MOST_A_WEEK + 1))
    for event in events[:MOST_A_WEEK]:
        start, end = event.span.period(zone)
        first, last = local_day(start, zone), local_day(max(start, end - timedelta.resolution), zone)
        for day, rows in days.items():
            if first <= day <= last:
                rows.append(_row(event, day, zone))
    return days, len(events) > MOST_A_WEEK


def found(calendar: OwnCalendar, query: str, now: datetime) -> tuple[list[Row], bool]:
    """What is to come, and then the past from the latest back."""
    zone, events = calendar.zone, calendar.search(query, now)
    coming = [event for event in events if event.span.period(zone).end > now]
    past = [event for event in reversed(events) if event.span.period(zone).end <= now]
    rows = [_row(event, local_day(event.span.start, zone), zone) for event in (coming + past)[:MOST_FOUND]]
    return rows, len(events) > MOST_FOUND


def _row(event: Event, day: date, zone: ZoneInfo) -> Row:
    start, end = event.span.start, event.span.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return Row(event, day, "", "")
    starts, ends = (f"{each.astimezone(zone):%H:%M}" if local_day(each, zone) == day else "" for each in (start, end))
    return Row(event, day, starts, "24:00" if end == instant(day + DAY, zone) else ends)
