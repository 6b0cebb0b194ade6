"""Gathers samples as rows. Memory grows with the time that a file covers, and not with its size."""

import time
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any

from skillhub.core.text import storable_line
from skillhub.personal.health.metrics import CUSTOMARY, METRICS, Rule
from skillhub.personal.health.reading.errors import Unreadable
from skillhub.personal.health.samples import DAY, PERIOD, SLOT, Piece, Row, Series, packed

MAX_NUMBERS, MAX_PIECES = 10_000_000, 30_000
_WIDTHS = {Rule.SUM: 2, Rule.MEAN: 5, Rule.LAST: 2, Rule.NIGHT: 2, Rule.WORKOUT: 4}
_LONGEST_SPREAD = 2 * DAY
_TIDY_AT = 1024  # Numbers.


def _combined(rule: Rule, old: Row, new: Row) -> Row:
    if rule is Rule.SUM:
        return [old[0], old[1] + new[1]]
    if rule is Rule.MEAN:
        return [old[0], old[1] + new[1], old[2] + new[2], min(old[3], new[3]), max(old[4], new[4])]
    return new if rule is Rule.LAST else max(old, new)


class _Rows:
    """In an array, which takes a tenth of what lists would."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.numbers, self.tidy_at = rule, array("d"), _TIDY_AT
        self.last: Row = []
        self.shelved = b""  # Numbers that come before `numbers`, compressed.

    def shelve(self) -> None:
        """Only once, since a file that is out of order comes back again and again."""
        if not self.shelved:
            self.shelved, self.numbers = zlib.compress(self.numbers, 1), array("d")

    def add(self, row: Row) -> int:
        """By how many numbers it grew."""
        if self.last and self.last[0] == row[0]:
            self.last = _combined(self.rule, self.last, row)
            return 0
        before = len(self.numbers)
        self.numbers.extend(self.last)
        if len(self.numbers) >= self.tidy_at:  # In a file that is out of order, one slot gets many rows.
            self.numbers = array("d", [number for each in self._merged(self.numbers.tolist()) for number in each])
            self.tidy_at = max(_TIDY_AT, 2 * len(self.numbers))
        self.last = row
        return len(self.numbers) - before

    def merged(self) -> list[Row]:
        earlier = array("d", zlib.decompress(self.shelved) if self.shelved else b"")
        return self._merged([*earlier, *self.numbers, *self.last])

    def _merged(self, numbers: list[float]) -> list[Row]:
        width, by_time = _WIDTHS[self.rule], dict[float, Row]()
        for at in range(0, len(numbers), width):
            row = numbers[at : at + width]
            by_time[row[0]] = _combined(self.rule, by_time[row[0]], row) if row[0] in by_time else row
        return sorted(by_time.values())


class Collector:
    def __init__(self) -> None:
        self._rows: dict[tuple[Series, int], _Rows] = {}
        self._numbers, self._latest = 0, time.time() + 2 * DAY
        self.samples = self.skipped = 0
        self.ignored: dict[str, None] = {}  # Columns or metrics of a table that mean nothing here.
        self.made_at: float | None = None
        self.is_whole = False  # It has all that its sources had recorded.
        self._units: Counter[tuple[str, str]] = Counter()

    def converted(self, metric: str, value: float, unit: str, line: int) -> float:
        """In the metric's own unit."""
        if (factor := METRICS[metric].factors.get(unit.lower())) is None:
            examples = "h, min" if METRICS[metric].unit == "min" else METRICS[metric].unit
            raise Unreadable("unit" if unit else "no_unit", line=line, text=unit, metric=metric, examples=examples)
        self._units[metric, unit] += 1
        return value * factor

    def is_credible(self, metric: str, start: float, value: float) -> bool:
        rules = METRICS[metric]
        may_be_zero = rules.rule not in (Rule.MEAN, Rule.LAST)
        return 0 <= start <= self._latest and 0 <= value <= rules.most and (may_be_zero or value > 0)

    def add_quantity(self, series: Series, start: float, end: float, value: float) -> None:
        rule, slot = METRICS[series.metric].rule, start - start % SLOT
        if rule is Rule.MEAN:
            self.add(series, [slot, value, 1, value, value])
        elif rule is Rule.LAST:
            self.add(series, [start, value])
        elif not slot + SLOT < end <= start + _LONGEST_SPREAD:
            self.add(series, [slot, value])
        else:  # A walk across midnight counts towards both days.
            self.samples += 1
            for at in range(int(slot), int(end), SLOT):
                self._put(series, [at, value * (min(end, at + SLOT) - max(start, at)) / (end - start)])

    def add(self, series: Series, row: Row) -> None:
        self.samples += 1
        self._put(series, row)

    def _put(self, series: Series, row: Row) -> None:
        key = series, int(row[0] // PERIOD)
        if not (rows := self._rows.get(key)):
            rows = self._rows[key] = _Rows(METRICS[series.metric].rule)
            if previous := self._rows.get((series, key[1] - 1)):
                previous.shelve()
        self._numbers += rows.add(row)
        if self._numbers > MAX_NUMBERS or len(self._rows) > MAX_PIECES:
            raise Unreadable("too_much")

    def ignore(self, name: str) -> None:
        if len(self.ignored) < 20:
            self.ignored[label(name)] = None

    def pieces(self) -> Iterator[tuple[Piece, float, float]]:
        """Each with its first and last time."""
        for (series, period), gathered in self._rows.items():
            rows = gathered.merged()
            yield Piece(series, period, packed(rows)), rows[0][0], rows[-1][0]

    def facts(self) -> dict[str, Any]:
        commonest = {metric: unit.lower() for (metric, unit), _ in reversed(self._units.most_common())}
        return {
            "samples": self.samples,
            "skipped": self.skipped,
            "ignored": list(self.ignored),
            "made_at": self.made_at and min(self.made_at, self._latest),
            "is_whole": self.is_whole,
            "units": {metric: CUSTOMARY.get(unit, METRICS[metric].unit) for metric, unit in commonest.items()},
        }


def label(text: str) -> str:
    return storable_line(text[:100])
