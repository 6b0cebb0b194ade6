"""Joins a phrase's day and time of day into instants."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import Period, instant, local_day
from skillhub.personal.timewords import clocks, days
from skillhub.personal.timewords.days import DAY, WEEK
from skillhub.personal.timewords.errors import Unclear, Unknown
from skillhub.personal.timewords.spelling import plain

YEARS, MAX_LENGTH, HOUR = range(1900, 2200), 100, timedelta(hours=1)
# A question about "3 May", asked on 10 May, is not about next year.
LOOKS_BACK = timedelta(days=60)
_ELAPSED = r"((?:\d{1,5} (?:day|hour|minute|second)s?(?: and)? ?)*\d{1,5} (?:hour|minute|second)s?)"
_UNTIL = r" (?:to|until|till|through|-) |(?<=[\dm])[-–](?=\d[\d:]* ?[ap]m|\d\d?:)"


def iso(text: str) -> date | None:
    """A date, or a time with or without an offset. None if it is written in another way."""
    written = text.strip().upper()
    try:
        found = datetime.fromisoformat(written) if len(written) > len("2027-03-22") else date.fromisoformat(written)
    except ValueError:
        return None
    return _in_range(found, text)


def existing(moment: datetime, zone: ZoneInfo) -> datetime:
    """In UTC. Of a local time that happens twice, the first, as in RFC 5545."""
    exact = instant(moment, zone)
    if not moment.tzinfo and exact.astimezone(zone).replace(tzinfo=None) != moment:
        raise Unclear(
            _("There is no %(time)s on %(date)s in %(zone)s: the clocks go forward. Pick another time.")
            % {"time": f"{moment:%H:%M}", "date": f"{moment:%Y-%m-%d}", "zone": zone.key}
        )
    return exact


def moment(text: str, zone: ZoneInfo, now: datetime, after: date | None = None) -> date:
    """A date if no time of day is given, and otherwise an instant in UTC.

    For the end of something, `after` is its start: "4pm", "Friday" and "2 hours" then count from there.
    """
    if found := iso(text):
        return existing(found, zone) if isinstance(found, datetime) else found
    with _reading(text):
        return _in_range(_moment(plain(text), zone, now.astimezone(UTC), after), text)


def period(text: str, zone: ZoneInfo, now: datetime) -> Period:
    """A date stands for all of that day, and a time for the hour that it begins."""
    if found := iso(text):
        start = instant(found, zone)
        return Period(start, start + HOUR if isinstance(found, datetime) else instant(found + DAY, zone))
    with _reading(text):
        words, now = plain(text), now.astimezone(UTC)
        if both := _ends(words):
            whole = _up_to(_period(both[0], zone, now).start, both[1], zone, now)
        else:
            whole = _period(words, zone, now)
        _in_range(whole.start, text)
        _in_range(whole.end, text)
        return whole


def start_and_end(text: str) -> tuple[str, str]:
    """The words for each end of "tomorrow 2-3pm". With no range in them, as in "ten to three", the end is empty."""
    with _reading(text):
        if iso(text) or re.search(r"\b(?:5|10|20|25) to \d\d?$", words := plain(text)):
            return text, ""
        return _ends(words) or (text, "")


def period_from(start: datetime, text: str, zone: ZoneInfo, now: datetime) -> Period:
    """Up to the time that the words name, or to the end of their day, week or part of a day."""
    with _reading(text):
        found = _up_to(start, plain(text), zone, now.astimezone(UTC))
        _in_range(found.end, text)
        return found


def lacks_a_day(text: str) -> bool:
    """As "4pm" does."""
    with _reading(text):
        return not iso(text) and not clocks.split(plain(text))[1]


@contextmanager
def _reading(text: str) -> Iterator[None]:
    try:
        if len(text) > MAX_LENGTH:
            raise Unknown
        yield
    except Unclear:
        raise
    except (Unknown, OverflowError, ValueError):  # The last two are dates beyond the year 9999.
        raise Unclear(
            _(
                '"%(text)s" is not a date or time that is fully understood. '
                'Write it like 2027-03-22 or 2027-03-22T09:00, or like "tomorrow at 3pm".'
            )
            % {"text": text[:MAX_LENGTH]}
        ) from None


def _in_range(found: date, text: str) -> date:
    if found.year not in YEARS:
        raise Unclear(
            _('The year of "%(text)s" is not between %(first)d and %(last)d.')
            % {"text": text, "first": YEARS[0], "last": YEARS[-1]}
        )
    return found


def _elapsed(words: str) -> timedelta:
    """Real time, whatever the clocks do meanwhile."""
    return sum(
        (timedelta(**{f"{unit}s": int(count)}) for count, unit in re.findall(r"(\d+) (\w+?)s?\b", words)), timedelta()
    )


def _moment(
    words: str, zone: ZoneInfo, now: datetime, after: date | None = None, back: timedelta = timedelta()
) -> date:
    if words == "now":
        return now
    if found := re.fullmatch(f"in {_ELAPSED}|{_ELAPSED} ago", words):
        return now + _elapsed(words) * (1 if found[1] else -1)
    if isinstance(after, datetime) and re.fullmatch(f"(?:for )?{_ELAPSED}", words):
        return after + _elapsed(words)
    clock, rest = clocks.split(words)
    today, since = local_day(now, zone), instant(after, zone) if after else now
    first_day = local_day(since, zone)
    if clock and not rest:
        # After midnight, "1 at night" is still this night.
        return _first_after(since, [first_day - DAY, first_day, first_day + DAY], clock, zone)
    named = days.read(rest, today, first_day - back)
    if named.end - named.first != DAY:
        raise Unclear(_("That is more than one day. Say which day is meant."))
    if not clock:
        return named.first
    candidates = [named.first, named.first + WEEK] if named.comes_again and not back else [named.first]
    if rest == "today" and clock.readings[0] > DAY:
        candidates.insert(0, today - DAY)
    return _first_after(since, candidates, clock, zone)


def _first_after(since: datetime, candidates: list[date], clock: clocks.Clock, zone: ZoneInfo) -> datetime:
    times = [datetime.combine(day, time()) + reading for day in candidates for reading in clock.readings]
    return existing(next((each for each in times if instant(each, zone) > since), times[0]), zone)


def _period(words: str, zone: ZoneInfo, now: datetime) -> Period:
    today = local_day(now, zone)
    if found := re.fullmatch(f"(next|last) {_ELAPSED}", words):
        return Period(now, now + _elapsed(words)) if found[1] == "next" else Period(now - _elapsed(words), now)
    clock, rest = clocks.split(words)
    if (clock and not clock.part) or re.fullmatch(f"now|in {_ELAPSED}|{_ELAPSED} ago", words):
        start = instant(_moment(words, zone, now, back=LOOKS_BACK), zone)
        return Period(start, start + HOUR)
    named = days.read(rest or ("today" if clock else ""), today, today - LOOKS_BACK)
    if not (clock and clock.part):
        return Period(instant(named.first, zone), instant(named.end, zone))
    if named.end - named.first != DAY:
        raise Unclear(_("That is more than one day. Say which day is meant."))
    midnight = datetime.combine(named.first, time())
    return Period(instant(midnight + clock.part.start * HOUR, zone), instant(midnight + clock.part.end * HOUR, zone))


def _ends(words: str) -> tuple[str, str] | None:
    """In "7-9pm tomorrow", the half of the day and the day hold for both."""
    if not (found := re.fullmatch(f"between (.+) and (.+)|(.+?)(?<!quarter)(?<!minutes)(?:{_UNTIL})(.+)", words)):
        return None
    first, last = filter(None, found.groups())
    if not (end := re.fullmatch(r"((\d\d?)(?::\d\d)? ?([ap]m)) ?(.*)", last)):
        return first, last
    clock, hour, half, day = end.groups()
    bare = re.search(r"(?:^|day |tomorrow |at |[\dh] | (?=\d\d?:))(1[0-2]|[1-9])(?::\d\d)?$", first)
    if bare:
        first += half if int(bare[1]) % 12 <= int(hour) % 12 else {"am": "pm", "pm": "am"}[half]
    is_overnight = first.endswith("pm") and half == "am"
    if day and not is_overnight and not clocks.split(first)[1]:
        return f"{day} {first}", clock
    return first, last


def _up_to(start: datetime, last: str, zone: ZoneInfo, now: datetime) -> Period:
    clock, rest = clocks.split(last)
    if clock and clock.part and rest:
        end = _period(last, zone, now).end
    elif clock or re.fullmatch(f"now|(?:in |for )?{_ELAPSED}", last):
        end = instant(_moment(last, zone, now, after=start), zone)
    else:
        end = instant(days.read(last, local_day(now, zone), local_day(start, zone)).end, zone)
    if end <= start:
        raise Unclear(_("The end must be later than the start."))
    return Period(start, end)
