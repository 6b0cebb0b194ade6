"""Times and repeat rules in words, the same for the card and for the model."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import dateformat
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from skillhub.connectors.calendars.events import Event, Span, happens_twice, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.engine.schema import Json
from skillhub.personal import repeating
from skillhub.tools.calendars.times import DAY
from skillhub.tools.connected import one_line


def title(event: Event) -> str:
    return one_line(event.title, 255) or "(No title)"


def day(moment: date) -> str:
    return dateformat.format(moment, _("D j M Y"))


def _offset(moment: datetime, zone: ZoneInfo) -> str:
    digits = f"{moment.astimezone(zone):%z}"
    return f"UTC{digits[:3]}:{digits[3:5]}"


def clock(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%H:%M}" + (f" ({_offset(moment, zone)})" if happens_twice(moment, zone) else "")


def at(moment: date, zone: ZoneInfo) -> str:
    return day(local_day(moment, zone)) + (f", {clock(moment, zone)}" if isinstance(moment, datetime) else "")


def when(span: Span, zone: ZoneInfo) -> str:
    start, end = span.start, span.end
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        text = _("%(first)s to %(last)s, all day") if end - start > DAY else _("%(first)s, all day")
        return text % {"first": day(start), "last": day(end - DAY)}
    if local_day(start, zone) == local_day(end, zone):
        return f"{at(start, zone)}–{clock(end, zone)}"
    return _("%(start)s to %(end)s") % {"start": at(start, zone), "end": at(end, zone)}


def zone_at(moment: date, zone: ZoneInfo) -> str:
    if not isinstance(moment, datetime):
        return ""
    return zone.key if zone.key == "UTC" else f"{zone.key}, {_offset(moment, zone)}"


def other_zone(zone: ZoneInfo, home: ZoneInfo) -> list[str]:
    return [] if zone.key == home.key else [_("All times here are in %(key)s.") % {"key": zone.key}]


def length(duration: timedelta) -> str:
    hours, minutes = divmod(duration // timedelta(minutes=1), 60)
    parts = (hours, _("%(count)s h")), (minutes, _("%(count)s min"))
    return " ".join(text % {"count": count} for count, text in parts if count)


def repeats(rule: Repeat) -> str:
    values = {"rule": _with_days(rule), "count": rule.count, "day": rule.until and day(rule.until)}
    if rule.count:
        return (_("%(rule)s, %(count)s times") if rule.count > 1 else _("%(rule)s, once")) % values
    return (_("%(rule)s, until %(day)s") if rule.until else _("%(rule)s, with no end")) % values


def _with_days(rule: Repeat) -> str:
    is_yearly, names = rule.frequency == "yearly", [str(WEEKDAYS[each]) for each in rule.weekdays]
    values = {
        "every": repeating.every(rule.frequency, rule.every),
        "day": rule.first_day.day,
        "month": dateformat.format(rule.first_day, "F"),
    }
    if rule.ordinal:
        ordinals = {
            1: pgettext("weekday", "first"),
            2: pgettext("weekday", "second"),
            3: pgettext("weekday", "third"),
            4: pgettext("weekday", "fourth"),
            -1: pgettext("weekday", "last"),
        }
        text = (
            _("%(every)s on the %(nth)s %(weekday)s of %(month)s")
            if is_yearly
            else _("%(every)s on the %(nth)s %(weekday)s")
        )
        return text % (values | {"nth": ordinals[rule.ordinal], "weekday": names[0]})
    if names:
        text = _("%(every)s on %(others)s and %(last)s") if names[1:] else _("%(every)s on %(last)s")
        return text % (values | {"others": ", ".join(names[:-1]), "last": names[-1]})
    if not rule.on_a_date:
        return repeating.every(rule.frequency, rule.every)
    text = (_("%(every)s on %(day)s %(month)s") if is_yearly else _("%(every)s on day %(day)s")) % values
    return _("%(rule)s (or the last day of a shorter month)") % {"rule": text} if rule.can_miss_a_month else text


def time_facts(start: date | None, end: date | None, zone: ZoneInfo, home: ZoneInfo) -> Json:
    """For the card. `home` is the user's own zone. A change may give just one end."""
    if not (moment := start or end):
        return {}
    local, facts = local_day(moment, zone), {"zone": zone_at(moment, zone)}
    if start and end:
        span = Span(start, end)
        facts["when"] = when(span, zone)
        facts["length"] = "" if span.all_day else length(end - start)
        if when(span, home) != facts["when"]:
            facts["at_home"] = when(span, home)
    elif start:
        facts["when"] = _("Starts %(when)s") % {"when": at(start, zone)}
    else:
        facts["when"] = _("Ends %(when)s") % {
            "when": at(moment if isinstance(moment, datetime) else moment - DAY, zone)
        }
    is_ambiguous = any(happens_twice(each, zone) for each in (start, end) if each)
    return facts | {
        "tile": {"month": dateformat.format(local, "M"), "day": local.day} if start else None,
        "twice": is_ambiguous,
    }
