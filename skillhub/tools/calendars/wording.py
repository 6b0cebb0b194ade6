"""Times and repeat rules in words, the same for the card and for the model."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from skillhub.connectors.calendars.events import Event, Span, happens_twice, local_day
from skillhub.connectors.calendars.repeats import ORDINALS, WEEKDAYS, Repeat
from skillhub.engine.schema import Json
from skillhub.tools.calendars.times import DAY
from skillhub.tools.connected import one_line

_UNITS = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}


def title(event: Event) -> str:
    return one_line(event.title, 255) or "(No title)"


def day(moment: date) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y}"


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
        return f"{day(start)}{f' to {day(end - DAY)}' if end - start > DAY else ''}, all day"
    if local_day(start, zone) == local_day(end, zone):
        return f"{at(start, zone)}–{clock(end, zone)}"
    return f"{at(start, zone)} to {at(end, zone)}"


def zone_at(moment: date, zone: ZoneInfo) -> str:
    if not isinstance(moment, datetime):
        return ""
    return zone.key if zone.key == "UTC" else f"{zone.key}, {_offset(moment, zone)}"


def other_zone(zone: ZoneInfo, home: ZoneInfo) -> list[str]:
    return [] if zone.key == home.key else [f"All times here are in {zone.key}."]


def length(duration: timedelta) -> str:
    hours, minutes = divmod(duration // timedelta(minutes=1), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def repeats(rule: Repeat) -> str:
    unit, first = _UNITS[rule.frequency], rule.first_day
    text = f"Every {unit}" if rule.every == 1 else f"Every {rule.every} {unit}s"
    if rule.ordinal:
        text += f" on the {ORDINALS[rule.ordinal]} {WEEKDAYS[rule.weekdays[0]]}"
        text += f" of {first:%B}" if unit == "year" else ""
    elif rule.weekdays:
        *others, last = (WEEKDAYS[each] for each in rule.weekdays)
        text += f" on {', '.join(others)} and {last}" if others else f" on {last}"
    elif rule.on_a_date:
        text += f" on {first.day} {first:%B}" if unit == "year" else f" on day {first.day}"
        text += " (or the last day of a shorter month)" if rule.can_miss_a_month else ""
    if rule.count:
        return f"{text}, {rule.count} times" if rule.count > 1 else f"{text}, once"
    return f"{text}, until {day(rule.until)}" if rule.until else f"{text}, with no end"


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
        facts["when"] = f"Starts {at(start, zone)}"
    else:
        facts["when"] = f"Ends {at(moment if isinstance(moment, datetime) else moment - DAY, zone)}"
    is_ambiguous = any(happens_twice(each, zone) for each in (start, end) if each)
    return facts | {"tile": {"month": f"{local:%b}", "day": local.day} if start else None, "twice": is_ambiguous}
