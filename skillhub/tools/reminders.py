"""The user's reminders, in Skillhub or on their CalDAV server. `reminders_create` is as PhoneClaw has it."""

import re
from datetime import date, datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Period, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.connectors.dav.models import Purpose
from skillhub.core.errors import Conflict, text_of
from skillhub.engine.schema import Json
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.personal.reminders import access, actions, copying, wording
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import rings_at
from skillhub.personal.timewords import Unclear
from skillhub.tools.argument_types import Line, Required
from skillhub.tools.base import Look, Plan, Tool, ToolContext, ToolError
from skillhub.tools.calendars import times
from skillhub.tools.calendars import wording as english
from skillhub.tools.calendars.creating import Moment, Notes, Zone
from skillhub.tools.calendars.repeating import RepeatArguments
from skillhub.tools.clock import said_at
from skillhub.tools.connected import WRITES, A, Arguments, Service, ServiceTool, lines_that_fit, one_line
from skillhub.tools.own_store import OwnStore

DUE = 'The user\'s own words, like "8pm tonight" or "in 20 minutes", or a local time like 2027-03-22T09:00'
REPEATS = "To repeat it, give only the first time as due, and how often as repeat."
_REPEATING = re.compile(r"\b(?:every|each|daily|weekly|monthly)|每", re.IGNORECASE)


class TimeArguments(RepeatArguments):
    due: Moment = Field("", title=gettext_noop("Time"), description=DUE)
    time_zone: Zone = ""
    repeat_count: int = Field(
        0, title=gettext_noop("Number of times"), description="Instead of repeat_until", ge=0, le=730
    )

    def resolved(self, user: User) -> tuple[date | None, Repeat | None, ZoneInfo]:
        zone = times.zone_for(user, self.time_zone)
        if not self.due:
            if self.model_dump(include=set(RepeatArguments.model_fields), exclude_defaults=True):
                raise ToolError("To repeat, it needs a first time. Give due.")
            return None, None, zone
        try:
            due = actions.due_from(self.due, zone, said_at())
        except Unclear as error:
            raise ToolError(f"{error} {REPEATS}" if _REPEATING.search(self.due) else str(error)) from None
        return due, self.rule(local_day(due, zone), zone), zone

    def pins_and_facts(self, user: User) -> tuple[Json, Json]:
        """The arguments with nothing left open, and the card's words for them."""
        due, repeat, zone = self.resolved(user)
        if not due:
            return {}, {}
        pins, ring = {"due": times.pinned(due, zone), "time_zone": zone.key}, rings_at(due, zone)
        if ring.second:
            pins["due"] = ring.astimezone(zone).isoformat()
        if repeat and repeat.until:
            pins["repeat_until"] = repeat.until.isoformat()
        facts = {"when": wording.when(ring, zone), "zone": english.zone_at(ring, zone)}
        return pins, facts | {"is_past": ring < timezone.now(), "repeat": repeat and english.repeats(repeat)}


class Words(Arguments):
    title: Annotated[Line, Required] = Field(title=gettext_noop("Title"))
    notes: Notes = Field("", title=gettext_noop("Notes"))


class CreateArguments(TimeArguments, Words):
    pass


class TargetArguments(Arguments):
    id: int = Field(title=gettext_noop("Id"), description="Its id, as listed", ge=1, lt=2**63)
    title: Line = Field(title=gettext_noop("Present title"), description="Its present title, exactly as listed")

    def find(self, user: User) -> Reminder:
        """The errors quote nothing stored, since these tools do not mark the chat as having read any."""
        row = access.own_reminders(user).select_related("user", "place__account").filter(pk=self.id).first()
        if not row or _title(row).casefold() != one_line(self.title, 255).casefold():
            raise ToolError("No reminder has that id and title. List the reminders again.")
        return row


class UpdateArguments(TimeArguments, TargetArguments):
    new_title: Line = Field("", title=gettext_noop("New title"))
    notes: Notes = Field("", title=gettext_noop("New notes"))
    remove: Literal["nothing", "due", "repeat", "notes"] = Field("nothing", title=gettext_noop("Remove"))


class ListArguments(Arguments):
    status: Literal["open", "overdue", "completed"] = Field("open", title=gettext_noop("Which"))
    period: Moment = Field("", title="Due", description='Only those next due then, like "today" or "next week"')
    query: Line = Field("", title=gettext_noop("Words"), description="Only those with these words")
    limit: int = Field(50, title=gettext_noop("At most"), ge=1, le=200)

    def window(self, user: User) -> Period:
        return times.window(self.period, "" if times.are_words(self.period) else self.period, times.zone_for(user))


def _title(row: Reminder) -> str:
    return one_line(row.title, 255) or "(No title)"


def _due(row: Reminder, user: User) -> str:
    return english.at(row.due, times.zone_for(user)) if row.due else ""


class _ReminderTool(ServiceTool[Service, A]):
    def run(self, context: ToolContext, arguments: Json) -> str:
        try:
            return super().run(context, arguments)
        except (Conflict, ValidationError) as error:
            raise ToolError(text_of(error)) from None

    def card(self, summary: str, asked: A, facts: Json, pins: Json | None = None) -> Plan:
        look = Look("reminder", {"action": self.verb, **facts}, tuple(self.shape.model_fields), ("due", "repeat_until"))
        return Plan(summary, self.effects, look, self.written(asked.model_copy(update=pins)))


def _as_it_stands(row: Reminder, user: User) -> Json:
    when = row.due and wording.when(row.due, times.zone_for(user))
    return {"title": _title(row), "when": when, "repeat": wording.repeats(row.rule)}


class _Create(_ReminderTool[CreateArguments]):
    """Add a reminder. At its time the user gets a notification. With only a day, that is at 09:00."""

    verb, heading, shape, kind = "create", gettext_noop("Add a reminder"), CreateArguments, WRITES

    def plan_for(self, user: User, asked: CreateArguments) -> Plan:
        pins, facts = asked.pins_and_facts(user)
        return self.card(
            _("Adds this to your reminders."), asked, facts | {"title": asked.title, "notes": asked.notes}, pins
        )

    def perform(self, context: ToolContext, asked: CreateArguments) -> str:
        due, repeat, zone = asked.resolved(context.user)
        change = actions.Change(title=asked.title, notes=asked.notes, due=due, zone=zone, repeat=repeat)
        row = actions.create(context.user, change, context.call_id, context.seconds)
        when = f"for {english.at(rings_at(due, zone), zone)} ({zone.key})" if due else "with no time"
        repeats = f" {english.repeats(repeat)}." if repeat else ""
        return f'Added the reminder "{asked.title}" {when}.{repeats} Its id: {row.pk}'


class _List(_ReminderTool[ListArguments]):
    """List the user's reminders, the earliest first."""

    verb, heading, shape = "list", gettext_noop("List reminders"), ListArguments

    def plan_for(self, user: User, asked: ListArguments) -> Plan:
        if asked.period:
            asked.window(user)
        return super().plan_for(user, asked)

    def perform(self, context: ToolContext, asked: ListArguments) -> str:
        user, zone, now = context.user, times.zone_for(context.user), timezone.now()
        is_partial = copying.refresh(user, context.seconds)
        rows = access.listed(user, done=asked.status == "completed", words=asked.query)
        if asked.status == "overdue":
            rows = rows.filter(due_at__lte=now)
        if asked.period:
            start, end = asked.window(user)
            rows = rows.filter(due_at__gte=start, due_at__lt=end)
        lines = lines_that_fit(
            {
                "id": row.pk,
                "title": _title(row),
                "due": _due(row, user),
                "overdue": not row.is_done and isinstance(row.due_at, datetime) and row.due_at <= now,
                "repeats": row.rule,
                "notes": one_line(row.notes, 500),
            }
            for row in rows[: asked.limit]
        )
        count = rows.count()
        heading = f"Reminders ({asked.status}): {count}. Times are in {zone.key}."
        if count > len(lines):
            heading = f"Incomplete: only {len(lines)} are shown. {heading}"
        return "\n".join([heading + (" A task on the server could not be read." if is_partial else ""), *lines])


class _OfOne(_ReminderTool[A]):
    """A tool whose card shows a stored reminder."""

    def plan(self, user: User, arguments: Json) -> Plan:
        if permissions.need(user, Kind.REMINDERS):  # Nothing is looked up yet. It is planned again once allowed.
            return Plan("", self.effects, arguments=self.written(self._read(arguments)))
        return super().plan(user, arguments)


class _Complete(_OfOne[TargetArguments]):
    """Tick a reminder off. One that repeats goes on to its next time."""

    verb, heading, shape, kind = "complete", gettext_noop("Complete a reminder"), TargetArguments, WRITES

    def plan_for(self, user: User, asked: TargetArguments) -> Plan:
        if (row := asked.find(user)).is_done:
            raise ToolError("That reminder is completed already.")
        summary = _("Ticks this time off. The later ones stay.") if row.rule else _("Ticks this off.")
        return self.card(summary, asked, _as_it_stands(row, user))

    def perform(self, context: ToolContext, asked: TargetArguments) -> str:
        row = actions.complete(asked.find(context.user), context.seconds)
        return "Completed." if row.is_done else f"Completed. It is next due {_due(row, context.user)}."


class _Update(_OfOne[UpdateArguments]):
    """Change, postpone or stop repeating a reminder. Give only what changes. To set how it repeats, give due too."""

    verb, heading, shape, kind = "update", gettext_noop("Change a reminder"), UpdateArguments, WRITES

    def plan_for(self, user: User, asked: UpdateArguments) -> Plan:
        (pins, new), remove = asked.pins_and_facts(user), "" if asked.remove == "nothing" else asked.remove
        if not (asked.new_title or asked.notes or asked.due or remove):
            raise ToolError('Nothing would change. To stop it repeating, set remove to "repeat".')
        if {"due": asked.due, "repeat": new.get("repeat"), "notes": asked.notes}.get(remove):
            raise ToolError(f"Give {remove} or remove it, not both.")
        facts = _as_it_stands(asked.find(user), user) | {"new_when": new.pop("when", "")}
        facts |= {name: value for name, value in new.items() if value}
        facts |= {"new_title": asked.new_title, "notes": asked.notes, "remove": remove}
        return self.card(_("Changes this reminder."), asked, facts, pins)

    def perform(self, context: ToolContext, asked: UpdateArguments) -> str:
        due, repeat, zone = asked.resolved(context.user)
        change = actions.Change(
            title=asked.new_title or None,
            notes="" if asked.remove == "notes" else asked.notes or None,
            due=due,
            zone=zone,
            repeat=repeat,
            drops_due=asked.remove == "due",
            drops_repeat=asked.remove == "repeat",
        )
        row = actions.change(asked.find(context.user), change, context.seconds)
        return f"Changed. It is now due {_due(row, context.user)}." if due else "Changed."


class _Delete(_OfOne[TargetArguments]):
    """Delete a reminder, with all its repeats."""

    verb, heading, shape, kind = "delete", gettext_noop("Delete a reminder"), TargetArguments, WRITES

    def plan_for(self, user: User, asked: TargetArguments) -> Plan:
        return self.card(_("Deletes this reminder."), asked, _as_it_stands(asked.find(user), user))

    def perform(self, context: ToolContext, asked: TargetArguments) -> str:
        actions.delete(asked.find(context.user), context.seconds)
        return "Deleted."


_STORE = OwnStore(Kind.REMINDERS, Purpose.REMINDERS)
_SERVICE = Service(
    prefix="reminders",
    title="Reminders",
    origin="your reminders",
    need=_STORE.need,
    account=_STORE.account,
    server=_STORE.server,
)
TOOLS: list[Tool] = [_List(_SERVICE), _Create(_SERVICE), _Complete(_SERVICE), _Update(_SERVICE), _Delete(_SERVICE)]
