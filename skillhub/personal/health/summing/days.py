"""A metric's value for each day, in one time zone. Where a day has both, samples go before a table's daily figure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from skillhub.personal.health.metrics import STAGES, Rule
from skillhub.personal.health.samples import DAY, EPOCH, HOUR, UNKNOWN, Row, Series
from skillhub.personal.health.summing.merging import Period

Days = dict[int, list[Any]]  # By ordinal: the value, then what else the metric has. See `health.summaries`.
LONGEST_WAKING = 3 * HOUR  # Within one night.
EVENING = 18  # Sleep that ends from this hour on is the start of the coming night.


class Calendar:
    def __init__(self, zone: ZoneInfo) -> None:
        self.zone = zone
        self._day = lru_cache(maxsize=8192)(lambda time: datetime.fromtimestamp(time, zone).toordinal())

    def day(self, series: Series, time: float) -> int:
        return EPOCH + int(time // DAY) if series.is_dated else self._day(time)

    def night(self, waking: float) -> int:
        local = datetime.fromtimestamp(waking, self.zone)
        return local.toordinal() + (local.hour >= EVENING)


def _rows(periods: Iterable[Period]) -> Iterator[tuple[Series, Row]]:
    return ((series, row) for period in periods for series, rows in period.items() for row in rows.values())


def _sums(periods: Iterable[Period], calendar: Calendar) -> Days:
    """Phone, watch and apps count the same steps. Each hour goes to the one that counted most."""
    timed, dated = defaultdict[int, float](float), defaultdict[int, float](float)
    for period in periods:
        hours: dict[float, dict[Series, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for series, row in _rows([period]):
            if series.is_dated:
                day = calendar.day(series, row[0])
                dated[day] = max(dated[day], row[1])
            else:
                hours[row[0] // HOUR][series].append(row)
        for sources in hours.values():
            series, rows = max(sources.items(), key=lambda each: (sum(row[1] for row in each[1]), each[0]))
            for time, amount in rows:
                timed[calendar.day(series, time)] += amount
    # A daily total is one more source, for the whole day.
    return {day: [max(timed.get(day, 0), dated.get(day, 0))] for day in timed.keys() | dated.keys()}


def _means(periods: Iterable[Period], calendar: Calendar) -> Days:
    found: dict[tuple[bool, int], Row] = {}
    for series, (time, total, count, low, high) in _rows(periods):
        so_far = found.setdefault((not series.is_dated, calendar.day(series, time)), [0, 0, low, high])
        so_far[:] = so_far[0] + total, so_far[1] + count, min(so_far[2], low), max(so_far[3], high)
    return {day: [total / count, low, high] for (_, day), (total, count, low, high) in sorted(found.items())}


def _lasts(periods: Iterable[Period], calendar: Calendar) -> Days:
    rows = sorted((not series.is_dated, row[0], row[1], series) for series, row in _rows(periods))
    return {calendar.day(series, time): [value] for _, time, value, series in rows}


def _minutes_covered(intervals: Iterable[Row]) -> float:
    """Takes them in order."""
    seconds = reached = 0.0
    for start, end in intervals:
        seconds, reached = seconds + max(0, end - max(start, reached)), max(reached, end)
    return seconds / 60


def _nights(periods: Iterable[Period], calendar: Calendar) -> Days:
    days, timed = Days(), list[tuple[Row, Series]]()
    for series, row in _rows(periods):
        if series.is_dated:
            day = calendar.day(series, row[0])
            days[day] = max(days.get(day, []), [row[1]])
        else:
            timed.append((row, series))
    nights: dict[int, list[tuple[Row, Series]]] = defaultdict(list)
    night, began = 0, float("inf")
    for row, series in sorted(timed, key=lambda each: -each[0][1]):  # Backwards, since a night is dated by its end.
        if row[1] < began - LONGEST_WAKING or calendar.night(row[1]) < night - 1:
            night = calendar.night(row[1])
        began = min(began, row[0])
        nights[night].append((row, series))
    for day, parts in nights.items():
        parts.sort()
        days[day] = [_minutes_covered(row for row, _ in parts), *_stages(parts)]
    return days


def _stages(parts: list[tuple[Row, Series]]) -> list[float]:
    """Two sources disagree on the stages, so they are those of the one that saw most."""
    sources = {series.source for _, series in parts if series.variant}
    seen = [
        [
            _minutes_covered(row for row, each in parts if (each.source, each.variant) == (source, stage))
            for stage in STAGES
        ]
        for source in sorted(sources)
    ]
    return max(seen, key=sum, default=[])


def _workouts(periods: Iterable[Period], calendar: Calendar) -> Days:
    kept: list[tuple[Row, Series]] = []
    rows = sorted((series.is_dated, row, series) for series, row in _rows(periods))
    for _, row, series in rows:
        if not series.is_dated and kept and _is_same_workout(kept[-1][0], row):
            kept[-1] = max(kept[-1], (row, series), key=lambda each: (-each[0].count(UNKNOWN), each[0][1]))
        else:
            kept.append((row, series))
    found: dict[tuple[bool, int], list[Any]] = defaultdict(list)
    for (start, minutes, *totals), series in kept:
        clock = "" if series.is_dated else f"{datetime.fromtimestamp(start, calendar.zone):%H:%M}"
        known = [None if each == UNKNOWN else each for each in totals]
        found[not series.is_dated, calendar.day(series, start)].append([clock, series.variant, minutes, *known])
    return {day: [sum(each[2] for each in listed), listed] for (_, day), listed in sorted(found.items())}


def _is_same_workout(earlier: Row, later: Row) -> bool:
    """Recorded by the watch and by an app."""
    shared = min(earlier[0] + earlier[1] * 60, later[0] + later[1] * 60) - later[0]
    return shared > min(earlier[1], later[1]) * 60 / 2


BY_RULE = {Rule.SUM: _sums, Rule.MEAN: _means, Rule.LAST: _lasts, Rule.NIGHT: _nights, Rule.WORKOUT: _workouts}
