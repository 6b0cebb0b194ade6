"""A run's results, added up for a page and the API."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count

from skillhub.evals.models import GONE, Item, Result, Run, Side, Verdict


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def passed(self) -> int:
        return self.counts[Verdict.PASSED]

    @property
    def errors(self) -> int:
        return self.counts[Verdict.ERROR]

    @property
    def rate(self) -> float | None:
        return self.passed / self.total if self.total else None

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.passed // max(1, self.total)

    @property
    def level(self) -> str:
        is_mixed = self.passed or not self.counts[Verdict.FAILED]
        return "success" if self.passed == self.total else "warning" if is_mixed else "error"


@dataclass(frozen=True)
class Row:
    item: Item
    tallies: list[Tally]  # One for each side.
    fault: dict[str, Any] | None  # The first finding that the side under test did not pass.

    @property
    def trend(self) -> str:
        """How the side under test does beside the other."""
        new, old, *_ = *(tally.rate for tally in self.tallies), None
        return "" if new is None or old is None or new == old else "better" if new > old else "worse"

    @property
    def is_notable(self) -> bool:
        return bool(self.trend or self.item.change) or self.tallies[0].passed < self.tallies[0].total


@dataclass(frozen=True)
class Report:
    run: Run
    sides: list[Side]
    rows: list[Row]

    @property
    def done(self) -> int:
        return sum(tally.total for row in self.rows for tally in row.tallies)

    @property
    def totals(self) -> list[tuple[Side, Tally]]:
        return self._sum(self._counted)

    @property
    def like_for_like(self) -> list[tuple[Side, Tally]]:
        """The totals of the cases that both sides ran, if one ran more. With no skill, nothing can be triggered."""
        shared = [row for row in self._counted if all(tally.total for tally in row.tallies)]
        return self._sum(shared) if not self.run.is_working and 0 < len(shared) < len(self._counted) else []

    @property
    def _counted(self) -> list[Row]:
        return [row for row in self.rows if row.item.change not in GONE]

    def _sum(self, counted: list[Row]) -> list[tuple[Side, Tally]]:
        sums = (sum((row.tallies[at].counts for row in counted), Counter[str]()) for at in range(len(self.sides)))
        return list(zip(self.sides, map(Tally, sums), strict=True))

    @property
    def trends(self) -> dict[str, int]:
        return dict(Counter(row.trend for row in self.rows))

    @property
    def changes(self) -> dict[str, int]:
        return dict(Counter(row.item.change for row in self.rows))

    @property
    def notable(self) -> list[Row]:
        return [row for row in self.rows if row.is_notable]

    @property
    def uses_model(self) -> bool:
        return any(row.item.needs_model for row in self.rows)


def report_of(run: Run) -> Report:
    sides, tallies = list(run.sides.defer("text", "manifest")), defaultdict[tuple[int, int], Tally](Tally)
    counts = Result.objects.filter(side__in=sides).values_list("item", "side", "verdict").annotate(Count("pk"))
    for item, side, verdict, count in counts.order_by():
        tallies[item, side].counts[verdict] = count
    failed = Result.objects.filter(side__in=sides[:1]).exclude(verdict=Verdict.PASSED).order_by("-repeat")
    faults = {
        item: next((each for each in findings if not each["passed"]), None)
        for item, findings in failed.values_list("item", "findings")
    }
    items = run.items.defer("case")
    rows = [Row(item, [tallies[item.pk, side.pk] for side in sides], faults.get(item.pk)) for item in items]
    return Report(run, sides, rows)


def results_by_side(item: Item) -> list[tuple[Side, list[Result]]]:
    results = list(item.results.all())
    sides = Side.objects.filter(run=item.run_id).defer("text", "manifest")
    return [(side, [each for each in results if each.side_id == side.pk]) for side in sides]
