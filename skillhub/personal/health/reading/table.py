"""A CSV file: a row for each value (date, metric, value, unit), or a row for each day and a column for each metric."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import IO
from zoneinfo import ZoneInfo

from skillhub.personal.health.metrics import METRICS, Rule
from skillhub.personal.health.reading.cells import Spelling, without_unit
from skillhub.personal.health.reading.collector import Collector, label
from skillhub.personal.health.reading.columns import Column, columns_of, meaning_of
from skillhub.personal.health.reading.errors import Unreadable
from skillhub.personal.health.samples import DAY, EPOCH, SLOT, UNKNOWN, Series

Cells = dict[str, str]  # By meaning.
MAX_TITLE_LINES, MAX_LINE, MAX_DATED = 30, 2**16, 200_000
_NOTHING = {"", "-", "--", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
_FOOTERS = {"total", "totals", "sum", "average", "合计", "总计", "平均"}
_VALUES = (*METRICS, "value", "lowest", "highest")


def read(file: IO[bytes], into: Collector, zone: ZoneInfo) -> None:
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        table = _Table(text, into, zone)
        for _, cells in table.rows():
            table.spelling.learn(_when(cells), (cells[name] for name in _VALUES if name in cells))
        for line, cells in table.rows():
            table.add(line, cells)
    except UnicodeDecodeError:
        raise Unreadable("encoding") from None
    finally:
        text.detach()


def _when(cells: Cells) -> str:
    return f"{cells.get('date', '')} {cells.get('time', '')}".strip()


def _lines(text: IO[str]) -> Iterator[str]:
    text.seek(0)
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise Unreadable("no_heading")
        yield unicodedata.normalize("NFKC", line)  # Full-width letters and digits.


def _heading(text: IO[str]) -> tuple[int, str, list[Column], int]:
    """Its line, the delimiter, the columns, and how many cells a row has."""
    for number, line in enumerate(islice(_lines(text), MAX_TITLE_LINES), 1):
        for delimiter in ",;\t|":
            headings = [each.strip() for each in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            columns = columns_of(headings)
            meanings = {column.meaning for column in columns}
            if meanings & {"date", "time"} and (meanings & set(METRICS) or meanings >= {"metric", "value"}):
                return number, delimiter, columns, len(headings)
    raise Unreadable("no_heading")


class _Table:
    def __init__(self, text: IO[str], into: Collector, zone: ZoneInfo) -> None:
        self._text, self._into, self._zone = text, into, zone
        self._skip, delimiter, columns, self._width = _heading(text)
        self.spelling, self._columns = Spelling(delimiter), dict[str, Column]()
        for column in columns:
            if not column.meaning:
                into.ignore(column.heading)
            elif self._columns.setdefault(column.meaning, column) is not column:
                raise Unreadable("two_columns", first=self._columns[column.meaning].heading, second=column.heading)
        self._totals: dict[tuple[Series, float], tuple[float, int]] = {}
        self._workouts: Counter[float] = Counter()

    def rows(self) -> Iterator[tuple[int, Cells]]:
        lines = islice(_lines(self._text), self._skip, None)
        reader = csv.reader(lines, delimiter=self.spelling.delimiter, skipinitialspace=True)
        try:
            for row in reader:
                line = self._skip + reader.line_num
                if "".join(row[self._width :]).strip():
                    raise Unreadable("too_many_cells", line=line)
                cells = {name: row[each.at].strip() for name, each in self._columns.items() if each.at < len(row)}
                cells = {name: cell for name, cell in cells.items() if cell.lower() not in _NOTHING}
                is_heading = all(cell == self._columns[name].heading for name, cell in cells.items())
                is_footer = cells.get("date", "").lower().rstrip(":") in _FOOTERS
                has_value = not cells.keys().isdisjoint(_VALUES)  # An empty cell is not zero.
                if has_value and not is_heading and not is_footer:
                    yield line, cells
        except csv.Error as error:
            raise Unreadable("csv", line=self._skip + reader.line_num, text=str(error)) from None

    def add(self, line: int, cells: Cells) -> None:
        moment = self.spelling.moment(_when(cells), line)
        values = [(name, cells[name], self._columns[name].unit) for name in METRICS if name in cells]
        if "value" in cells:
            metric, unit = meaning_of(cells.get("metric", ""))
            if metric in METRICS:
                values.append((metric, cells["value"], cells.get("unit") or unit or self._columns["value"].unit))
            else:
                self._into.ignore(cells.get("metric", "?"))
        for metric, text, unit in values:
            self._add_value(metric, moment, self._amount(metric, text, unit, line), cells, line)

    def _amount(self, metric: str, text: str, unit: str, line: int) -> float:
        if METRICS[metric].unit == "min" and (clock := re.fullmatch(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", text)):
            seconds = int(clock[1]) * 60 + int(clock[2])  # Hours and minutes, unless the unit says otherwise.
            is_short = not clock[3] and METRICS[metric].factors.get(unit.lower()) == 1
            amount = seconds / 60 if is_short else seconds + int(clock[3] or 0) / 60
        else:
            digits, own_unit = without_unit(text)
            number = self.spelling.number(digits, line, is_count=metric == "steps")
            amount = self._into.converted(metric, number, own_unit or unit, line)
        if amount and not self._into.is_credible(metric, 0, amount):
            raise Unreadable("incredible", line=line, text=f"{text} {unit}".strip(), metric=metric)
        return amount

    def _add_value(self, metric: str, moment: date, amount: float, cells: Cells, line: int) -> None:
        rule, start = METRICS[metric].rule, float((moment.toordinal() - EPOCH) * DAY)
        # A length of sleep has no times of its own: it belongs to the date that is written.
        is_dated = not isinstance(moment, datetime) or rule is Rule.NIGHT
        if isinstance(moment, datetime) and not is_dated:
            start = moment.replace(tzinfo=moment.tzinfo or self._zone).timestamp()
        if not self._into.is_credible("steps", start, 0):
            raise Unreadable("date_range", line=line, text=_when(cells))
        series = Series(metric, label(cells.get("source", "CSV")), is_dated=is_dated)
        if not amount and rule in (Rule.MEAN, Rule.LAST, Rule.WORKOUT):  # How some apps write "not measured".
            self._into.skipped += 1
        elif rule is Rule.WORKOUT:
            activity = " ".join(re.findall(r"[^\W\d_]+", cells.get("activity", "")[:40].lower()))
            self._workouts[start] += is_dated  # A day can have several.
            self._into.add(series._replace(variant=activity), [start + self._workouts[start], amount, UNKNOWN, UNKNOWN])
        elif is_dated and rule in (Rule.SUM, Rule.NIGHT):
            self._add_total(series, start, amount, line)
        elif metric == "heart_rate":
            low, high = (
                self._amount(metric, cells[name], "", line) if name in cells else 0 for name in ("lowest", "highest")
            )
            self._into.add(series, [start - start % SLOT, amount, 1, low or amount, high or amount])
        else:
            self._into.add_quantity(series, start, start, amount)

    def _add_total(self, series: Series, day: float, amount: float, line: int) -> None:
        """A second total for one day could be a part to add or a correction."""
        known, first_line = self._totals.setdefault((series, day), (amount, line))
        if known != amount:
            raise Unreadable("two_totals", line=line, first=first_line, metric=series.metric)
        if len(self._totals) > MAX_DATED:
            raise Unreadable("too_much")
        if first_line == line:
            self._into.add(series, [day, amount])
