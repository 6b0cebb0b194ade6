"""A calendar as the tools see it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Calendar, Event, Period
from skillhub.tools.base import ToolContext
from skillhub.tools.connected import Service

# A service places all-day events in a zone of its own, which can be this far from the user's.
ZONES_APART = timedelta(hours=26)


@dataclass(frozen=True, kw_only=True)
class CalendarService(Service):
    client: Callable[[User, float], Calendar]

    def open(self, context: ToolContext) -> Calendar:
        return self.client(context.user, context.seconds)


def events_in(calendar: Calendar, period: Period, zone: ZoneInfo, query: str = "", enough: int = 0) -> list[Event]:
    """In order. With `enough`, that many of the earliest are sure to be there; otherwise they all are."""
    found: dict[str, Event] = {}  # By id: an event can slip onto the next page while we read.
    horizon = None
    for event in calendar.list(Period(period.start - ZONES_APART, period.end + ZONES_APART), query):
        taken = event.span.period(zone)
        if horizon and taken.start > horizon:
            break
        if taken.overlaps(period):
            found[event.id] = event
            if len(found) == enough:
                horizon = taken.start + 2 * ZONES_APART
    return sorted(found.values(), key=lambda event: (event.span.period(zone).start, not event.span.all_day))
