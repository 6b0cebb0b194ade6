"""Listing, adding, completing, changing and deleting reminders."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict, text_of
from skillhub.engine.schema import Json
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.personal.reminders import access, actions, copying, wording
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import rings_at
from skillhub.tools.base import Look, Plan, ToolContext, ToolError
from skillhub.tools.calendars import times
from skillhub.tools.calendars import wording as english
from skillhub.tools.connected import WRITES, A, Service, ServiceTool, lines_that_fit, one_line
from skillhub.tools.reminders.arguments import (
    CreateArguments,
    ListArguments,
    TargetArguments,
    UpdateArguments,
    title_of,
)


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
    return {"title": title_of(row), "when": when, "repeat": wording.repeats(row.rule)}


class Create(_ReminderTool[CreateArguments]):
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


class List(_ReminderTool[ListArguments]):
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
                "title": title_of(row),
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


class Complete(_OfOne[TargetArguments]):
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


class Update(_OfOne[UpdateArguments]):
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


class Delete(_OfOne[TargetArguments]):
    """Delete a reminder, with all its repeats."""

    verb, heading, shape, kind = "delete", gettext_noop("Delete a reminder"), TargetArguments, WRITES

    def plan_for(self, user: User, asked: TargetArguments) -> Plan:
        return self.card(_("Deletes this reminder."), asked, _as_it_stands(asked.find(user), user))

    def perform(self, context: ToolContext, asked: TargetArguments) -> str:
        actions.delete(asked.find(context.user), context.seconds)
        return "Deleted."
