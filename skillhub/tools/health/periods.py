"""Which days a question is about."""

from datetime import date, timedelta
from typing import Literal, NamedTuple

from skillhub.tools.base import ToolError

Range = Literal["today", "yesterday", "last_n_days", "week", "last_night", "recent", "latest"]
EARLIEST, USUAL_DAYS = date(1970, 1, 1), 7


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def ending(cls, last: date, days: int) -> "Period":
        return cls(last - timedelta(days - 1), last)

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        return f"{self.first:%a} {self.first}" if self.length == 1 else f"{self.first} to {self.last}"


def _day(name: str, text: str) -> date:
    try:
        day = date.fromisoformat(text.strip().partition("T")[0])
    except ValueError:
        raise ToolError(f'{name}: "{text}" is not a date. Write it like 2026-12-30.') from None
    if day < EARLIEST:
        raise ToolError(f"{name} is before {EARLIEST.year}.")
    return day


def resolve(today: date, named: Range | None = None, days: int | None = None, start: str = "", end: str = "") -> Period:
    """Dates go before a name. A night is dated by its morning, so last night is today's."""
    last = _day("end", end) if end else today
    if start:
        first = _day("start", start)
        if first > today:
            raise ToolError(f"start is in the future. Today is {today}.")
        if days and not end:
            last = first + timedelta(days - 1)
        if last < first:
            raise ToolError("end is before start.")
        return Period(first, min(last, today))
    if not end and named in ("today", "yesterday", "last_night"):
        return Period.ending(today - timedelta(named == "yesterday"), 1)
    return Period.ending(min(last, today), days or USUAL_DAYS)
