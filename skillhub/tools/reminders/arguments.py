"""What the reminder tools are given."""

import re
from datetime import date
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Period, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.engine.schema import Json
from skillhub.personal.reminders import access, actions, wording
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import rings_at
from skillhub.personal.timewords import Unclear
from skillhub.tools.argument_types import Line, Required
from skillhub.tools.base import ToolError
from skillhub.tools.calendars import times
from skillhub.tools.calendars import wording as english
from skillhub.tools.calendars.creating import Moment, Notes, Zone
from skillhub.tools.calendars.repeating import RepeatArguments
from skillhub.tools.clock import said_at
from skillhub.tools.connected import Arguments, one_line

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
        if not row or title_of(row).casefold() != one_line(self.title, 255).casefold():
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


def title_of(row: Reminder) -> str:
    return one_line(row.title, 255) or "(No title)"
