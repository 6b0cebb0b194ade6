"""The user's own calendar, in Skillhub or on their CalDAV server. The names and arguments are PhoneClaw's."""

from dataclasses import replace

from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.engine.policy import Effects
from skillhub.personal import permissions
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.models import Kind
from skillhub.tools.argument_types import Line
from skillhub.tools.base import Tool
from skillhub.tools.calendars.changing import DeleteEvent, UpdateEvent
from skillhub.tools.calendars.creating import CreateArguments, CreateEvent
from skillhub.tools.calendars.querying import QueryEvents
from skillhub.tools.calendars.reading import FreeTime
from skillhub.tools.calendars.source import CalendarService

ORIGIN = "your calendar"


def _effects_for(user: User, effects: Effects) -> Effects:
    """Nothing leaves Skillhub, unless a server keeps the calendar. That may pass a change on to an event's guests."""
    if not (remote := collection.chosen(user, Purpose.EVENTS)):
        return replace(effects, sends_out=False, origin=ORIGIN)
    return replace(
        effects, sends_out=effects.writes, origin=remote.origin if effects.origin == ORIGIN else effects.origin
    )


def _account(user: User) -> str:
    remote = collection.chosen(user, Purpose.EVENTS)
    return remote.account if remote else "Skillhub"


class _UntitledArguments(CreateArguments):
    title: Line = Field("New event", title="Title")


class _CreateEvent(CreateEvent):
    __doc__, shape = CreateEvent.__doc__, _UntitledArguments


_SERVICE = CalendarService(
    prefix="calendar",
    title="personal",
    origin=ORIGIN,
    need=lambda user: permissions.need(user, Kind.CALENDAR) or collection.need(user, Purpose.EVENTS),
    account=_account,
    renamed={"time_min": "start", "time_max": "end", "description": "notes"},
    client=OwnCalendar,
    tells_guests=False,
    effects_for=_effects_for,
)
TOOLS: list[Tool] = [
    QueryEvents(_SERVICE),
    FreeTime(_SERVICE),
    _CreateEvent(_SERVICE),
    UpdateEvent(_SERVICE),
    DeleteEvent(_SERVICE),
]
for each in TOOLS:  # An ordinary call stays in Skillhub.
    each.effects = replace(each.effects, sends_out=False)
