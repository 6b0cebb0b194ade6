"""What else is in the calendar at a proposed time."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from django.utils.translation import gettext

from skillhub.connectors.calendars.events import Calendar, Event, Period, Span, instant
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.tools.calendars import wording
from skillhub.tools.calendars.source import events_in

WEEKS_CHECKED, MOST_NAMED = 8, 5


def remarks(
    calendar: Calendar,
    span: Span,
    zone: ZoneInfo,
    repeat: Repeat | None = None,
    is_itself: Callable[[Event], bool] = lambda _: False,
) -> list[str]:
    periods = _periods(span, repeat, zone) if repeat else [span.period(zone)]
    found = [
        event
        for event in events_in(calendar, Period(periods[0].start, periods[-1].end), zone)
        if event.busy and not is_itself(event) and any(map(event.span.period(zone).overlaps, periods))
    ]
    lines = [gettext("This time is in the past.")] if periods[0].end < datetime.now(UTC) else []
    lines += [
        gettext("Clashes with “%(title)s”, %(when)s.")
        % {"title": wording.title(each), "when": wording.when(each.span, zone)}
        for each in found[:MOST_NAMED]
    ]
    if len(found) > MOST_NAMED:
        lines.append(gettext("Clashes with %(count)s more.") % {"count": len(found) - MOST_NAMED})
    if not found:
        lines.append(
            gettext("No clashes in the first %(weeks_checked)s weeks.") % {"weeks_checked": WEEKS_CHECKED}
            if repeat
            else gettext("No clashes at this time.")
        )
    elif repeat:
        lines.append(gettext("Only the first %(weeks_checked)s weeks were checked.") % {"weeks_checked": WEEKS_CHECKED})
    return lines


def _periods(span: Span, repeat: Repeat, zone: ZoneInfo) -> list[Period]:
    starts = list(takewhile(lambda day: day - repeat.first_day < timedelta(weeks=WEEKS_CHECKED), repeat.days()))
    if isinstance(span.start, datetime):
        clock = span.start.astimezone(zone).time()
        starts = [instant(datetime.combine(day, clock), zone) for day in starts]
    return [Span(start, start + (span.end - span.start)).period(zone) for start in starts]
