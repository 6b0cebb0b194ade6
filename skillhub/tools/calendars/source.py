"""A calendar as the tools see it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Calendar, Event, Period
from skillhub.tools.base import ToolContext
from skillhub.tools.connected import A, Service, ServiceTool

# A service places all-day events in a zone of its own, which can be this far from the user's.
ZONES_APART = timedelta(hours=26)


@dataclass(frozen=True, kw_only=True)
class CalendarService(Service):
    client: Callable[[User, float], Calendar]
    tells_guests: bool = True

    def open(self, context: ToolContext) -> Calendar:
        return self.client(context.user, context.seconds)


class CalendarTool(ServiceTool[CalendarService, A]):
    """The docstring is the description. `to_guests` is added to it where the service does that."""

    to_guests = ""

    def __init__(self, service: CalendarService) -> None:
        super().__init__(service)
        if self.to_guests:
            self.description += (
                f" {self.to_guests if service.tells_guests else 'Guests are only noted: nobody is mailed.'}"
            )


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
