"""When a schedule is next due. Its times are those on the user's clock."""

import calendar
import datetime as dt
from collections.abc import Iterator
from itertools import count
from typing import Annotated
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, ConfigDict, Field

LAST_YEAR = 2200


class Repeat(models.TextChoices):
    ONCE = "once", gettext_lazy("Once")
    HOURLY = "hourly", gettext_lazy("Every hour")
    DAILY = "daily", gettext_lazy("Every day")
    WEEKDAYS = "weekdays", gettext_lazy("Monday to Friday")
    WEEKLY = "weekly", gettext_lazy("Every week")
    MONTHLY = "monthly", gettext_lazy("Every month")


PARTS = {
    Repeat.ONCE: ("date", "time"),
    Repeat.HOURLY: ("minute",),
    Repeat.DAILY: ("time",),
    Repeat.WEEKDAYS: ("time",),
    Repeat.WEEKLY: ("weekdays", "time"),
    Repeat.MONTHLY: ("day", "time"),
}
_LACKING = {
    "date": gettext_lazy("Give the date."),
    "time": gettext_lazy("Give the time of day."),
    "minute": gettext_lazy("Give the minute of the hour."),
    "weekdays": gettext_lazy("Choose at least one day of the week."),
    "day": gettext_lazy("Give the day of the month."),
}


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    repeat: Repeat
    time: dt.time | None = Field(None, description="Such as `09:30`, in the user's zone. For all but `hourly`.")
    date: dt.date | None = Field(None, description="For `once`.")
    minute: int | None = Field(None, ge=0, le=59, description="For `hourly`.")
    weekdays: list[Annotated[int, Field(ge=1, le=7)]] | None = Field(None, description="For `weekly`. Monday is 1.")
    day: int | None = Field(None, ge=1, le=31, description="For `monthly`. A shorter month uses its last day.")

    def checked(self) -> "Schedule":
        """The other methods count on this."""
        parts = PARTS[self.repeat]
        problems = {part: str(_LACKING[part]) for part in parts if getattr(self, part) in (None, [])}
        if unused := [part for part in _LACKING if part not in parts and getattr(self, part) is not None]:
            problems["repeat"] = _("This kind of schedule has no %(part)s.") % {"part": unused[0]}
        if self.time and (self.time.tzinfo or self.time.second or self.time.microsecond):
            problems["time"] = _("Give only hours and minutes, such as 09:30. They are in your own time zone.")
        if self.date and not 2000 <= self.date.year <= LAST_YEAR:
            problems["date"] = _("Give a year from 2000 to %(last)s.") % {"last": LAST_YEAR}
        if problems:
            raise ValidationError(problems)
        return self.model_copy(update={"weekdays": self.weekdays and sorted(set(self.weekdays))})

    def next_after(self, moment: dt.datetime, zone: str) -> dt.datetime | None:
        """A time that the clocks skip comes as much later as they jump. One that they repeat comes only once."""
        clock = ZoneInfo(zone)
        if self.time is None:  # Hourly, by real hours. Some zones are half an hour off, or jump by as much.
            start = moment.astimezone(dt.UTC).replace(second=0, microsecond=0)
            minutes = (start + dt.timedelta(minutes=later) for later in count(1))
            return next(each for each in minutes if each.astimezone(clock).minute == self.minute)
        # From yesterday, whose time may have been skipped into today. In UTC, as Python compares local times by clock.
        days = self._days_from(moment.astimezone(clock).date() - dt.timedelta(days=1))
        moments = (dt.datetime.combine(day, self.time, clock).astimezone(dt.UTC) for day in days)
        return next((each for each in moments if each > moment), None)

    def _days_from(self, first: dt.date) -> Iterator[dt.date]:
        if self.date:
            return iter([self.date])
        return filter(self._falls_on, (first + dt.timedelta(days=later) for later in count()))

    def _falls_on(self, day: dt.date) -> bool:
        if self.day:
            return day.day == min(self.day, calendar.monthrange(day.year, day.month)[1])
        return day.isoweekday() in (self.weekdays or range(1, 6 if self.repeat == Repeat.WEEKDAYS else 8))

    @property
    def in_words(self) -> str:
        sentences = {
            Repeat.ONCE: _("Once, on %(date)s at %(time)s"),
            Repeat.HOURLY: _("Every hour at :%(minute)s"),
            Repeat.DAILY: _("Every day at %(time)s"),
            Repeat.WEEKDAYS: _("Monday to Friday at %(time)s"),
            Repeat.WEEKLY: _("Every %(weekdays)s at %(time)s"),
            Repeat.MONTHLY: _("On day %(day)s of every month at %(time)s"),
        }
        return sentences[self.repeat] % {
            "date": self.date and date_format(self.date),
            "time": self.time and f"{self.time:%H:%M}",
            "minute": f"{self.minute or 0:02}",
            "weekdays": _(", ").join(str(WEEKDAYS[each - 1]) for each in self.weekdays or ()),
            "day": self.day,
        }
