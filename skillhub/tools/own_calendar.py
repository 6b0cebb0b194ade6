"""The user's own calendar, in Skillhub or on their CalDAV server. The names and arguments are PhoneClaw's."""

from pydantic import Field

from skillhub.connectors.dav.models import Purpose
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.models import Kind
from skillhub.tools.argument_types import Line
from skillhub.tools.base import Tool
from skillhub.tools.calendars.changing import DeleteEvent, UpdateEvent
from skillhub.tools.calendars.creating import CreateArguments, CreateEvent
from skillhub.tools.calendars.querying import QueryEvents
from skillhub.tools.calendars.reading import FreeTime
from skillhub.tools.calendars.source import CalendarService
from skillhub.tools.own_store import OwnStore


class _UntitledArguments(CreateArguments):
    title: Line = Field("New event", title="Title")


class _CreateEvent(CreateEvent):
    __doc__, shape = CreateEvent.__doc__, _UntitledArguments


_SERVICE = OwnStore(Kind.CALENDAR, Purpose.EVENTS).service(
    CalendarService,
    prefix="calendar",
    title="personal",
    origin="your calendar",
    renamed={"time_min": "start", "time_max": "end", "description": "notes"},
    client=OwnCalendar,
    tells_guests=False,
)
TOOLS: list[Tool] = [
    QueryEvents(_SERVICE),
    FreeTime(_SERVICE),
    _CreateEvent(_SERVICE),
    UpdateEvent(_SERVICE),
    DeleteEvent(_SERVICE),
]
