"""How an event repeats: the rules that every calendar service can hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", -1: "last"}
SHORTEST_MONTH = 28


@dataclass(frozen=True, kw_only=True)
class Repeat:
    first_day: date
    frequency: str  # daily, weekly, monthly or yearly
    every: int = 1
    weekdays: tuple[int, ...] = ()  # Monday is 0.
    ordinal: int = 0  # Which of those weekdays in the month. With 0, it is the date of the first day.
    until: date | None = None  # Inclusive.
    count: int = 0

    @property
    def on_a_date(self) -> bool:
        return self.frequency in ("monthly", "yearly") and not self.ordinal

    @property
    def can_miss_a_month(self) -> bool:
        """Then it falls on that month's last day, as in Outlook. A plain RRULE would skip the month."""
        late = self.on_a_date and self.first_day.day > SHORTEST_MONTH
        return late and (self.frequency == "monthly" or self.first_day.month == 2)

    def rrule(self, zone: ZoneInfo, *, all_day: bool) -> str:
        rule = self._pattern() + (f";COUNT={self.count}" if self.count else "")
        if self.until:
            last_second = datetime.combine(self.until, time.max, zone).astimezone(UTC)
            rule += f";UNTIL={self.until:%Y%m%d}" if all_day else f";UNTIL={last_second:%Y%m%dT%H%M%SZ}"
        return rule

    def days(self) -> Iterator[date]:
        from dateutil.rrule import rrulestr

        days = (each.date() for each in rrulestr(self._pattern(), dtstart=datetime.combine(self.first_day, time())))
        return islice(takewhile(lambda day: day <= (self.until or date.max), days), self.count or None)

    def _pattern(self) -> str:
        parts = [f"RRULE:FREQ={self.frequency.upper()}"]
        if self.every > 1:
            parts.append(f"INTERVAL={self.every};WKST=MO")
        if self.frequency == "yearly":
            parts.append(f"BYMONTH={self.first_day.month}")
        if self.weekdays:
            days = (f"{self.ordinal or ''}{WEEKDAYS[day][:2].upper()}" for day in self.weekdays)
            parts.append(f"BYDAY={','.join(days)}")
        elif self.can_miss_a_month:
            parts.append(f"BYMONTHDAY={','.join(map(str, range(SHORTEST_MONTH, self.first_day.day + 1)))};BYSETPOS=-1")
        elif self.on_a_date:
            parts.append(f"BYMONTHDAY={self.first_day.day}")
        return ";".join(parts)
