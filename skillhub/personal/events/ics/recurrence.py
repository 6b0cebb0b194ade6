"""Reads an RRULE, and refuses what cannot be followed."""

from collections.abc import Mapping
from datetime import date, datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.connectors.calendars.events import instant
from skillhub.personal.events.ics.text import Unreadable
from skillhub.personal.events.rules import DAY, LAST_DAY, Rule

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_LISTS = {"BYMONTH": 12, "BYMONTHDAY": 31, "BYYEARDAY": 366, "BYWEEKNO": 53, "BYSETPOS": 366}
_CLOCK = {"BYHOUR": "hour", "BYMINUTE": "minute", "BYSECOND": "second"}
_KNOWN = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", *_LISTS, *_CLOCK}


def read(parts: Mapping[str, Any], start: date, zone: ZoneInfo) -> Rule:
    local = instant(start, zone).astimezone(zone)
    frequency, every, count = parts.get("FREQ", [""])[0], parts.get("INTERVAL", [1])[0], parts.get("COUNT", [0])[0]
    other_times = any(parts.get(name, [at := getattr(local, unit)]) != [at] for name, unit in _CLOCK.items())
    if frequency in ("HOURLY", "MINUTELY", "SECONDLY") or other_times:
        raise Unreadable(_("It repeats within a day, which is not supported."))
    lists = {name: tuple(sorted(set(map(int, parts.get(name, ()))))) for name in _LISTS}
    weekdays = {(DAY_CODES.index(day[-2:].upper()), int(day[:-2] or 0)) for day in parts.get("BYDAY", ())}
    most = 53 if frequency == "YEARLY" and not lists["BYMONTH"] else 5
    faults = {
        "FREQ": frequency not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY"),
        "INTERVAL": not 0 < every <= 10_000,
        "BYDAY": any(abs(which) > most for _day, which in weekdays),
        **{name: any(not 0 < abs(each) <= _LISTS[name] for each in values) for name, values in lists.items()},
        **{name: True for name in ("BYYEARDAY", "BYWEEKNO") if lists[name] and frequency != "YEARLY"},
        **{name: True for name in parts if name not in _KNOWN and not name.startswith("X-")},
    }
    if wrong := next((name for name, is_wrong in faults.items() if is_wrong), None):
        raise Unreadable(_("The %(part)s of its repeat rule is not valid.") % {"part": wrong[:40]})
    rule = Rule(
        frequency=str(frequency),  # type: ignore[arg-type]
        first=local.date(),
        last=_last_day(parts["UNTIL"][0], local, zone, not isinstance(start, datetime))
        if "UNTIL" in parts
        else LAST_DAY,
        every=int(every),
        week_start=DAY_CODES.index(parts.get("WKST", ["MO"])[0].upper()),
        weekdays=tuple(sorted(weekdays)),
        months=lists["BYMONTH"],
        month_days=lists["BYMONTHDAY"],
        year_days=lists["BYYEARDAY"],
        weeks=lists["BYWEEKNO"],
        positions=lists["BYSETPOS"],
    )
    if count > 0:  # The start is the first, whether or not it fits the rule.
        later = islice(rule.days(rule.first + DAY, rule.last), min(count, 10**6) - 2, None) if count > 1 else None
        rule.last = next(later, rule.last) if later else rule.first
    return rule


def _last_day(until: date, local: datetime, zone: ZoneInfo, is_all_day: bool) -> date:
    day = until.date() if isinstance(until, datetime) else until
    if not isinstance(until, datetime) or not 1000 < day.year < LAST_DAY.year:
        return min(max(day, local.date()), LAST_DAY)
    last = instant(until, zone).astimezone(zone)
    if is_all_day:  # Outlook writes the last day's local midnight in UTC. Others write its last second.
        return last.date() if (last.hour, last.minute) == (0, 0) else day
    return last.date() - DAY * (last.time() < local.time())
