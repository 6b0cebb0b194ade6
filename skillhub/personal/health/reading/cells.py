"""Dates and numbers as spreadsheets write them. Where one could mean two things, the rest of the file decides."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time

from skillhub.personal.health.reading.errors import Unreadable

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(\d\d)(\d\d))(?:(?:,? +|T)(.+))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,? +(.+))?")
_NAMED = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_WORDS = re.compile(r"(?:[A-Za-z]+,? )??(\w+)[-. ]+(\w+)[-., ]+(\d{4}|\d\d)(?:,? +(.+))?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SPACES = re.compile(r"(?<=\d)[\s'’](?=\d{3})")


def _clock(text: str) -> time:
    if half := re.fullmatch(r"(1[0-2]|0?[1-9])(:[\d:]+)\s?([AP])M", text, re.I):
        text = f"{int(half[1]) % 12 + 12 * (half[3] in 'pP')}{half[2]}"
    return time.fromisoformat(re.sub(r"^(?=\d:)", "0", text).replace("UTC", "Z").replace(" ", ""))


def without_unit(text: str) -> tuple[str, str]:
    """Splits the likes of "72.5 kg"."""
    found = re.fullmatch(r"(.*\d) ?([^\W\d][^\d\s]*)", text) if len(text) < 50 else None
    return (found[1], found[2]) if found else (text, "")


def _decimal_mark(number: str) -> str:
    """The one that this number shows its file to use, if it does."""
    marks = re.findall(r"[.,]", number)
    if not marks or not re.fullmatch(r"[\d.,]+", number):
        return ""
    if _GROUPED.fullmatch(number):
        return "" if len(marks) == 1 else {".": ",", ",": "."}[marks[0]]
    return str(marks[-1])


@dataclass
class Spelling:
    delimiter: str
    marks: set[str] = field(default_factory=set)
    day_first: set[bool] = field(default_factory=set)
    has_times: bool = False  # A spreadsheet may write midnight after every date.

    def learn(self, when: str, numbers: Iterable[str]) -> None:
        self.marks.update(filter(None, (_decimal_mark(_SPACES.sub("", without_unit(each)[0])) for each in numbers)))
        if found := _YEAR_LAST.fullmatch(when):
            first, second = int(found[1]), int(found[3])
            if found[2] == "." or max(first, second) > 12:
                self.day_first.add(second <= 12)
        if not self.has_times and (clock := re.search(r"\d\d?:[\d:]+(\s?AM)?", when, re.I)):
            self.has_times = not re.fullmatch(r"[0:]+(\s?AM)?|12[0:]+\s?AM", clock[0], re.I)

    def moment(self, text: str, line: int) -> date:
        """A date, or a time with or without an offset."""
        try:
            day, clock = self._day(text, line)
            moment = datetime.combine(day, _clock(clock)) if clock else day
        except ValueError:
            raise Unreadable("date", line=line, text=text) from None
        return moment if self.has_times else day

    def _day(self, text: str, line: int) -> tuple[date, str | None]:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[2] or found[4]), int(found[3] or found[5])), found[6]
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if len(self.day_first) != 1 and first != second:
                raise Unreadable("date_order", line=line, text=text)
            day, month = (first, second) if True in self.day_first else (second, first)
            return date(year + 2000 * (year < 100), month, day), found[5]
        if found := _WORDS.fullmatch(text):
            for form in _NAMED:
                with suppress(ValueError):
                    return datetime.strptime(" ".join(found.groups()[:3]), form).date(), found[4]  # noqa: DTZ007
        raise ValueError

    def number(self, text: str, line: int, *, is_count: bool) -> float:
        plain = _SPACES.sub("", text)
        if grouped := _GROUPED.fullmatch(plain):
            if len(self.marks) == 1:
                is_grouped = grouped[1] not in self.marks
            elif is_count or (grouped[1] == "." and self.delimiter != ";"):
                is_grouped = is_count
            else:
                raise Unreadable("decimal_mark", line=line, text=text)
            plain = plain.replace(grouped[1], "" if is_grouped else ".")
        elif both := re.fullmatch(r"(\d{1,3}(?:([.,])\d{3})+)(?!\2)[.,](\d+)", plain):
            plain = f"{both[1].replace(both[2], '')}.{both[3]}"
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", plain):
            raise Unreadable("number", line=line, text=text)
        return float(plain.replace(",", "."))
