"""A reminder as iCalendar has it. What other programs wrote in it is kept through a change."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import instant, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.personal.events.ics import recurrence
from skillhub.personal.events.ics.document import Component, each_of, moments, named, place_times, put
from skillhub.personal.events.ics.text import Unreadable, blocks, unfolded, value_of
from skillhub.personal.events.ics.zones import Zones
from skillhub.personal.events.rules import DAY, Rule
from skillhub.personal.events.series import MAX_LINE

MORNING = time(9)  # When one that has only a day rings.
MAX_TEXT = 100_000
_TIMES = ("DTSTART", "DUE", "EXDATE")


def rings_at(due: date, zone: ZoneInfo) -> datetime:
    return instant(due if isinstance(due, datetime) else datetime.combine(due, MORNING), zone)


class Todo:
    """A series is one VTODO, whose times move on each time that it is completed, as in most task apps."""

    def __init__(self, part: Component, home: ZoneInfo, exceptions: str = "") -> None:
        self._part, self._home, self._exceptions = part, home, exceptions

    @classmethod
    def new(cls, uid: str, home: ZoneInfo) -> "Todo":
        from icalendar import Todo as Part

        part = Part()
        put(part, "UID", uid)
        put(part, "STATUS", "NEEDS-ACTION")
        return cls(part, home)

    @classmethod
    def parse(cls, parts: list[str], zones: Zones) -> "Todo":
        """`parts` share a UID."""
        from icalendar import Todo as Part

        main = next((each for each in parts if not value_of("RECURRENCE-ID", each)), parts[0])
        with named(value_of("SUMMARY", main), _("The reminder “%(title)s” cannot be read. %(cause)s")):
            if sum(map(len, parts)) > MAX_TEXT:
                raise Unreadable(_("It is larger than 100 KB."))
            part = Part.from_ical(main.encode())  # Given as text, it might be taken for a path.
            for name, cause in part.errors:
                if name in (*_TIMES, "DURATION", "RRULE", None):
                    raise Unreadable(_("One of its lines is not valid: %(cause)s") % {"cause": cause})
            for name in ("DTSTART", "DUE", "DURATION", "RRULE"):
                if isinstance(part.get(name), list):
                    raise Unreadable(_("It has more than one %(part)s.") % {"part": name})
            for name in filter(part.__contains__, _TIMES):
                place_times(part, name, zones)
            todo = cls(part, zones.home, "".join(each for each in parts if each is not main))
            if todo.due_at:
                todo._rule()
            return todo

    @classmethod
    def read(cls, text: str, home: ZoneInfo) -> "Todo":
        parts, definitions = blocks(unfolded(text), "VTODO")
        if not parts:
            raise Unreadable(_("It holds no reminders."))
        return cls.parse(parts, Zones(definitions, home))

    @property
    def text(self) -> str:
        return unfolded(self._part.to_ical().decode()) + self._exceptions

    @property
    def title(self) -> str:
        return " ".join(self._words("SUMMARY").split())[:MAX_LINE]

    @property
    def notes(self) -> str:
        return self._words("DESCRIPTION").strip()

    @property
    def is_done(self) -> bool:
        status = self._words("STATUS").strip().upper()
        return status in ("COMPLETED", "CANCELLED") or (not status and "COMPLETED" in self._part)

    @property
    def due(self) -> date | None:
        """A time is in the zone in which it repeats. With no due time, its start is when to remind."""
        if "DUE" in self._part or not (start := self._moment("DTSTART")):
            return self._moment("DUE")
        length: timedelta = self._part["DURATION"].dt if "DURATION" in self._part else timedelta()
        return start + length

    @property
    def due_at(self) -> datetime | None:
        return rings_at(due, self._home) if (due := self.due) else None

    @property
    def rule(self) -> str:
        return str(self._part["RRULE"].to_ical().decode()) if "RRULE" in self._part and self.due else ""

    def next_ring(self, after: datetime) -> datetime | None:
        if self.is_done or not (due := self.due):
            return None
        shift = timedelta() if rings_at(due, self._home) > after else self._shift_past(after)
        return None if shift is None else rings_at(due + shift, self._home)

    def set_words(self, *, title: str | None = None, notes: str | None = None) -> None:
        for name, text in (("SUMMARY", title), ("DESCRIPTION", notes)):
            if text is not None:
                put(self._part, name, *filter(None, [text]))

    def set_due(self, due: date | None, zone: ZoneInfo) -> None:
        start = self._moment("DTSTART")
        for name in ("DUE", "DTSTART", "DURATION", *([] if due else ["RRULE"])):
            put(self._part, name)
        if not due:
            return
        if isinstance(due, datetime):
            local = due.astimezone(zone).replace(microsecond=0)
            due = local.astimezone(UTC) if local.fold else local  # A local time means the first of two.
        put(self._part, "DUE", due)
        if "RRULE" in self._part:
            put(self._part, "DTSTART", due)
        elif start and type(start) is type(due) and start <= due:
            put(self._part, "DTSTART", start)

    def set_repeat(self, repeat: Repeat | None) -> None:
        from icalendar import vRecur

        put(self._part, "RRULE")
        put(self._part, "EXDATE")
        self._exceptions = ""
        if repeat and (due := self.due):
            text = repeat.rrule(zone := self.zone, all_day=not isinstance(due, datetime))
            put(self._part, "RRULE", vRecur.from_ical(text.removeprefix("RRULE:")))
            self.set_due(due, zone)

    @property
    def zone(self) -> ZoneInfo:
        due = self.due
        return ZoneInfo(getattr(due.tzinfo, "key", "UTC")) if isinstance(due, datetime) else self._home

    def complete(self, now: datetime) -> None:
        """A series goes on to its first time that is still to come."""
        rule = self._rule()
        if not rule or not (shift := self._shift_past(max(now, self.due_at or now))):
            self._set_status("COMPLETED", now.replace(microsecond=0))
            return
        if count := self._part["RRULE"].get("COUNT"):
            self._part["RRULE"]["COUNT"] = [count[0] - len(list(rule.days(rule.first + DAY, rule.first + shift)))]
        for name in ("DTSTART", "DUE"):
            if moment := self._moment(name):
                put(self._part, name, moment + shift)  # By the wall clock, and still 02:30 on a day that lacks it.

    def reopen(self) -> None:
        self._set_status("NEEDS-ACTION")

    def touch(self, now: datetime) -> None:
        for name in ("DTSTAMP", "LAST-MODIFIED"):
            put(self._part, name, now.replace(microsecond=0))

    def _set_status(self, status: str, *completed: datetime) -> None:
        put(self._part, "STATUS", status)
        put(self._part, "COMPLETED", *completed)
        put(self._part, "PERCENT-COMPLETE", *[100] * len(completed))

    def _words(self, name: str) -> str:
        return " ".join(map(str, each_of(self._part, name)))

    def _moment(self, name: str) -> date | None:
        return moments(self._part, name)[0] if name in self._part else None

    def _rule(self) -> Rule | None:
        start = self._moment("DTSTART") or self.due
        return recurrence.read(self._part["RRULE"], start, self.zone) if start and "RRULE" in self._part else None

    def _shift_past(self, moment: datetime) -> timedelta | None:
        """The days from its present time to the first later one that rings after `moment`."""
        if not (rule := self._rule()) or not (due := self.due):
            return None
        skipped = {local_day(each, self.zone) for each in moments(self._part, "EXDATE")}
        since = rule.first + max(DAY, local_day(moment, self.zone) - local_day(due, self.zone) - DAY)
        shifts = (day - rule.first for day in rule.days(since, rule.last) if day not in skipped)
        return next((shift for shift in shifts if rings_at(due + shift, self._home) > moment), None)
