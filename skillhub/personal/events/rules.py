"""The days on which a series falls, at a cost that depends only on the days asked about.

dateutil walks a rule from its start, and searches until the year 9999 for one that never matches. So it is only ever
asked about a single month or year here.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

import pydantic

DAY, LAST_DAY = timedelta(days=1), date(2200, 1, 1)
_ONCE = 1_000_000  # An interval that steps past the year 9999.


class Rule(pydantic.BaseModel, defer_build=True):
    """An RRULE, with a COUNT turned into the last day."""

    frequency: Literal["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]
    first: date
    last: date = LAST_DAY
    every: int = 1
    week_start: int = 0
    weekdays: tuple[tuple[int, int], ...] = ()  # Each a day, with Monday as 0, and which of them, with 0 for all.
    months: tuple[int, ...] = ()
    month_days: tuple[int, ...] = ()
    year_days: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()

    def days(self, since: date, until: date) -> Iterator[date]:
        """In order, with both ends included."""
        since, until = max(since, self.first), min(until, self.last)
        for number in range(-(-self._number(since) // self.every) * self.every, self._number(until) + 1, self.every):
            yield from (day for day in self._in_period(number) if since <= day <= until)

    @property
    def _first_week(self) -> date:
        return self.first - (self.first.weekday() - self.week_start) % 7 * DAY

    def _number(self, day: date) -> int:
        """Of the day, week, month or year that holds this day, counted from the first."""
        if self.frequency == "DAILY":
            return (day - self.first).days
        if self.frequency == "WEEKLY":
            return (day - self._first_week).days // 7
        years = day.year - self.first.year
        return years if self.frequency == "YEARLY" else years * 12 + day.month - self.first.month

    def _in_period(self, number: int) -> list[date]:
        if self.frequency == "YEARLY":
            return self._by_dateutil(date(self.first.year + number, 1, 1))
        if self.frequency == "MONTHLY":
            year, month = divmod(self.first.year * 12 + self.first.month - 1 + number, 12)
            return self._by_dateutil(date(year, month + 1, 1))
        weekdays = {day for day, _ in self.weekdays}
        if self.frequency == "DAILY":
            days = [day for day in [self.first + number * DAY] if not weekdays or day.weekday() in weekdays]
        else:
            offsets = sorted((day - self.week_start) % 7 for day in weekdays or [self.first.weekday()])
            days = [self._first_week + (number * 7 + offset) * DAY for offset in offsets]
        if not (self.months or self.month_days or self.positions):
            return days
        days = list(filter(self._fits, days))
        wanted = {each - 1 if each > 0 else len(days) + each for each in self.positions}
        return [day for at, day in enumerate(days) if not wanted or at in wanted]

    def _fits(self, day: date) -> bool:
        from_end = (day - (day.replace(day=28) + 4 * DAY).replace(day=1)).days
        is_its_day = not self.month_days or day.day in self.month_days or from_end in self.month_days
        return is_its_day and (not self.months or day.month in self.months)

    def _by_dateutil(self, start: date) -> list[date]:
        from dateutil import rrule

        is_yearly, months, month_days = self.frequency == "YEARLY", self.months, self.month_days
        if not (self.weekdays or month_days or self.year_days or self.weeks):
            month_days, months = (self.first.day,), months or ((self.first.month,) if is_yearly else ())
        parts: dict[str, Any] = {
            "byweekday": [rrule.weekday(day, which or None) for day, which in self.weekdays],
            "bymonth": months,
            "bymonthday": month_days,
            "byyearday": self.year_days,
            "byweekno": self.weeks,
            "bysetpos": self.positions,
        }
        found = rrule.rrule(
            rrule.YEARLY if is_yearly else rrule.MONTHLY,
            datetime.combine(start, time()),
            interval=_ONCE,
            wkst=self.week_start,
            **{name: values for name, values in parts.items() if values},
        )
        return [each.date() for each in found]
