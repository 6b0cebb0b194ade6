"""The calendar tools, written once for any calendar."""

from skillhub.tools.base import Tool
from skillhub.tools.calendars.changing import DeleteEvent, UpdateEvent
from skillhub.tools.calendars.creating import CreateEvent
from skillhub.tools.calendars.reading import FreeTime, ListEvents
from skillhub.tools.calendars.source import CalendarService


def calendar_tools(service: CalendarService) -> list[Tool]:
    return [ListEvents(service), FreeTime(service), CreateEvent(service), UpdateEvent(service), DeleteEvent(service)]
