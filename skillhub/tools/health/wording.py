"""A metric over a period, as a summary that a model can pass on."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from statistics import fmean
from typing import Any

from skillhub.personal.health import charting, figures
from skillhub.personal.health.metrics import METRICS, Rule
from skillhub.personal.health.summaries import Day, Health
from skillhub.tools.health.periods import Period

MAX_LISTED_DAYS, MAX_LISTED_WORKOUTS = 31, 30


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Account:
    def __init__(self, health: Health, metric: str, period: Period) -> None:
        self.health, self.metric, self.period = health, metric, period
        self.days, self.rule = health.days(metric, *period), METRICS[metric].rule
        self.noun = "night" if self.rule is Rule.NIGHT else "day"

    def _amount(self, value: float, metric: str = "") -> str:
        return figures.amount(metric or self.metric, value, self.health.unit(metric or self.metric))

    def summary(self) -> str:
        if not self.days:
            said = self._absence()
        elif self.rule is Rule.WORKOUT:
            said = self._workouts()
        else:
            said = self._of_several() if self.period.length > 1 else f"{self._of_one(self.days[0])}."
        return f"{figures.NAMES[self.metric]}: {said}"

    def _absence(self) -> str:
        if self.metric not in self.health.held:
            return "no data has been imported."
        first, last = self.health.reach(self.metric)
        said = f"no data for this period. Its data reaches from {first} to {last}."
        if earlier := self.health.days(self.metric, last=self.period.first):
            said += f" The latest before it is {self._amount(earlier[-1].value)}, on {earlier[-1].date}."
        return said

    def _of_one(self, day: Day) -> str:
        return self._amount(day.value) + self._more([day])

    def _more(self, days: list[Day]) -> str:
        known = [day.more for day in days if day.more]
        if self.metric == "sleep" and known:
            deep, rem, core = (self._amount(fmean(stage)) for stage in zip(*known, strict=True))
            return f" (deep {deep}, REM {rem}, core {core})"
        if self.metric == "heart_rate":
            low, high = min(each[0] for each in known), max(each[1] for each in known)
            return f" (readings from {self._amount(low)} to {self._amount(high)})" if low < high else ""
        return ""

    def _of_several(self) -> str:
        days, values = self.days, [day.value for day in self.days]
        average = self._amount(fmean(values))
        if self.rule is Rule.SUM:
            said = f"{self._amount(sum(values))} in all, {average} a day on average."
        elif self.rule is Rule.LAST:
            said, change = f"{self._amount(values[-1])} on {days[-1].date}", values[-1] - values[0]
            since = f", {'up' if change > 0 else 'down'} {self._amount(abs(change))} from {self._amount(values[0])}"
            said += f"{since} on {days[0].date}. Average {average}." if change else "."
        else:
            said = f"{average} {'a night ' * (self.rule is Rule.NIGHT)}on average{self._more(days)}."
        if min(values) < max(values):
            ends = (extreme(days, key=lambda day: day.value) for extreme in (max, min))
            highest, lowest = (f"{self._amount(day.value)} on {day.date}" for day in ends)
            said += f" Highest {self.noun} {highest}, lowest {lowest}."
        if len(days) < self.period.length:
            said += (
                f" Only {len(days):,} of the {self.period.length:,} {self.noun}s have data; the rest are not counted."
            )
        return said + self._comparison()

    def _comparison(self) -> str:
        length = self.period.length
        last = self.period.first - timedelta(1)
        if self.rule is Rule.LAST or not (before := self.health.days(self.metric, *Period.ending(last, length))):
            return ""
        average = self._amount(fmean(day.value for day in before))
        return (
            f" In the {length:,} days before, the average was {average} ({_counted(len(before), self.noun)} of data)."
        )

    def _listed_workouts(self) -> list[tuple[Day, list[Any]]]:
        return [(day, workout) for day in self.days for workout in day.more[0]]

    def _totals(self, workouts: list[list[Any]]) -> str:
        places = {"workout": 2, "distance": 3, "active_energy": 4}
        totals = {metric: sum(each[at] or 0 for each in workouts) for metric, at in places.items()}
        return ", ".join(self._amount(total, metric) for metric, total in totals.items() if total)

    def _workouts(self) -> str:
        workouts = [workout for _, workout in self._listed_workouts()]
        kinds = Counter(each[1] or "other" for each in workouts).most_common(10)
        by_kind = ", ".join(f"{kind} {count:,}" for kind, count in kinds)
        return f"{len(workouts):,} recorded ({by_kind}), in all {self._totals(workouts)}."

    def details(self) -> Iterator[str]:
        if self.rule is Rule.WORKOUT:
            if len(listed := self._listed_workouts()) > MAX_LISTED_WORKOUTS:
                yield f"The latest {MAX_LISTED_WORKOUTS}:"
            for day, workout in listed[-MAX_LISTED_WORKOUTS:]:
                when = f"{day.date:%a} {day.date} {workout[0]}".strip()
                yield f"- {when}: {workout[1] or 'other'}, {self._totals([workout])}"
        elif self.days and self.period.length > MAX_LISTED_DAYS:
            yield from self._by_month()
        elif self.period.length > 1:
            yield from (f"- {day.date:%a} {day.date}: {self._of_one(day)}" for day in self.days)

    def _by_month(self) -> Iterator[str]:
        first, last = self.days[0].date, self.days[-1].date
        per, form = ("month", "%Y-%m") if (last - first).days < 1500 else ("year", "%Y")
        for start, values in charting.buckets(first, last, per, {day.date: day.value for day in self.days}).items():
            said = "no data"
            if values:
                total = f", {self._amount(sum(values))} in all" if self.rule is Rule.SUM else ""
                said = f"average {self._amount(fmean(values))}{total} ({_counted(len(values), self.noun)})"
            yield f"- {start:{form}}: {said}"
