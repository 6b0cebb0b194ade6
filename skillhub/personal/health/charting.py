"""The numbers of a chart. Chats keep them, so their form must stay readable."""

from collections import defaultdict
from datetime import date, timedelta
from statistics import fmean
from typing import Any

from skillhub.personal.health.summaries import Health

_LONGEST = {"day": 92, "week": 735, "month": 3700}


def _start_of(per: str, day: date) -> date:
    if per == "week":
        return day - timedelta(day.weekday())
    return day if per == "day" else day.replace(day=1, month=1 if per == "year" else day.month)


def buckets(first: date, last: date, per: str, values: dict[date, float]) -> dict[date, list[float]]:
    """By the first day of each week, month or year that is within the range."""
    found: dict[date, list[float]] = defaultdict(list)
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
        found[max(first, _start_of(per, day))].extend([values[day]] if day in values else [])
    return found


def chart(health: Health, metric: str, first: date, last: date) -> dict[str, Any] | None:
    """Over a long time, each point is the average of the days that have data; for workouts, their total."""
    if not (values := {day.date: day.value for day in health.days(metric, first, last)}):
        return None
    per = next((per for per, days in _LONGEST.items() if (last - first).days < days), "year")
    combine = sum if metric == "workout" else fmean
    points = [
        [start.isoformat(), round(combine(known), 3) if known else None]
        for start, known in buckets(first, last, per, values).items()
    ]
    return {
        "metric": metric,
        "unit": health.unit(metric),
        "per": per,
        "last": last.isoformat(),
        "points": points,
        "overall": round(combine(values.values()), 3),
    }
