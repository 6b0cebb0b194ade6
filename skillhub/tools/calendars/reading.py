"""The tools that list events and find free time."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import Self, TypeVar
from zoneinfo import ZoneInfo

from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Event, Period, instant, local_day
from skillhub.engine.schema import Json
from skillhub.tools.argument_types import Line
from skillhub.tools.base import Plan, ToolContext, ToolError
from skillhub.tools.calendars import times, wording
from skillhub.tools.calendars.source import CalendarTool, events_in
from skillhub.tools.connected import Arguments, lines_that_fit, one_line, some

MAX_FREE_DAYS = 62
_CLOCK = r"^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$"


class Window(Arguments):
    time_min: str = Field(
        "", title="From", description='Local date or time, or words like "next week". Default: now', max_length=100
    )
    time_max: str = Field("", title="To", description="Last date, or time. Default: 7 days on", max_length=100)

    def pinned(self, zone: ZoneInfo) -> Self:
        """Words mean what they did when they were said."""
        if not times.are_words(self.time_min, self.time_max):
            return self
        start, end = times.window(self.time_min, self.time_max, zone)
        return self.model_copy(update={"time_min": times.pinned(start, zone), "time_max": times.pinned(end, zone)})


W = TypeVar("W", bound=Window)


class WindowTool(CalendarTool[W]):
    def plan_for(self, user: User, asked: W) -> Plan:
        return super().plan_for(user, asked.pinned(times.zone_for(user)))


class ListArguments(Window):
    query: Line = Field("", title="Words", description="Only events with these words")
    max_results: int = Field(10, title="At most", ge=1, le=250)


class ListEvents(WindowTool[ListArguments]):
    """List the events in the user's {service} calendar, with their ids."""

    verb, heading, shape = "list_events", gettext_noop("List events"), ListArguments

    def perform(self, context: ToolContext, asked: ListArguments) -> str:
        zone = times.zone_for(context.user)
        period = times.window(asked.time_min, asked.time_max, zone)
        events = events_in(self.service.open(context), period, zone, asked.query, enough=asked.max_results + 1)
        lines = lines_that_fit(listed(event, zone) for event in events[: asked.max_results])
        which = f'matching "{asked.query}" ' * bool(asked.query) + between(period, zone)
        if len(lines) == len(events):
            return "\n".join([f"All events {which}:" if events else f"There are no events {which}.", *lines])
        rest = times.pinned(max(events[len(lines)].span.period(zone).start, period.start), zone)
        # The warning comes first, because a small window clips the end.
        warning = (
            f"Incomplete: only the first {len(lines)} events {which}. There are more from {rest} on, so that time is "
            f"not known to be free. Ask again with {self.service.argument('time_min')}={rest} or a higher max_results."
        )
        return "\n".join([warning, *lines])


def between(period: Period, zone: ZoneInfo) -> str:
    return f"from {wording.at(period.start, zone)} to {wording.at(period.end, zone)} ({zone.key})"


def listed(event: Event, zone: ZoneInfo) -> Json:
    return {
        "title": wording.title(event),
        "when": wording.when(event.span, zone),
        "location": one_line(event.place, 200),
        "invited_by": event.invited_by,
        "guests": some(event.guests),
        "notes": one_line(event.notes, 250),
        "in_a_series": bool(event.series_id),
        "declined": event.declined,
        "shown_as_free": not event.busy,
        "id": event.id,
    }


class FreeArguments(Window):
    minutes: int = Field(30, title="Minutes", description="The shortest useful gap", ge=1, le=1440)
    earliest: str = Field("00:00", title="Earliest", description="Time of day, like 09:00", pattern=_CLOCK)
    latest: str = Field("24:00", title="Latest", description="Time of day, like 17:00", pattern=_CLOCK)


class FreeTime(WindowTool[FreeArguments]):
    """Find when the user is free, going by their {service} calendar."""

    verb, heading, shape = "free_time", gettext_noop("Find free time"), FreeArguments

    def perform(self, context: ToolContext, asked: FreeArguments) -> str:
        zone, opens, closes = (
            times.zone_for(context.user),
            _since_midnight(asked.earliest),
            _since_midnight(asked.latest),
        )
        period, shortest = times.window(asked.time_min, asked.time_max, zone), timedelta(minutes=asked.minutes)
        if (period.end - period.start).days > MAX_FREE_DAYS:
            raise ToolError(f"Free time can be found for at most {MAX_FREE_DAYS} days at once.")
        if closes <= opens:
            raise ToolError("latest must be later in the day than earliest.")
        busy = [event.span.period(zone) for event in events_in(self.service.open(context), period, zone) if event.busy]
        lines = [
            f"Free for {asked.minutes} minutes or more, between {asked.earliest} and {asked.latest} each day, "
            f"{between(period, zone)}, going by the user's main calendar only:"
        ]
        for hours in _each_day(period, zone, opens, closes):
            free = [_hours(gap, zone) for gap in gaps(hours, busy) if gap.end - gap.start >= shortest]
            lines.append(f"{wording.day(local_day(hours.start, zone))}: {', '.join(free) or 'not free'}")
        return "\n".join(lines)


def _since_midnight(clock: str) -> timedelta:
    hours, minutes = map(int, clock.split(":"))
    return timedelta(hours=hours, minutes=minutes)


def _each_day(period: Period, zone: ZoneInfo, opens: timedelta, closes: timedelta) -> Iterator[Period]:
    midnight = datetime.combine(local_day(period.start, zone), time())
    while instant(midnight, zone) < period.end:
        start, end = instant(midnight + opens, zone), instant(midnight + closes, zone)
        if (hours := Period(max(start, period.start), min(end, period.end))).start < hours.end:
            yield hours
        midnight += times.DAY


def gaps(hours: Period, busy: Iterable[Period]) -> Iterator[Period]:
    """`busy` is in order of start."""
    free_from = hours.start
    for taken in busy:
        if taken.start < min(taken.end, hours.end):
            if taken.start > free_from:
                yield Period(free_from, taken.start)
            free_from = max(free_from, taken.end)
    if free_from < hours.end:
        yield Period(free_from, hours.end)


def _hours(gap: Period, zone: ZoneInfo) -> str:
    ends_the_day = local_day(gap.end, zone) > local_day(gap.start, zone)
    return f"{wording.clock(gap.start, zone)}–{'24:00' if ends_the_day else wording.clock(gap.end, zone)}"
