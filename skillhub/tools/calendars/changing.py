"""The tools that change and delete an event. Until it is fetched, any event may have guests."""

from dataclasses import replace
from datetime import date, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Change, Span, local_day
from skillhub.tools.argument_types import Addresses, Line, each_address
from skillhub.tools.base import Plan, ToolContext, ToolError
from skillhub.tools.calendars import clashes, times, wording
from skillhub.tools.calendars.creating import END, NOT_MAILED, START, Moment, Notes, Zone, pinned_times
from skillhub.tools.calendars.source import CalendarTool
from skillhub.tools.calendars.targets import Target, TargetArguments
from skillhub.tools.connected import TELLS_PEOPLE


class UpdateArguments(TargetArguments):
    new_title: Line = Field("", title=gettext_noop("New title"))
    start: Moment = Field(
        "", title=gettext_noop("New start"), description=f"{START} A date alone, with no end, keeps its time of day."
    )
    end: Moment = Field(
        "", title=gettext_noop("New end (if all day, the day after)"), description=f"Default: same length. {END}"
    )
    time_zone: Zone = ""
    location: Line = Field("", title=gettext_noop("New place"))
    add_attendees: Addresses = Field("", title=gettext_noop("Guests to add"), description="Comma-separated")
    remove_attendees: Addresses = Field("", title=gettext_noop("Guests to remove"), description="Comma-separated")
    description: Notes = Field("", title=gettext_noop("New notes"), description="Replaces all of its notes")
    clear: Literal["nothing", "place", "notes", "place and notes"] = Field("nothing", title=gettext_noop("Remove"))

    def moments(self, zone: ZoneInfo) -> tuple[date | None, date | None]:
        if times.lacks_a_day(first := self.start or self.end) and first:  # It would be today, whenever the event is.
            raise ToolError(f'Give the day as well as "{first}".')
        start = times.resolve(self.start, zone) if self.start else None
        end = times.resolve_end(self.end, zone, start) if self.end else None
        return (start, times.span_between(start, end).end) if start and end else (start, end)

    def new_span(self, old: Span, zone: ZoneInfo) -> Span | None:
        start, end = self.moments(zone)
        if start and not (end or isinstance(start, datetime)) and isinstance(old.start, datetime):
            start = times.existing(
                datetime.combine(start, old.start.astimezone(zone).time()), zone
            )  # "Move it to Tuesday."
        return times.span_between(start or old.start, end, like=old) if start or end else None

    def change(self) -> Change:
        """All but the time, which depends on the event."""
        change = Change(
            title=self.new_title or None,
            place=self.location or ("" if "place" in self.clear else None),
            notes=self.description or ("" if "notes" in self.clear else None),
            invite=each_address(self.add_attendees),
            uninvite=each_address(self.remove_attendees),
        )
        if change == Change() and not (self.start or self.end):
            raise ToolError("Say what should change. To rename the event, give new_title.")
        if not all(map(change.keeps, change.invite)):
            raise ToolError("One address cannot be both added and removed.")
        return change


class UpdateEvent(CalendarTool[UpdateArguments]):
    """Change an event in the user's {service} calendar."""

    verb, heading, shape, kind = "update_event", gettext_noop("Change an event"), UpdateArguments, TELLS_PEOPLE
    to_guests = "Any guests are told."

    def plan_for(self, user: User, asked: UpdateArguments) -> Plan:
        zone, change = times.zone_for(user, asked.time_zone), asked.change()
        start, end = asked.moments(zone)
        facts = asked.facts() | wording.time_facts(start, end, zone, times.zone_for(user))
        facts |= {"action": "update", "new_title": change.title, "place": change.place, "notes": change.notes}
        facts |= {"invite": list(change.invite), "uninvite": list(change.uninvite)}
        facts["only_noted"] = not self.service.tells_guests
        pinned = asked.model_copy(update=pinned_times(start, end, zone))
        text = (
            _("Changes this in your %(service)s calendar, and tells any guests.")
            if self.service.tells_guests
            else _("Changes this in your %(service)s calendar.")
        )
        summary = text % {"service": self.service.shown_title}
        return Plan(summary, self.effects, self.look("event", facts, moments=("start", "end")), self.written(pinned))

    def remark_on(self, context: ToolContext, asked: UpdateArguments) -> list[str]:
        calendar, zone = self.service.open(context), times.zone_for(context.user, asked.time_zone)
        target = asked.find(calendar)
        change, lines = _change_of(target, asked, zone), target.remarks(zone, self.service.tells_guests)
        if change.notes is not None and target.affected.notes.strip():
            lines.append(_("The notes that it has now will be lost."))
        if span := asked.new_span(target.named.span, zone):
            if not (asked.start and asked.end):
                lines.append(_("It will be on %(when)s.") % {"when": wording.when(span, zone)})
            lines += clashes.remarks(calendar, span, zone, is_itself=target.includes)
            if target.affected.first_day:
                lines.append(_("Its other dates were not checked. Any that were moved or deleted singly may be reset."))
        return lines + wording.other_zone(zone, times.zone_for(context.user))

    def perform(self, context: ToolContext, asked: UpdateArguments) -> str:
        calendar, zone = self.service.open(context), times.zone_for(context.user, asked.time_zone)
        target = asked.find(calendar)
        calendar.update(target.affected, _change_of(target, asked, zone), zone)
        span = asked.new_span(target.named.span, zone)
        guests = "Any guests were told." if self.service.tells_guests else NOT_MAILED
        return f"Changed {_named(asked)}{f', to {wording.when(span, zone)}' if span else ''}. {guests}"


def _change_of(target: Target, asked: UpdateArguments, zone: ZoneInfo) -> Change:
    change, event = asked.change(), target.affected
    if event.invited_by:  # The service would change only the user's copy, until the organiser's next update.
        raise ToolError("Someone else organises this event, so only they can change it.")
    if strangers := [each for each in change.uninvite if each.lower() not in map(str.lower, event.guests)]:
        raise ToolError(f"{strangers[0]} is not a guest of this event, so nothing was changed.")
    span = asked.new_span(target.named.span, zone)
    return replace(change, span=_for_series(span, target, zone) if span and event.first_day else span)


def _for_series(span: Span, target: Target, zone: ZoneInfo) -> Span:
    """A series is stored as its first event, so that gets the new time of day. Its rule holds its days."""
    named, first = target.named.span, target.affected.span
    if span.all_day != first.all_day or local_day(span.start, zone) != local_day(named.start, zone):
        raise ToolError(
            "A series can get a new time of day or length: give them on the date of the event that has this id. "
            "For other days, or to or from all day, delete it and create a new one."
        )
    start = local_day(first.start, zone)
    if start != target.affected.first_day:
        raise ToolError(f"This series falls on other days in its own zone than in {zone.key}. Give its own time_zone.")
    if isinstance(span.start, datetime):
        start = times.existing(datetime.combine(start, span.start.astimezone(zone).time()), zone)
    return times.span_between(start, None, like=span)


def _named(asked: TargetArguments) -> str:
    return f'{"the whole series" if asked.scope == "series" else "the one event"} "{asked.title}"'


class DeleteEvent(CalendarTool[TargetArguments]):
    """Delete an event from the user's {service} calendar."""

    verb, heading, shape, kind = "delete_event", gettext_noop("Delete an event"), TargetArguments, TELLS_PEOPLE
    to_guests = "Any guests are told."

    def plan_for(self, user: User, asked: TargetArguments) -> Plan:
        text = (
            _("Deletes this from your %(service)s calendar, and tells any guests.")
            if self.service.tells_guests
            else _("Deletes this from your %(service)s calendar.")
        )
        summary = text % {"service": self.service.shown_title}
        return Plan(
            summary, self.effects, self.look("event", asked.facts() | {"action": "delete"}), self.written(asked)
        )

    def remark_on(self, context: ToolContext, asked: TargetArguments) -> list[str]:
        target = asked.find(self.service.open(context))
        return target.remarks(times.zone_for(context.user), self.service.tells_guests)

    def perform(self, context: ToolContext, asked: TargetArguments) -> str:
        calendar = self.service.open(context)
        calendar.delete(asked.find(calendar).affected)
        return f"Deleted {_named(asked)}."
