"""Turns the times that a model or a user wrote into instants, and back into local times."""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Period, Span, happens_twice, instant
from skillhub.tools.base import ToolError

DAY, DEFAULT_LENGTH, DEFAULT_DAYS = timedelta(days=1), timedelta(hours=1), 7
YEARS = range(1900, 2200)


@cache
def _zone_names() -> dict[str, str]:
    # Not the likes of EST, which people write for New York but which has no summer time.
    return {name.lower(): name for name in available_timezones() if "/" in name or name == "UTC"}


def zone_for(user: User, name: str = "") -> ZoneInfo:
    if (name := name.strip()) in ("", user.time_zone):
        return ZoneInfo(user.time_zone)
    if known := _zone_names().get(name.lower().replace(" ", "_")):
        return ZoneInfo(known)
    raise ToolError(f'"{name}" is not the name of a time zone. Write it like Europe/Berlin or America/New_York.')


def parse(text: str) -> date:
    """A date, or a time with or without an offset."""
    written = text.strip().upper()
    try:
        moment = datetime.fromisoformat(written) if len(written) > len("2027-03-22") else date.fromisoformat(written)
    except ValueError:
        raise ToolError(f'"{text}" is not a date or time. Write it like 2027-03-22 or 2027-03-22T09:00.') from None
    if moment.year not in YEARS:
        raise ToolError(f'The year of "{text}" is not between {YEARS[0]} and {YEARS[-1]}.')
    return moment


def resolve(text: str, zone: ZoneInfo) -> date:
    """A date, or an instant to the minute. Of a local time that happens twice, the first, as in RFC 5545."""
    moment = parse(text)
    if not isinstance(moment, datetime):
        return moment
    return existing(moment, zone).replace(second=0, microsecond=0)


def existing(moment: datetime, zone: ZoneInfo) -> datetime:
    exact = instant(moment, zone)
    if not moment.tzinfo and exact.astimezone(zone).replace(tzinfo=None) != moment:
        raise ToolError(
            f"There is no {moment:%H:%M} on {moment:%Y-%m-%d} in {zone.key}: the clocks go forward. Pick another time."
        )
    return exact


def pinned(moment: date, zone: ZoneInfo) -> str:
    """As the user's clock shows it. The offset is there only where the time would be ambiguous without."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    local = moment.astimezone(zone)
    return (local if happens_twice(moment, zone) else local.replace(tzinfo=None)).isoformat(timespec="minutes")


def span_between(start: date, end: date | None, like: Span | None = None) -> Span:
    """With no end, it is as long as `like`, or else an hour or a day."""
    all_day = not isinstance(start, datetime)
    if end is None and like and like.all_day == all_day:
        return Span(start, start + (like.end - like.start))
    if end is None or (all_day and end == start):
        end = start + (DAY if all_day else DEFAULT_LENGTH)
    if isinstance(end, datetime) == all_day:
        raise ToolError("The start and the end must both be dates, for an all-day event, or both be times.")
    if end <= start:
        raise ToolError("The end must be later than the start.")
    return Span(start, end)


def window(start: str, end: str, zone: ZoneInfo) -> Period:
    """A date stands for all of that day, at either end."""
    first = instant(parse(start), zone) if start else datetime.now(UTC).replace(second=0, microsecond=0)
    last = parse(end) if end else first.astimezone(zone) + DEFAULT_DAYS * DAY
    period = Period(first, instant(last if isinstance(last, datetime) else last + DAY, zone))
    if period.end <= period.start:
        raise ToolError(f"The end must be later than the start{'' if start else ', which is now if none is given'}.")
    return period
