"""The tool that adds an event."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Event, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.tools.argument_types import Addresses, Line, Required, Text, each_address
from skillhub.tools.base import Plan, ToolContext
from skillhub.tools.calendars import clashes, times, wording
from skillhub.tools.calendars.repeating import RepeatArguments
from skillhub.tools.calendars.source import CalendarTool
from skillhub.tools.connected import TELLS_PEOPLE, WRITES, Arguments

START = 'The user\'s words, like "Friday at noon", or a local time like 2027-03-22T09:00. A date for all day'
END = "For all day, the day after the last"
NOT_MAILED = gettext_noop("Skillhub sends guests no mail.")
Moment = Annotated[str, Field(max_length=100)]
Zone = Annotated[
    str, Field(title=gettext_noop("Time zone"), description="Only if not the user's, like Asia/Tokyo", max_length=64)
]
Notes = Annotated[Text, Field(max_length=8000)]


class EventArguments(Arguments):
    title: Annotated[Line, Required] = Field(title=gettext_noop("Title"))
    start: Moment = Field(title=gettext_noop("Start"), description=START)
    end: Moment = Field(
        "", title=gettext_noop("End (if all day, the day after)"), description=f"Default: an hour later. {END}"
    )
    time_zone: Zone = ""
    location: Line = Field("", title=gettext_noop("Place"))
    attendees: Addresses = Field("", title=gettext_noop("Guests"), description="Addresses to invite, comma-separated")
    description: Notes = Field("", title=gettext_noop("Notes"))


class CreateArguments(RepeatArguments, EventArguments):
    pass


@dataclass(frozen=True)
class _Draft:
    event: Event
    repeat: Repeat | None
    zone: ZoneInfo


def _draft(user: User, asked: CreateArguments) -> _Draft:
    zone = times.zone_for(user, asked.time_zone)
    first, last = times.start_and_end(asked.start)  # PhoneClaw's skill passes the user's words whole.
    start, end = times.resolve(first, zone), asked.end or last
    span = times.span_between(start, times.resolve_end(end, zone, start) if end else None)
    guests = each_address(asked.attendees)
    event = Event(title=asked.title, span=span, place=asked.location, notes=asked.description, guests=guests)
    return _Draft(event, asked.rule(local_day(span.start, zone), zone), zone)


def pinned_times(start: date | None, end: date | None, zone: ZoneInfo) -> dict[str, str]:
    """So that what is approved stays the same if the user travels, and an edit is in the zone that the card shows."""
    moments = {name: times.pinned(moment, zone) for name, moment in (("start", start), ("end", end)) if moment}
    return moments | {"time_zone": zone.key if any("T" in text for text in moments.values()) else ""}


class CreateEvent(CalendarTool[CreateArguments]):
    """Add an event to the user's {service} calendar."""

    verb, heading, shape, kind = "create_event", gettext_noop("Create an event"), CreateArguments, WRITES
    to_guests = "Any guests are sent an invitation."

    def plan_for(self, user: User, asked: CreateArguments) -> Plan:
        draft = _draft(user, asked)
        event, span, repeat = draft.event, draft.event.span, draft.repeat
        pins = pinned_times(span.start, span.end, draft.zone)
        if repeat and repeat.until:
            pins["repeat_until"] = repeat.until.isoformat()
        facts = wording.time_facts(span.start, span.end, draft.zone, times.zone_for(user)) | {
            "action": "create",
            "title": event.title,
            "repeat": repeat and wording.repeats(repeat),
            "place": event.place,
            "notes": event.notes,
            "invite": list(event.guests),
            "only_noted": not self.service.tells_guests,
        }
        look = self.look("event", facts, moments=("start", "end", "repeat_until"))
        invites = bool(event.guests) and self.service.tells_guests
        effects = TELLS_PEOPLE if invites else self.effects
        text = (
            _("Adds this to your %(service)s calendar and sends invitations.")
            if invites
            else _("Adds this to your %(service)s calendar.")
        )
        summary = text % {"service": self.service.shown_title}
        summary += " " + _(NOT_MAILED) if event.guests and not invites else ""
        return Plan(summary, effects, look, self.written(asked.model_copy(update=pins)))

    def remark_on(self, context: ToolContext, asked: CreateArguments) -> list[str]:
        draft = _draft(context.user, asked)
        lines = clashes.remarks(self.service.open(context), draft.event.span, draft.zone, draft.repeat)
        return lines + wording.other_zone(draft.zone, times.zone_for(context.user))

    def perform(self, context: ToolContext, asked: CreateArguments) -> str:
        draft = _draft(context.user, asked)
        event, zone = draft.event, draft.zone
        event_id = self.service.open(context).create(event, draft.repeat, zone, context.call_id)
        in_zone = "" if event.span.all_day else f" ({zone.key})"
        lines = [
            f'Created "{event.title}": {wording.when(event.span, zone)}{in_zone}.',
            draft.repeat and f"{wording.repeats(draft.repeat)}.",
            event.guests and (f"Invited {asked.attendees}." if self.service.tells_guests else NOT_MAILED),
            event_id and f"The id{' of the whole series' if draft.repeat else ''}: {event_id}",
        ]
        return "\n".join(line for line in lines if line)
