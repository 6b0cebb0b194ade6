"""Apple Health's export.xml."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import IO
from xml.parsers import expat

from skillhub.core.text import XML_CONTROLS
from skillhub.personal.health.reading.collector import Collector, label
from skillhub.personal.health.reading.errors import Unreadable
from skillhub.personal.health.samples import UNKNOWN, Series

Attributes = dict[str, str]
HEAD_BYTES, MAX_TAG_BYTES, MAX_DEPTH = 2**18, 2**23, 50
ROOT = re.compile(rb"<HealthData[\s>/]")
_QUANTITY = "HKQuantityTypeIdentifier"
_METRICS = {
    f"{_QUANTITY}StepCount": "steps",
    f"{_QUANTITY}DistanceWalkingRunning": "distance",
    f"{_QUANTITY}ActiveEnergyBurned": "active_energy",
    f"{_QUANTITY}AppleExerciseTime": "exercise",
    f"{_QUANTITY}HeartRate": "heart_rate",
    f"{_QUANTITY}RestingHeartRate": "resting_heart_rate",
    f"{_QUANTITY}HeartRateVariabilitySDNN": "hrv",
    f"{_QUANTITY}BodyMass": "weight",
    "HKCategoryTypeIdentifierSleepAnalysis": "sleep",
}
_SLEEP = {
    "InBed": ("in_bed", ""),
    "Asleep": ("sleep", ""),
    "AsleepUnspecified": ("sleep", ""),
    "AsleepCore": ("sleep", "core"),
    "AsleepDeep": ("sleep", "deep"),
    "AsleepREM": ("sleep", "rem"),
}
_STATISTICS, _START_DATE = re.compile(rb"<WorkoutStatistics\s[^<]*"), re.compile(rb'\sstartDate="[^"]*"')


def read(file: IO[bytes], into: Collector) -> None:
    head = file.read(HEAD_BYTES)
    if not (root := ROOT.search(head)):
        raise Unreadable("not_health")
    # What comes before is dropped: iOS 16 writes a DTD that does not parse, and without one no entity can swell.
    reader = _Reader(into, lines_before=head.count(b"\n", 0, root.start()))
    into.is_whole = True
    try:
        for piece in _mended(head[root.start() :], file):
            reader.parser.Parse(piece)
        if reader.depth:
            raise Unreadable("cut_short")
        reader.parser.Parse("", True)
    except expat.ExpatError as error:
        line = reader.lines_before + error.lineno
        raise Unreadable("xml", line=line, text=expat.ErrorString(error.code)) from None


def _mended(text: bytes, file: IO[bytes]) -> Iterator[str]:
    """Real exports hold control bytes and a repeated attribute. A forgiving parser would hide other damage too."""
    while text:
        more = file.read(HEAD_BYTES)
        cut = max(text.rfind(b"<"), 0) if more else len(text)
        whole, text = text[:cut].translate(None, XML_CONTROLS), text[cut:] + more
        if len(text) > MAX_TAG_BYTES:
            raise Unreadable("not_health")
        yield _STATISTICS.sub(lambda tag: _START_DATE.sub(b"", tag[0]), whole).decode(errors="replace")


@lru_cache(maxsize=1024)
def _series(metric: str, source: str, variant: str = "") -> Series:
    return Series(metric, label(source), label(variant))


class _Reader:
    def __init__(self, into: Collector, lines_before: int) -> None:
        self.into, self.lines_before, self.depth = into, lines_before, 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self._previous: object = None
        self._workout: Attributes | None = None

    @property
    def _line(self) -> int:
        return self.lines_before + self.parser.CurrentLineNumber

    def _start(self, tag: str, given: Attributes) -> None:
        self.depth += 1
        if self.depth == 2:  # A record inside a Correlation is repeated at this level.
            if tag == "Record":
                if metric := _METRICS.get(given.get("type", "")):
                    self._record(metric, given)
            elif tag == "Workout":
                self._workout = given
            elif tag == "ExportDate":
                self.into.made_at = max(0, self._time(given, "value"))
        elif self.depth == 3 and tag == "WorkoutStatistics" and self._workout is not None:
            self._statistics(given, self._workout)
        elif self.depth > MAX_DEPTH:
            raise Unreadable("not_health")

    def _end(self, _: str) -> None:
        self.depth -= 1
        if self.depth == 1 and self._workout is not None:
            self._end_workout(self._workout)
            self._workout = None

    def _time(self, given: Attributes, name: str) -> float:
        try:
            if (moment := datetime.fromisoformat(given.get(name, ""))).tzinfo:
                return moment.timestamp()
        except ValueError:
            pass
        raise Unreadable("date", line=self._line, text=given.get(name, ""))

    def _amount(self, metric: str, text: str, unit: str) -> float:
        try:
            return self.into.converted(metric, float(text), unit, self._line)
        except ValueError:
            raise Unreadable("number", line=self._line, text=text) from None

    def _record(self, metric: str, given: Attributes) -> None:
        start = self._time(given, "startDate")
        end = self._time(given, "endDate") if "endDate" in given else start
        source, text = given.get("sourceName", ""), given.get("value", "")
        if (this := (metric, source, start, end, text)) == self._previous:  # Some apps write a sample twice.
            return
        self._previous = this
        if metric == "sleep":
            if meant := _SLEEP.get(text.removeprefix("HKCategoryValueSleepAnalysis")):
                if self.into.is_credible(metric, start, (end - start) / 60):
                    self.into.add(_series(meant[0], source, meant[1]), [start, end])
                else:
                    self.into.skipped += 1
        elif text and self.into.is_credible(metric, start, value := self._amount(metric, text, given.get("unit", ""))):
            self.into.add_quantity(_series(metric, source), start, end, value)
        else:
            self.into.skipped += 1

    def _statistics(self, given: Attributes, workout: Attributes) -> None:
        """Puts a newer export's totals where an older one has them."""
        kind = given.get("type", "").removeprefix(_QUANTITY)
        is_distance = kind.startswith("Distance")
        if "sum" in given and (is_distance or kind == "ActiveEnergyBurned"):
            name = "totalDistance" if is_distance else "totalEnergyBurned"
            workout |= {name: given["sum"], f"{name}Unit": given.get("unit", "")}

    def _end_workout(self, given: Attributes) -> None:
        def total(metric: str, name: str) -> float:
            amount = self._amount(metric, given[name], given.get(f"{name}Unit", "")) if given.get(name) else 0
            return amount if amount and self.into.is_credible(metric, start, amount) else UNKNOWN

        start = self._time(given, "startDate")
        if (minutes := total("workout", "duration")) == UNKNOWN:
            minutes = (self._time(given, "endDate") - start) / 60
        if not self.into.is_credible("workout", start, minutes):
            self.into.skipped += 1
            return
        kind = given.get("workoutActivityType", "").removeprefix("HKWorkoutActivityType")
        activity = " ".join(re.findall("[A-Z][a-z]*", kind)).lower()
        row = [start, minutes, total("distance", "totalDistance"), total("active_energy", "totalEnergyBurned")]
        self.into.add(_series("workout", given.get("sourceName", ""), activity), row)
