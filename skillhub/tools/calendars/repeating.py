"""The arguments that make an event repeat."""

import re
from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from skillhub.connectors.calendars.repeats import ORDINALS, WEEKDAYS, Repeat
from skillhub.tools.base import ToolError
from skillhub.tools.calendars import times
from skillhub.tools.connected import Arguments

_ORDINALS = {word: number for number, word in ORDINALS.items()} | {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4}


class RepeatArguments(Arguments):
    repeat: Literal["never", "daily", "weekly", "monthly", "yearly"] = Field("never", title="Repeat")
    repeat_every: int = Field(1, title="Repeat interval", description="2 for every other one", ge=1, le=99)
    repeat_on: str = Field(
        "",
        title="Repeat on",
        description='"Mon, Wed" if weekly, "last Fri" if monthly. Default: as start',
        max_length=99,
    )
    repeat_until: str = Field("", title="Repeat until", description="The last date", max_length=40)
    repeat_count: int = Field(0, title="Number of events", description="Instead of repeat_until", ge=0, le=730)

    def rule(self, first_day: date, zone: ZoneInfo) -> Repeat | None:
        if self.repeat == "never":
            if self.repeat_on or self.repeat_until or self.repeat_count > 1 or self.repeat_every > 1:
                raise ToolError("Say how the event repeats, or leave out the other details of repeating.")
            return None
        ordinal, weekdays = _read_days(self.repeat_on)
        frequency = "weekly" if weekdays and (self.repeat, self.repeat_every) == ("daily", 1) else self.repeat
        if frequency == "weekly" and not ordinal:
            weekdays = weekdays or (first_day.weekday(),)
        elif self.repeat_on and not (ordinal and len(weekdays) == 1 and frequency in ("monthly", "yearly")):
            raise ToolError('A weekly event repeats on days like "Mon, Wed", a monthly one on a day like "last Fri".')
        until = times.last_day(self.repeat_until, zone, first_day) if self.repeat_until else None
        if until and self.repeat_count:
            raise ToolError("Give the last date or the number of events, not both.")
        if until and until < first_day:
            raise ToolError("The repeating would end before the first event.")
        rule = Repeat(
            first_day=first_day,
            frequency=frequency,
            every=self.repeat_every,
            weekdays=weekdays,
            ordinal=ordinal,
            until=until,
            count=self.repeat_count,
        )
        if next(rule.days(), None) != first_day:  # Google would add an event on that day, and Outlook would not.
            raise ToolError(
                f"The start must be the first event, but {first_day:%A %Y-%m-%d} does not fit the repeating."
            )
        return rule


def _read_days(text: str) -> tuple[int, tuple[int, ...]]:
    words = [word for word in re.findall(r"-?\w+", text.lower()) if word not in ("and", "the")]
    ordinal = _ORDINALS[words.pop(0)] if words and words[0] in _ORDINALS else 0
    days: set[int] = set()
    for word in words:
        named = [day for day, name in enumerate(WEEKDAYS) if f"{name.lower()}s".startswith(word)]
        if word != "weekdays" and len(named) != 1:
            raise ToolError(f'"{word}" is not a day of the week. Write the days like "Mon, Wed" or "weekdays".')
        days.update(named or range(5))
    return ordinal, tuple(sorted(days))
