"""Turns the times that a model or a user wrote into instants, and back into local times."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Period, Span, happens_twice, instant, zone_names
from skillhub.personal import timewords
from skillhub.tools.base import ToolError
from skillhub.tools.clock import said_at

DAY, DEFAULT_LENGTH, DEFAULT_DAYS = timedelta(days=1), timedelta(hours=1), 7


def zone_for(user: User, name: str = "") -> ZoneInfo:
    if (name := name.strip()) in ("", user.time_zone):
        return user.zone
    if known := zone_names().get(name.lower().replace(" ", "_")):
        return ZoneInfo(known)
    raise ToolError(f'"{name}" is not the name of a time zone. Write it like Europe/Berlin or America/New_York.')


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except timewords.Unclear as error:
        raise ToolError(str(error)) from None


def _to_the_minute(moment: date) -> date:
    return moment.replace(second=0, microsecond=0) if isinstance(moment, datetime) else moment


def resolve(text: str, zone: ZoneInfo) -> date:
    """A date, or an instant to the minute."""
    with _as_tool_error():
        return _to_the_minute(timewords.moment(text, zone, said_at()))


def resolve_end(text: str, zone: ZoneInfo, start: date | None) -> date:
    """A day in words is the last one, as in "Monday to Friday". In ISO 8601 it is the day after."""
    with _as_tool_error():
        end = _to_the_minute(timewords.moment(text, zone, said_at(), after=start))
        return end if isinstance(end, datetime) or timewords.iso(text) else end + DAY


def start_and_end(text: str) -> tuple[str, str]:
    with _as_tool_error():
        return timewords.start_and_end(text)


def last_day(text: str, zone: ZoneInfo, first_day: date) -> date:
    with _as_tool_error():
        found = timewords.iso(text) or timewords.period_from(instant(first_day, zone), text, zone, said_at())
    if isinstance(found, Period):
        return (found.end - timedelta.resolution).astimezone(zone).date()
    return found.date() if isinstance(found, datetime) else found


def lacks_a_day(text: str) -> bool:
    with _as_tool_error():
        return timewords.lacks_a_day(text)


def existing(moment: datetime, zone: ZoneInfo) -> datetime:
    with _as_tool_error():
        return timewords.existing(moment, zone)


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


def window(start: str, end: str, zone: ZoneInfo, days: int = 0) -> Period:
    """A date stands for all of that day, at either end. Words such as "next week" need no end."""
    with _as_tool_error():
        now = said_at().replace(second=0, microsecond=0)
        is_words = start.strip().lower() not in ("", "now") and not timewords.iso(start)
        first, last = (
            timewords.period(start, zone, now) if is_words else (instant(timewords.iso(start) or now, zone), now)
        )
        if exact := timewords.iso(end):
            last = instant(exact if isinstance(exact, datetime) else exact + DAY, zone)
        elif end:
            last = timewords.period_from(first, end, zone, now).end
        elif days or not is_words:
            last = instant(first.astimezone(zone) + (days or DEFAULT_DAYS) * DAY, zone)
    if last <= first:
        raise ToolError(f"The end must be later than the start{'' if start else ', which is now if none is given'}.")
    return Period(first, last)


def are_words(*texts: str) -> bool:
    with _as_tool_error():
        return any(text and not timewords.iso(text) for text in texts)
