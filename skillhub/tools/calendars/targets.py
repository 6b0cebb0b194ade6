"""Finds the event that a change names, and makes sure that it is the one on the card."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.connectors.calendars.events import Calendar, Event
from skillhub.engine.schema import Json
from skillhub.tools.argument_types import ItemId, Line
from skillhub.tools.base import ToolError
from skillhub.tools.calendars import wording
from skillhub.tools.connected import Arguments, one_line, some


@dataclass(frozen=True)
class Target:
    named: Event
    affected: Event  # The same, or its whole series.

    def includes(self, event: Event) -> bool:
        return self.affected.id in (event.id, event.series_id)

    def remarks(self, zone: ZoneInfo, tells_guests: bool) -> list[str]:
        event, affected = self.named, self.affected
        text = (
            _("As it stands: “%(title)s”, %(when)s, at %(place)s.")
            if event.place
            else _("As it stands: “%(title)s”, %(when)s.")
        )
        lines = [
            text
            % {
                "title": wording.title(event),
                "when": wording.when(event.span, zone),
                "place": one_line(event.place, 200),
            }
        ]
        if affected.first_day:
            lines.append(
                _("It repeats. This affects the whole series, from %(day)s on.")
                % {"day": wording.day(affected.first_day)}
            )
        elif event.series_id:
            lines.append(_("It repeats. The other events of the series stay as they are."))
        if affected.invited_by:
            lines.append(
                _("%(invited_by)s organises it, and may be told. It stays in the others’ calendars.")
                % {"invited_by": affected.invited_by}
            )
        elif affected.guests and not tells_guests:
            lines.append(
                _("Skillhub will not tell its guests, though a CalDAV server may: %(guests)s.")
                % {"guests": some(affected.guests, 100)}
            )
        elif affected.guests:
            lines.append(_("Its guests will be told: %(guests)s.") % {"guests": some(affected.guests, 100)})
        else:
            lines.append(_("It has no guests at present."))
        return lines


class TargetArguments(Arguments):
    event_id: ItemId = Field(title=gettext_noop("Event id"), description="Its id, exactly as listed")
    title: Line = Field(title=gettext_noop("Present title"), description="Its present title, exactly as listed")
    scope: Literal["event", "series"] = Field(
        "event", title=gettext_noop("Applies to"), description="series: every repeat of it"
    )

    def facts(self) -> Json:
        return {"id": self.event_id, "title": self.title, "whole_series": self.scope == "series"}

    def find(self, calendar: Calendar) -> Target:
        """The errors quote nothing from the calendar, since these tools do not mark the chat as having read it."""
        named = self._titled(calendar, self.event_id, "event")
        if named.first_day and self.scope == "event":
            raise ToolError(
                'That id is a whole series. Set scope to "series", or list the events to get the id of one.'
            )
        whole = self.scope == "series" and named.series_id
        return Target(named, self._titled(calendar, named.series_id, "series") if whole else named)

    def _titled(self, calendar: Calendar, event_id: str, kind: str) -> Event:
        if not (event := calendar.get(event_id)):
            raise ToolError(f"There is no {kind} with that id. It may have been deleted. List the events again.")
        if wording.title(event).casefold() != (one_line(self.title, 255) or "(No title)").casefold():
            raise ToolError(f'That {kind} is not called "{self.title}", so it was left alone. List the events again.')
        return event
