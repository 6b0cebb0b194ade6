"""A reminder's times, in the reader's language."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.template.defaultfilters import date as formatted
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from skillhub.personal import repeating
from skillhub.personal.events.ics.recurrence import DAY_CODES


def when(due: date, zone: ZoneInfo) -> str:
    local = due.astimezone(zone) if isinstance(due, datetime) else due
    day = f"{formatted(local, 'D')} {formatted(local, _('j M Y'))}"
    return f"{day}, {local:%H:%M{':%S' if local.second else ''}}" if isinstance(local, datetime) else day


def repeats(rule: str) -> str:
    """The gist of an RRULE. The day that it is next due stands beside it."""
    if not rule:
        return ""
    parts = dict(part.partition("=")[::2] for part in rule.upper().split(";"))
    every, days = int(parts.get("INTERVAL", 1)), parts.get("BYDAY", "").split(",")
    gist = [repeating.every(parts["FREQ"].lower(), every)]
    if parts["FREQ"] in ("DAILY", "WEEKLY") and any(days):
        gist.append(", ".join(str(WEEKDAYS_ABBR[at]) for at, day in enumerate(DAY_CODES) if day in days))
    if count := int(parts.get("COUNT", 0)):
        gist.append(ngettext("%(count)d time left", "%(count)d times left", count) % {"count": count})
    return " · ".join(gist)
