"""The day, or run of days, that a phrase names."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from django.utils.translation import gettext as _

from skillhub.personal.timewords.errors import Unclear, Unknown
from skillhub.personal.timewords.spelling import MONTHS, WEEKDAYS

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
_STEPS = {"last": -1, "this": 0, "next": 1}
_WHICH, _MONTH, _NTH = "(last|this|next)", f"(?:{'|'.join(MONTHS)})", r"\d\d?(?:st|nd|rd|th)"
_LENGTH = r"(?:\d{1,4} (?:day|week|month|year)s?(?: and)? ?)+"
_WEEKDAY = re.compile(rf"(?:{_WHICH} )?\b({'|'.join(WEEKDAYS)})\b")


@dataclass(frozen=True)
class Days:
    first: date
    end: date  # Exclusive.
    comes_again: bool = False  # A bare weekday, which means next week's once its hour has passed.


def one(day: date) -> Days:
    return Days(day, day + DAY)


def read(words: str, today: date, earliest: date) -> Days:
    """A date that leaves out its year or month is the first such from `earliest` on."""
    if not (named := _WEEKDAY.search(words)):
        return _run(words, today, earliest) or one(_day(words, today, earliest))
    weekday, rest = WEEKDAYS.index(named[2]), " ".join(words.replace(named[0], " ", 1).split())
    if not rest:
        return _weekday(named[1], weekday, today, max(today, earliest))
    if named[1]:
        raise Unknown
    days = _run(rest, today, earliest) or one(_day(rest, today, earliest))
    if days.end - days.first == WEEK:
        return one(days.first + (weekday - days.first.weekday()) % 7 * DAY)
    if days.end - days.first != DAY:
        raise Unknown
    if days.first.weekday() != weekday:
        raise Unclear(_("%(date)s does not fall on that day of the week.") % {"date": days.first.isoformat()})
    return days


def _weekday(which: str | None, weekday: int, today: date, earliest: date) -> Days:
    if which == "next":
        return one(today + WEEK + (weekday - today.weekday()) * DAY)
    if which == "last":
        return one(today - ((today.weekday() - weekday) % 7 or 7) * DAY)
    day = earliest + (weekday - earliest.weekday()) % 7 * DAY
    return Days(day, day + DAY, comes_again=not which)


def _run(words: str, today: date, earliest: date) -> Days | None:
    monday = today - today.weekday() * DAY
    if words == "week after next":
        return Days(monday + 2 * WEEK, monday + 3 * WEEK)
    if found := re.fullmatch(rf"(?:{_WHICH} )?weekend", words):
        saturday = monday + _STEPS[found[1] or "this"] * WEEK + 5 * DAY
        return Days(saturday, saturday + 2 * DAY)
    if found := re.fullmatch(rf"{_WHICH} (week|month|year)", words):
        first = {"week": monday, "month": today.replace(day=1), "year": today.replace(month=1, day=1)}[found[2]]
        step = _length(1, found[2])
        return Days(first + step * _STEPS[found[1]], first + step * (_STEPS[found[1]] + 1))
    if found := re.fullmatch(r"(next|last) ([1-9]\d{0,2}) (day|week|month|year)s?", words):  # Both include today.
        length = _length(int(found[2]), found[3])
        return Days(today, today + length) if found[1] == "next" else Days(today + DAY - length, today + DAY)
    if found := re.fullmatch(rf"(?:in )?({_MONTH})(?: (\d{{4}}))?", words):
        first = _date(f"{found[1]} 1 {found[2] or ''}".strip(), earliest.replace(day=1))
        return Days(first, first + _length(1, "month"))
    return None


def _length(count: int, unit: str) -> relativedelta:
    return count * {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}.get(
        unit, relativedelta(years=1)
    )


def _day(words: str, today: date, earliest: date) -> date:
    if re.fullmatch(rf"today|tomorrow|yesterday|in {_LENGTH}|{_LENGTH}ago", words):
        return _parsed(words, today, "relative-time") or _impossible(words)
    if found := re.fullmatch(rf"({_LENGTH})from tomorrow", words):
        return _day(f"in {found[1]}".strip(), today + DAY, earliest)
    if found := re.fullmatch(rf"(?:at )?end (?:{_WHICH} )?month", words):
        return today + relativedelta(months=_STEPS[found[1] or "this"], day=31)
    if found := re.fullmatch(rf"(.*?) ?{_WHICH} (month|year) ?(.*)", words):
        within, rest = today + _length(_STEPS[found[2]], found[3]), f"{found[1]} {found[4]}".strip()
        return _date(f"{rest} {MONTHS[within.month - 1] if found[3] == 'month' else ''} {within.year}", earliest)
    if re.fullmatch(_NTH, words):
        first = max(today, earliest)
        month = first + _length(int(words[:-2]) < first.day, "month")
        return _date(f"{words} {MONTHS[month.month - 1]} {month.year}", earliest)
    return _date(words, earliest)


def _date(words: str, earliest: date) -> date:
    words = " ".join(words.split())
    if found := re.fullmatch(r"(\d\d?)([/.-])(\d\d?)(?:\2(\d{4}))?", words):
        month, day = sorted([int(found[1]), int(found[3])])
        if 0 < month < day <= len(MONTHS):
            raise Unclear(
                _('"%(date)s" could be day first or month first. Write the month as a word, or the year first.')
                % {"date": words}
            )
        spellings = [f"{year}/{month}/{day}" for year in ([found[4]] if found[4] else _years(earliest))]
    elif re.fullmatch(
        rf"\d{{4}}([/.-])\d\d?\1\d\d?|(?:{_MONTH} (?:{_NTH}|\d\d?)|(?:{_NTH}|\d\d?) {_MONTH}) \d{{4}}", words
    ):
        spellings = [words]
    elif re.fullmatch(rf"{_MONTH} (?:{_NTH}|\d\d?)|(?:{_NTH}|\d\d?) {_MONTH}", words):
        spellings = [f"{words} {year}" for year in _years(earliest)]
    else:
        raise Unknown
    dates = filter(None, (_parsed(each, earliest, "absolute-time") for each in spellings))
    return next((each for each in dates if each >= earliest or len(spellings) == 1), None) or _impossible(words)


def _years(earliest: date) -> list[int]:
    return [earliest.year, earliest.year + 1]


def _impossible(words: str) -> date:
    raise Unclear(_('There is no such date as "%(date)s".') % {"date": words})


def _parsed(words: str, today: date, parser: str) -> date | None:
    import dateparser

    numbers = [int(each) for each in re.findall(r"\d+", words)]
    is_absolute = parser == "absolute-time"
    found = dateparser.parse(
        words,
        languages=["en"],
        settings={
            "RELATIVE_BASE": datetime.combine(today, time()),
            "PARSERS": [parser],
            "STRICT_PARSING": is_absolute,
            "DATE_ORDER": "YMD" if is_absolute and len(numbers) == 3 else "MDY",
        },
    )
    # Sooner than refuse 2027/13/2, it swaps the day and the month.
    if found and is_absolute and numbers not in ([found.year, found.month, found.day], [found.day, found.year]):
        return None
    return found.date() if found else None
