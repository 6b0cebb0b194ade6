"""The tool that gives a period's events, busy time and gaps at once, with the arguments that PhoneClaw's skill uses."""

import json
from datetime import timedelta
from typing import Self
from zoneinfo import ZoneInfo

from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.connectors.calendars.events import Period, Span
from skillhub.engine.schema import Json
from skillhub.tools.argument_types import Line
from skillhub.tools.base import MAX_RESULT, ToolContext, ToolError
from skillhub.tools.calendars import times, wording
from skillhub.tools.calendars.reading import Window, WindowTool, between, gaps, listed
from skillhub.tools.calendars.source import events_in
from skillhub.tools.connected import lines_that_fit, one_line

MAX_DAYS, MAX_EVENTS, MAX_WINDOWS, SHORTEST_WINDOW = 366, 50, 60, timedelta(minutes=15)


class QueryArguments(Window):
    time_min: str = Field(
        "", title="From", description='Words like "tomorrow morning", or a date or time', max_length=100
    )
    time_max: str = Field("", title="To", description="Only if the user gave an end", max_length=100)
    period: str = Field(
        "", title="Period", description="today (default), tomorrow, this_week, next_week or next_7_days", max_length=100
    )
    days: int = Field(0, title="Days", description="How many days from the start", ge=0, le=MAX_DAYS)
    query: Line = Field("", title="Words", description="Only events with these words")
    calendar: Line = Field("", title="Calendar", description="Only if the user named one")
    limit: int = Field(20, title="At most", description=f"Up to {MAX_EVENTS}", ge=1)
    include_notes: bool = Field(False, title="With notes")

    def window(self, zone: ZoneInfo) -> Period:
        start = self.time_min or self.period or "today"
        is_exact = not times.are_words(start)
        period = times.window(start, self.time_max, zone, self.days or is_exact)  # Alone, a date means that day.
        if (period.end - period.start).days > MAX_DAYS:
            raise ToolError(f"At most {MAX_DAYS} days can be read at once.")
        return period

    def pinned(self, zone: ZoneInfo) -> Self:
        start, end = (times.pinned(each, zone) for each in self.window(zone))
        return self.model_copy(update={"time_min": start, "time_max": end, "period": "", "days": 0})


class QueryEvents(WindowTool[QueryArguments]):
    """Read the user's {service} calendar: the events of a period with their ids, its busy minutes and free windows."""

    verb, heading, shape = "query_events", gettext_noop("List events"), QueryArguments

    def perform(self, context: ToolContext, asked: QueryArguments) -> str:
        zone = times.zone_for(context.user)
        period = asked.window(zone)
        events = events_in(self.service.open(context), period, zone, asked.query)
        result: Json = {"period": between(period, zone), "event_count": len(events)}
        if asked.calendar:
            result["note"] = f'The user has one calendar here, so these are not only those of "{asked.calendar}".'
        if not asked.query:  # The gaps between some of the events are not free time.
            result |= _load(period, [event.span.period(zone) for event in events if event.busy], zone)
        items = (
            listed(event, zone) | {"notes": one_line(event.notes, 2000) if asked.include_notes else ""}
            for event in events[: min(asked.limit, MAX_EVENTS)]
        )
        lines = lines_that_fit(items, MAX_RESULT - 1000 - len(json.dumps(result, ensure_ascii=False)))
        if len(lines) < len(events):
            rest = times.pinned(max(events[len(lines)].span.period(zone).start, period.start), zone)
            result = {"incomplete": f"Only the first {len(lines)} events are here. Read on with start={rest}."} | result
        return json.dumps(result | {"events": list(map(json.loads, lines))}, ensure_ascii=False)


def _load(period: Period, busy: list[Period], zone: ZoneInfo) -> Json:
    free = list(gaps(period, busy))
    taken = period.end - period.start - sum((gap.end - gap.start for gap in free), timedelta())
    windows = [wording.when(Span(*gap), zone) for gap in free if gap.end - gap.start >= SHORTEST_WINDOW]
    more = [f"{len(windows) - MAX_WINDOWS} more, later"] if len(windows) > MAX_WINDOWS else []
    return {"busy_minutes": taken // timedelta(minutes=1), "free_windows": windows[:MAX_WINDOWS] + more}
